"use strict";
// Nothing lists the entries of a `WeakMap` or a `WeakSet`. But a call can reach only those whose keys
// it can reach, so a message has the entries of its own nodes.

const { Kind } = require("./format");

/** @param {number} kind */
const isWeak = (kind) => kind === Kind.WEAK_MAP || kind === Kind.WEAK_SET;

/**
 * @param {any} collection
 * @param {number} kind
 */
function weakAccess(collection, kind) {
  /** @type {any} */
  const methods = kind === Kind.WEAK_MAP ? WeakMap.prototype : WeakSet.prototype;
  const { has, get, set = methods.add, delete: remove } = methods;
  return {
    /** @type {(key: unknown) => boolean} */
    has: (key) => has.call(collection, key),
    /** @type {(key: unknown) => unknown} */
    get: (key) => get?.call(collection, key),
    /** @type {(key: unknown, value: unknown) => void} */
    set: (key, value) => set.call(collection, key, value),
    /** @type {(key: unknown) => void} */
    remove: (key) => remove.call(collection, key),
  };
}

/** Finds one collection's keys among an encoder's nodes, as those grow. */
class WeakScan {
  /** @type {unknown[]} In the order of their nodes. */
  keys = [];
  /** @type {unknown[]} */
  values = [];
  next = 0;

  /**
   * @param {import("./tape").Tape} tape
   * @param {number} id
   */
  constructor(tape, id) {
    this.tape = tape;
    this.id = id;
    this.access = weakAccess(tape.nodes[id], tape.kinds[id]);
    for (const key of tape.realm.builtIns()) if (this.access.has(key)) tape.idOf(key);
  }

  /** Gives a node to the value of each new key. */
  catchUp() {
    const { tape, access } = this;
    tape.current = this.id;
    for (; this.next !== tape.nodes.length; this.next++) {
      const key = tape.nodes[this.next];
      if (!access.has(key)) continue;
      const [value, size] = [access.get(key), tape.size];
      this.keys.push(key);
      this.values.push(value);
      tape.writeValue(value);
      tape.size = size;
    }
  }
}

module.exports = { WeakScan, isWeak, weakAccess };
