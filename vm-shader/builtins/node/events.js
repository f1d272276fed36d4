// `EventEmitter`.
"use strict";

const { inspect } = require("./engine");
const {
  declareMissing,
  declareUnknown,
  refuseOptions,
  requireType,
  throwCoded,
} = require("./errors");

const errorMonitor = Symbol("events.errorMonitor");
// An emitter has node's own properties, since printing it or making JSON of it shows them.
const SHAPE_MODE = Symbol("shapeMode");
const CAPTURE = Symbol("kCapture");

// Older packages call this without `new`, or not at all.
function EventEmitter(options = undefined) {
  refuseOptions(options, "EventEmitter", "captureRejections");
  tableOf(this);
  this[SHAPE_MODE] = false;
  this._maxListeners ||= undefined;
  this[CAPTURE] = false;
}

// It has a lone listener, or a list of them, for each event. A list is replaced, never changed.
function tableOf(emitter) {
  if (!Object.hasOwn(emitter, "_events")) {
    emitter._events = { __proto__: null };
    emitter._eventsCount = 0;
  }
  return emitter._events;
}

function listOf(emitter, event) {
  const found = Object.hasOwn(emitter, "_events") ? emitter._events[event] : undefined;
  return typeof found === "function" ? [found] : (found ?? []);
}

function setList(emitter, event, list) {
  const table = tableOf(emitter);
  emitter._eventsCount += (list.length > 0) - (event in table);
  if (list.length === 0) delete table[event];
  else table[event] = list.length === 1 ? list[0] : list;
}

function add(emitter, event, listener, isFirst) {
  requireType(listener, "listener", "function");
  if (listOf(emitter, "newListener").length > 0) {
    emitter.emit("newListener", event, listener.listener ?? listener);
  }
  const others = listOf(emitter, event);
  setList(emitter, event, isFirst ? [listener, ...others] : [...others, listener]);
  return emitter;
}

function onlyOnce(emitter, event, listener) {
  requireType(listener, "listener", "function");
  let hasRun = false;
  function onceWrapper(...values) {
    if (hasRun) return;
    hasRun = true;
    emitter.removeListener(event, wrapper);
    return listener.apply(emitter, values);
  }
  const wrapper = onceWrapper.bind(undefined);
  return Object.assign(wrapper, { listener });
}

const { prototype } = EventEmitter;
Object.assign(prototype, {
  on(event, listener) {
    return add(this, event, listener, false);
  },
  prependListener(event, listener) {
    return add(this, event, listener, true);
  },
  once(event, listener) {
    return this.on(event, onlyOnce(this, event, listener));
  },
  prependOnceListener(event, listener) {
    return this.prependListener(event, onlyOnce(this, event, listener));
  },
  removeListener(event, listener) {
    const all = listOf(this, event);
    const at = all.findLastIndex((each) => each === listener || each.listener === listener);
    if (at < 0) return this;
    setList(this, event, all.toSpliced(at, 1));
    if (listOf(this, "removeListener").length > 0) {
      this.emit("removeListener", event, listener.listener ?? listener);
    }
    return this;
  },
  removeAllListeners(...events) {
    for (const event of events.length > 0 ? events : this.eventNames()) {
      for (const listener of listOf(this, event).toReversed()) this.removeListener(event, listener);
    }
    return this;
  },
  emit(event, ...values) {
    if (event === "error" && listOf(this, errorMonitor).length > 0)
      this.emit(errorMonitor, ...values);
    const all = listOf(this, event);
    if (event === "error" && all.length === 0) {
      if (values[0] instanceof Error) throw values[0];
      throwCoded(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(values[0])})`);
    }
    for (const listener of all) listener.apply(this, values);
    return all.length > 0;
  },
  listeners(event) {
    return listOf(this, event).map((each) => each.listener ?? each);
  },
  listenerCount(event, listener = undefined) {
    const all = listOf(this, event);
    return listener
      ? all.filter((each) => (each.listener ?? each) === listener).length
      : all.length;
  },
  eventNames() {
    return Reflect.ownKeys(tableOf(this));
  },
  // The limit only decides when node warns of a leak, which Lateral never does.
  setMaxListeners(limit) {
    this._maxListeners = limit;
    return this;
  },
});
Object.assign(prototype, { addListener: prototype.on, off: prototype.removeListener });
declareMissing(prototype, "EventEmitter.prototype", "getMaxListeners rawListeners");

function once(emitter, event) {
  return new Promise((resolve, reject) => {
    if (event !== "error") emitter.once("error", reject);
    emitter.once(event, (...values) => {
      emitter.removeListener("error", reject);
      resolve(values);
    });
  });
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  defaultMaxListeners: 10,
  errorMonitor,
  once,
});
declareUnknown(EventEmitter, "events", "captureRejectionSymbol");
declareMissing(
  EventEmitter,
  "events",
  `EventEmitterAsyncResource addAbortListener getEventListeners getMaxListeners listenerCount on
  setMaxListeners`,
);
