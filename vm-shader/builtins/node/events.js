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

// For each emitter, a map from events to lists of listeners. A list is replaced, never changed.
const LISTENERS = Symbol("listeners");
const errorMonitor = Symbol("events.errorMonitor");

// Older packages call this without `new`, or not at all.
function EventEmitter(options = undefined) {
  refuseOptions(options, "EventEmitter", "captureRejections");
}

function tableOf(emitter) {
  if (!Object.hasOwn(emitter, LISTENERS)) {
    Object.defineProperty(emitter, LISTENERS, { value: new Map() });
  }
  return emitter[LISTENERS];
}

function listOf(emitter, event) {
  return tableOf(emitter).get(event) ?? [];
}

function add(emitter, event, listener, isFirst) {
  requireType(listener, "listener", "function");
  emitter.emit("newListener", event, listener.listener ?? listener);
  const others = listOf(emitter, event);
  tableOf(emitter).set(event, isFirst ? [listener, ...others] : [...others, listener]);
  return emitter;
}

function onlyOnce(emitter, event, listener) {
  requireType(listener, "listener", "function");
  let hasRun = false;
  const wrapper = (...values) => {
    if (hasRun) return;
    hasRun = true;
    emitter.removeListener(event, wrapper);
    return listener.apply(emitter, values);
  };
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
    if (all.length === 1) tableOf(this).delete(event);
    else tableOf(this).set(event, all.toSpliced(at, 1));
    this.emit("removeListener", event, listener.listener ?? listener);
    return this;
  },
  removeAllListeners(...events) {
    for (const event of events.length > 0 ? events : this.eventNames()) {
      for (const listener of listOf(this, event).toReversed()) this.removeListener(event, listener);
    }
    return this;
  },
  emit(event, ...values) {
    if (event === "error" && tableOf(this).has(errorMonitor)) this.emit(errorMonitor, ...values);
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
    return [...tableOf(this).keys()];
  },
  // The limit only decides when node warns of a leak, which Lateral never does.
  setMaxListeners() {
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
