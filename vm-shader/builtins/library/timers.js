// `setTimeout`, `setInterval`, `setImmediate`, and the loop that runs them.

const LONGEST_DELAY = 2 ** 31 - 1;

// A binary heap of `{due, order, timer}`. An entry is stale once its timer points at another.
const timerHeap = [];
let immediateTimers = [];
let timersStarted = 0;
// How many active timers and waiting reads keep the process alive.
let heldTimers = 0;
// The timers whose numbers a script has taken.
const timersByNumber = newObject(null);

// While a script waits for input or listens for signals, this is given what has come.
let hearOutside = undefined;

const symbolTimer = __host.newSymbol("timer", true);
const timeoutPrototype = {};
const immediatePrototype = {};

function firesBefore(a, b) {
  return a.due < b.due || (a.due === b.due && a.order < b.order);
}

function pushTimerEntry(entry) {
  let at = __append(timerHeap, entry) - 1;
  for (; at > 0 && firesBefore(entry, timerHeap[(at - 1) >> 1]); at = (at - 1) >> 1) {
    timerHeap[at] = timerHeap[(at - 1) >> 1];
  }
  timerHeap[at] = entry;
}

function dropFirstTimerEntry() {
  const size = timerHeap.length - 1;
  const moved = timerHeap[size];
  let at = 0;
  for (let child = 1; child < size; child = 2 * at + 1) {
    if (child + 1 < size && firesBefore(timerHeap[child + 1], timerHeap[child])) child++;
    if (!firesBefore(timerHeap[child], moved)) break;
    timerHeap[at] = timerHeap[child];
    at = child;
  }
  timerHeap[at] = moved;
  timerHeap.length = size;
}

function updateTimer(timer, entry, isHeld) {
  if (timer.entry !== undefined && timer.isHeld) heldTimers--;
  timer.entry = entry;
  timer.isHeld = isHeld;
  if (entry !== undefined && isHeld) heldTimers++;
}

function scheduleTimer(timer) {
  const entry = { due: __floor(__host.now()) + timer.delay, order: ++timersStarted, timer };
  updateTimer(timer, entry, timer.isHeld);
  if (timer.delay === 0) __append(immediateTimers, entry);
  else pushTimerEntry(entry);
}

// A delay of 0 makes an immediate.
function startTimer(callback, delay, values, repeats) {
  requireCallback(callback);
  const handle = newObject(delay === 0 ? immediatePrototype : timeoutPrototype);
  const number = timersStarted + 1;
  const timer = {
    handle,
    number,
    callback,
    values,
    delay,
    repeats,
    entry: undefined,
    isHeld: true,
  };
  __define(handle, symbolTimer, timer);
  scheduleTimer(timer);
  return handle;
}

function toDelay(value) {
  const delay = +value;
  return delay >= 1 && delay <= LONGEST_DELAY ? __floor(delay) : 1;
}

function cancelTimer(handle) {
  let timer;
  if (typeof handle === "number" || typeof handle === "string") timer = timersByNumber[handle];
  else if (__hasTag(handle, TAG_OBJECT) && symbolTimer in handle) timer = handle[symbolTimer];
  if (timer === undefined) return;
  updateTimer(timer, undefined, timer.isHeld);
  timer.callback = undefined;
  delete timersByNumber[timer.number];
}

function fireTimer(entry) {
  const { timer } = entry;
  if (timer.entry !== entry) return;
  if (timer.repeats) scheduleTimer(timer);
  else updateTimer(timer, undefined, timer.isHeld);
  runTask(() => __callList(timer.callback, timer.handle, timer.values));
}

// `listener` is `undefined` once nothing is watched. `moreHolds` is the change in the waiting reads.
function watchOutside(listener, moreHolds) {
  hearOutside = listener;
  heldTimers += moreHolds | 0;
}

// Waits until the next timer is due, or until there is input or a signal.
function waitForEvents() {
  let longest = 0;
  if (immediateTimers.length === 0) {
    longest = timerHeap.length > 0 ? timerHeap[0].due - __host.now() : Infinity;
  } else if (hearOutside === undefined) {
    return;
  }
  const news = __host.waitForEvents(longest);
  if (news !== undefined) hearOutside?.(valueFromHost(news));
}

function runTimers() {
  // Node takes a moment to start its loop, so the shortest timeouts come before any immediate.
  let headStart = 1;
  while (heldTimers > 0) {
    const now = __host.now() + headStart;
    const lastOrder = timersStarted;
    headStart = 0;
    while (timerHeap.length > 0 && timerHeap[0].due <= now && timerHeap[0].order <= lastOrder) {
      const entry = timerHeap[0];
      dropFirstTimerEntry();
      fireTimer(entry);
    }
    if (heldTimers > 0) waitForEvents();
    const immediates = immediateTimers;
    immediateTimers = [];
    for (let k = 0; k < immediates.length; k++) fireTimer(immediates[k]);
  }
}

function defineTimerClass(constructor, prototype) {
  defineConstructor(constructor, prototype);
  defineMethods(prototype, {
    ref() {
      updateTimer(this[symbolTimer], this[symbolTimer].entry, true);
      return this;
    },
    unref() {
      updateTimer(this[symbolTimer], this[symbolTimer].entry, false);
      return this;
    },
    hasRef() {
      return this[symbolTimer].isHeld;
    },
  });
}

defineTimerClass(function Timeout() {
  throwUnsupported("the Timeout constructor");
}, timeoutPrototype);
defineTimerClass(function Immediate() {
  throwUnsupported("the Immediate constructor");
}, immediatePrototype);
defineMethods(timeoutPrototype, {
  refresh() {
    if (this[symbolTimer].callback !== undefined) scheduleTimer(this[symbolTimer]);
    return this;
  },
  close() {
    cancelTimer(this);
    return this;
  },
  [symbolToPrimitive]() {
    const timer = this[symbolTimer];
    timersByNumber[timer.number] = timer;
    return timer.number;
  },
});

defineMethods(globalObject, {
  setTimeout(callback, delay, ...values) {
    return startTimer(callback, toDelay(delay), values, false);
  },
  setInterval(callback, delay, ...values) {
    return startTimer(callback, toDelay(delay), values, true);
  },
  setImmediate(callback, ...values) {
    return startTimer(callback, 0, values, false);
  },
  clearTimeout(handle) {
    cancelTimer(handle);
  },
  clearInterval(handle) {
    cancelTimer(handle);
  },
  clearImmediate(handle) {
    cancelTimer(handle);
  },
});
