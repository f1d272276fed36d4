// `EventEmitter`.
"use strict";

const { inspect } = require("./engine");
const errors = require("./errors");

const { declareMissing, refuseOptions, requireType, throwCoded } = errors;

const errorMonitor = Symbol("events.errorMonitor");
// An emitter has node's own properties, since printing it or making JSON of it shows them.
const SHAPE_MODE = Symbol("shapeMode");
const CAPTURE = Symbol("kCapture");

// Older packages call this without `new`, or not at all.
function EventEmitter(options = undefined) {
  refuseOptions(options, "EventEmitter", "captureRejections");
  // A prototype may itself be an emitter, whose listeners are not this one's.
  if (this._events === Object.getPrototypeOf(this)._events) this._events = undefined;
  tableOf(this);
  this[SHAPE_MODE] = false;
  this._maxListeners ||= undefined;
  this[CAPTURE] = false;
}

// It has a lone listener, or a list of them, for each event. A list is replaced, never changed.
function tableOf(emitter) {
  if (emitter._events === undefined) {
    emitter._events = { __proto__: null };
    emitter._eventsCount = 0;
  }
  return emitter._events;
}

function listOf(emitter, event) {
  const found = emitter._events?.[event];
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

// An error that nothing listens for is thrown.
function checkError(emitter, values) {
  if (listOf(emitter, errorMonitor).length > 0) emitter.emit(errorMonitor, ...values);
  if (listOf(emitter, "error").length > 0) return;
  if (values[0] instanceof Error) throw values[0];
  throwCoded(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(values[0])})`);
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
    requireType(listener, "listener", "function");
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
    const others = () => this.eventNames().filter((event) => event !== "removeListener");
    for (const event of events.length > 0 ? [events[0]] : [...others(), "removeListener"]) {
      if (this._events?.removeListener === undefined) setList(this, event, []);
      for (const listener of listOf(this, event).toReversed()) this.removeListener(event, listener);
    }
    return this;
  },
  emit(event, ...values) {
    if (event === "error") checkError(this, values);
    const found = this._events?.[event];
    if (found === undefined) return false;
    if (typeof found === "function") found.apply(this, values);
    else for (const listener of found) listener.apply(this, values);
    return true;
  },
  rawListeners(event) {
    return [...listOf(this, event)];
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
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
});
Object.assign(prototype, { addListener: prototype.on, off: prototype.removeListener });

const waiting = () => require("./events-waiting");

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  addAbortListener: (signal, listener) => waiting().addAbortListener(signal, listener),
  captureRejectionSymbol: Symbol.for("nodejs.rejection"),
  defaultMaxListeners: 10,
  errorMonitor,
  getEventListeners: (source, event) =>
    source.listeners?.(event) ?? require("./event-target").listenersOfTarget(source, event),
  getMaxListeners: (source) => prototype.getMaxListeners.call(source),
  listenerCount: (emitter, event) => prototype.listenerCount.call(emitter, event),
  on: (source, event, options) => waiting().iterateEvents(source, event, options, false),
  once: (source, event, options) => waiting().once(source, event, options),
  setMaxListeners(limit, ...sources) {
    if (sources.length === 0) EventEmitter.defaultMaxListeners = limit;
    for (const source of sources) source.setMaxListeners?.(limit);
  },
});
declareMissing(EventEmitter, "events", "EventEmitterAsyncResource");
