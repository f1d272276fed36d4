// A prototype for objects that are seldom used as the `Transform` streams that they are. Each
// becomes one, with its `_options`, when a member of streams is first read.
"use strict";

const { LazyTransform } = require("./lazy-transform");

// What a stream is known by, or started with. The other members join them once one has started.
const FIRST_MEMBERS = `_readableState _writableState addListener cork destroy destroyed emit end on
  once pause pipe prependListener push read readable resume setDefaultEncoding setEncoding writable
  write`;

const started = new WeakSet();
let watchesAll = false;

function start(object) {
  const { Transform } = require("./stream");
  if (!watchesAll) {
    for (let at = Transform.prototype; at !== Object.prototype; at = Object.getPrototypeOf(at)) {
      Reflect.ownKeys(at).forEach(watch);
    }
    watchesAll = true;
  }
  // A prototype has no options, and must not become a stream.
  if (Object.hasOwn(object, "_options") && !started.has(object)) {
    started.add(object);
    Transform.call(object, object._options);
  }
  return Transform.prototype;
}

function watch(key) {
  Object.defineProperty(LazyTransform, key, {
    get() {
      const prototype = start(this);
      return Object.hasOwn(this, key) ? this[key] : Reflect.get(prototype, key, this);
    },
    set(value) {
      Reflect.set(start(this), key, value, this);
    },
    configurable: true,
  });
}

[...FIRST_MEMBERS.split(/\s+/), Symbol.asyncIterator].forEach(watch);

exports.LazyTransform = LazyTransform;
