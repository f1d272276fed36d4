// `EventTarget`, `Event` and `CustomEvent`. There is no tree of targets, so nothing bubbles.
"use strict";

const { inspect, nextTick } = require("./engine");
const { throwArgumentType, throwCoded } = require("./errors");

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

// These reach the private fields of the classes below.
let stateOfEvent, listenersOfTarget;

function throwMissing(names) {
  throwCoded(TypeError, "ERR_MISSING_ARGS", `The ${names} must be specified`);
}

class Event {
  #state;

  static {
    stateOfEvent = (value) =>
      Object(value) === value && #state in value ? value.#state : undefined;
  }

  constructor(type, options = undefined) {
    if (arguments.length === 0) throwMissing('"type" argument');
    this.#state = {
      type: `${type}`,
      bubbles: Boolean(options?.bubbles),
      cancelable: Boolean(options?.cancelable),
      composed: Boolean(options?.composed),
      timeStamp: performance.now(),
      target: null,
      currentTarget: null,
      defaultPrevented: false,
      cancelBubble: false,
      isTrusted: false,
      isStopped: false,
    };
  }

  get eventPhase() {
    return this.currentTarget ? PHASES.AT_TARGET : PHASES.NONE;
  }

  get srcElement() {
    return this.target;
  }

  get returnValue() {
    return !this.defaultPrevented;
  }

  composedPath() {
    return this.currentTarget ? [this.currentTarget] : [];
  }

  preventDefault() {
    this.#state.defaultPrevented = this.cancelable;
  }

  stopPropagation() {
    this.#state.cancelBubble = true;
  }

  stopImmediatePropagation() {
    this.#state.cancelBubble = this.#state.isStopped = true;
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    const { type, defaultPrevented, cancelable, timeStamp } = this;
    return `${this.constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp })}`;
  }
}
const FIELDS = `type bubbles cancelable composed timeStamp target currentTarget defaultPrevented
  cancelBubble isTrusted`;
for (const name of FIELDS.split(/\s+/)) {
  function get() {
    return stateOfEvent(this)[name];
  }
  Object.defineProperty(Event.prototype, name, { get, enumerable: true, configurable: true });
}
Object.assign(Event, PHASES);

class CustomEvent extends Event {
  #detail;

  constructor(...values) {
    super(...values);
    this.#detail = values[1]?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

// A listener's failure does not stop the others. It is thrown on a later tick.
function throwLater(error) {
  nextTick(() => {
    throw error;
  });
}

const captures = (options) => (typeof options === "boolean" ? options : Boolean(options?.capture));

class EventTarget {
  // For each type, a set of `{listener, capture, once}`.
  #entries = new Map();

  static {
    listenersOfTarget = (target, type) =>
      Array.from(target.#entries.get(type) ?? [], (entry) => entry.listener);
  }

  #find(type, listener, capture) {
    for (const entry of this.#entries.get(type) ?? []) {
      if (entry.listener === listener && entry.capture === capture) return entry;
    }
  }

  addEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throwMissing('"type" and "listener" arguments');
    if (listener === undefined || listener === null || options?.signal?.aborted) return;
    if (Object(listener) !== listener) {
      throwArgumentType("listener", "an instance of EventListener", listener);
    }
    type = `${type}`;
    const entry = { listener, capture: captures(options), once: Boolean(options?.once) };
    if (this.#find(type, listener, entry.capture)) return;
    if (!this.#entries.has(type)) this.#entries.set(type, new Set());
    const entries = this.#entries.get(type).add(entry);
    options?.signal?.addEventListener("abort", () => entries.delete(entry), { once: true });
  }

  removeEventListener(type, listener, options = undefined) {
    this.#entries.get(`${type}`)?.delete(this.#find(`${type}`, listener, captures(options)));
  }

  dispatchEvent(event) {
    const state = stateOfEvent(event) ?? throwArgumentType("event", "an instance of Event", event);
    if (state.currentTarget) {
      const message = `The event "${state.type}" is already being dispatched`;
      throwCoded(Error, "ERR_EVENT_RECURSION", message);
    }
    state.target = state.currentTarget = this;
    const entries = this.#entries.get(state.type) ?? new Set();
    for (const entry of [...entries]) {
      if (state.isStopped) break;
      if (!entries.has(entry)) continue;
      if (entry.once) entries.delete(entry);
      try {
        const { listener } = entry;
        const outcome =
          typeof listener === "function"
            ? listener.call(this, event)
            : listener.handleEvent?.(event);
        if (typeof outcome?.then === "function") outcome.then(undefined, throwLater);
      } catch (error) {
        throwLater(error);
      }
    }
    state.currentTarget = null;
    return !state.defaultPrevented;
  }
}

for (const { name, prototype } of [Event, CustomEvent, EventTarget]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

// An event that no script has made.
function trustedEvent(type) {
  const event = new Event(type);
  stateOfEvent(event).isTrusted = true;
  return event;
}

module.exports = { CustomEvent, Event, EventTarget, listenersOfTarget, trustedEvent };
