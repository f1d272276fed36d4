"use strict";
// Makes the values that a message describes. `format.js` describes it.

const format = require("./format");
const { Attribute, CONSTANTS, Integrity, Kind, ROOTS, Tag, builtInAt, describe, keysOf } = format;

const ORDINARY = Attribute.WRITABLE | Attribute.ENUMERABLE | Attribute.CONFIGURABLE;
const UNITS_PER_CALL = 4096;

class Decoder {
  /** The place on the tape. */
  at = 0;

  /**
   * @param {import("./format").Message} message
   * @param {(array: any) => PropertyKey[]} keysBesideElements
   * @param {{ nodes: any[], kinds: number[] }} earlier the nodes that exist already
   */
  constructor(message, keysBesideElements, earlier = { nodes: [], kinds: [] }) {
    this.tape = message.tape;
    this.bounds = message.bounds;
    this.buffers = message.buffers;
    this.strings = unpackStrings(message);
    this.keysBesideElements = keysBesideElements;
    this.known = earlier.nodes.length;
    this.nodes = earlier.nodes.slice();
    this.kinds = earlier.kinds.slice();
    const count = message.bounds.length >> 1;
    for (let id = this.known; id !== count; id++) {
      this.nodes.push(undefined);
      this.kinds.push(this.tape[this.bounds[2 * id]] | 0);
    }
  }

  /**
   * Makes and fills the new nodes, and leaves the earlier ones alone.
   * @returns {any[]} the root
   */
  decode() {
    // A class's methods must be picked from it before its properties change.
    for (let id = this.known; id !== this.nodes.length; id++) this.node(id);
    for (let id = this.known; id !== this.nodes.length; id++) {
      if (this.kinds[id] >= Kind.OBJECT) this.fill(id);
    }
    return this.nodes[this.known];
  }

  /** @param {number} id */
  node(id) {
    if (this.nodes[id] !== undefined) return this.nodes[id];
    const resume = this.at;
    this.at = this.bounds[2 * id] + 1;
    const parts = [];
    for (let left = this.readInt(); left !== 0; left--) parts.push(this.readValue());
    this.at = resume;
    return (this.nodes[id] = this.make(this.kinds[id], parts));
  }

  /**
   * @param {number} kind
   * @param {any[]} parts
   * @returns {any}
   */
  make(kind, parts) {
    switch (kind) {
      case Kind.OBJECT:
        return parts[0] === Object.prototype ? {} : Object.create(parts[0]);
      case Kind.ARRAY:
        // V8 would give all the arrays from one literal the most general kind of elements.
        return Reflect.construct(Array, []);
      case Kind.BUILT_IN:
        return builtInAt(parts[0]);
      case Kind.SYMBOL:
        return parts[1] ? Symbol.for(parts[0]) : Symbol(parts[0]);
      case Kind.BUFFER:
        return this.buffers[parts[0]];
      case Kind.VIEW:
        return new ROOTS[parts[0]](parts[1], parts[2], parts[3]);
      case Kind.MAP:
        return new Map();
      case Kind.SET:
        return new Set();
      case Kind.DATE:
        return new ROOTS.Date(0);
      case Kind.REGEXP:
        return new RegExp(parts[0], parts[1]);
      case Kind.ERROR:
        return new Error();
      default:
        throw new Error(`a node of kind ${kind} cannot be made here`);
    }
  }

  readInt() {
    return this.tape[this.at++] | 0;
  }

  /** @returns {any} */
  readValue() {
    const tag = this.readInt();
    const payload = this.tape[this.at++];
    if (tag === Tag.NUMBER) return narrow(payload);
    if (tag === Tag.NODE) return this.node(payload | 0);
    if (tag === Tag.CONSTANT) return CONSTANTS[payload | 0];
    return tag === Tag.STRING ? this.strings[payload | 0] : BigInt(this.strings[payload | 0]);
  }

  /**
   * Gives a node, new or not, the state that the message has for it.
   * @param {number} id
   */
  fill(id) {
    const node = this.nodes[id];
    const kind = this.kinds[id];
    this.at = this.bounds[2 * id + 1];
    if (kind === Kind.ARRAY) this.readElements(node);
    else if (kind === Kind.DATE) Date.prototype.setTime.call(node, this.readValue());
    else if (kind === Kind.SET || kind === Kind.MAP) this.readEntries(node, kind);
    const prototype = this.readValue();
    if (Object.getPrototypeOf(node) !== prototype) Object.setPrototypeOf(node, prototype);
    const integrity = this.readInt();
    this.readProperties(node, kind, id >= this.known && kind < Kind.REGEXP);
    if (integrity === Integrity.CLOSED) Object.preventExtensions(node);
    else if (integrity === Integrity.SEALED) Object.seal(node);
    else if (integrity === Integrity.FROZEN) Object.freeze(node);
  }

  /** @param {unknown[]} array */
  readElements(array) {
    const length = this.readInt();
    const numbers = this.readInt();
    if (array.length !== length) array.length = length;
    if (numbers > 0) copyNumbers(this.tape, this.at, array, numbers);
    this.at += numbers;
    for (let i = numbers; i !== length; i++) {
      if (this.tape[this.at] !== Tag.HOLE) array[i] = this.readValue();
      else {
        delete array[i];
        this.at += 2;
      }
    }
    return array;
  }

  /**
   * Entries that stay are not removed and added again, since a caller may be iterating them.
   * @param {any} collection
   * @param {number} kind
   */
  readEntries(collection, kind) {
    const methods = kind === Kind.MAP ? ROOTS.Map.prototype : ROOTS.Set.prototype;
    const keys = this.readElements([]);
    const values = kind === Kind.MAP ? this.readElements([]) : keys;
    const stale = outOfOrder([...methods.keys.call(collection)], keys);
    for (let i = 0; i !== stale.length; i++) methods.delete.call(collection, stale[i]);
    const add = kind === Kind.MAP ? methods.set : methods.add;
    for (let i = 0; i !== keys.length; i++) add.call(collection, keys[i], values[i]);
  }

  /**
   * @param {any} node
   * @param {number} kind
   * @param {boolean} isEmpty whether it has no properties yet
   */
  readProperties(node, kind, isEmpty) {
    const count = this.readInt();
    if (!isEmpty) this.removeStaleKeys(node, kind, count);
    for (let left = count; left !== 0; left--) {
      const key = this.readValue();
      const attributes = this.readValue();
      const value = this.readValue();
      if (attributes === ORDINARY && !(key in node)) {
        node[key] = value;
        continue;
      }
      const enumerable = (attributes & Attribute.ENUMERABLE) !== 0;
      const configurable = (attributes & Attribute.CONFIGURABLE) !== 0;
      const writable = (attributes & Attribute.WRITABLE) !== 0;
      const wanted =
        attributes & Attribute.ACCESSOR
          ? { get: value, set: this.readValue(), enumerable, configurable }
          : { value, writable, enumerable, configurable };
      if (!hasProperty(node, key, wanted)) Object.defineProperty(node, key, wanted);
    }
  }

  /**
   * Removes the keys that the state lacks, or has in another order. It reads ahead on the tape.
   * @param {any} node
   * @param {number} kind
   * @param {number} count
   */
  removeStaleKeys(node, kind, count) {
    const start = this.at;
    const keys = [];
    while (keys.length !== count) {
      keys.push(this.readValue());
      const skipped = this.readValue() & Attribute.ACCESSOR ? 4 : 2;
      this.at += skipped;
    }
    this.at = start;
    const stale = outOfOrder(keysOf(node, kind, this.keysBesideElements), keys);
    for (let i = 0; i !== stale.length; i++) {
      // The engines list the keys that every function has in different orders.
      if (typeof node === "function" && keys.includes(stale[i])) continue;
      Reflect.deleteProperty(node, stale[i]);
    }
  }
}

/**
 * Gives a whole number its int form, which Lateral's loops and indexes are quicker with.
 * @param {number} number
 */
function narrow(number) {
  const int = number | 0;
  return int === number && (int !== 0 || 1 / number > 0) ? int : number;
}

/**
 * @param {Float64Array} tape
 * @param {number} start
 * @param {unknown[]} array
 * @param {number} count
 */
function copyNumbers(tape, start, array, count) {
  for (let i = 0; i !== count; i++) array[i] = narrow(tape[start + i]);
}

/**
 * The keys to remove from `present`, so that adding the missing ones at its end gives `wanted`.
 * @param {any[]} present
 * @param {any[]} wanted
 */
function outOfOrder(present, wanted) {
  const stale = [];
  for (let i = 0, kept = 0; i !== present.length; i++) {
    if (kept < wanted.length && Object.is(present[i], wanted[kept])) kept++;
    else stale.push(present[i]);
  }
  return stale;
}

/**
 * @param {object} node
 * @param {PropertyKey} key
 * @param {PropertyDescriptor} wanted
 */
function hasProperty(node, key, wanted) {
  const found = describe(node, key);
  return (
    found !== undefined &&
    Object.is(found.value, wanted.value) &&
    found.get === wanted.get &&
    found.set === wanted.set &&
    found.writable === wanted.writable &&
    found.enumerable === wanted.enumerable &&
    found.configurable === wanted.configurable
  );
}

/** @param {import("./format").Message} message */
function unpackStrings({ units, stringEnds }) {
  const strings = [];
  for (let i = 0, at = 0; i !== stringEnds.length; i++) {
    let text = "";
    while (at !== stringEnds[i]) {
      const end = Math.min(at + UNITS_PER_CALL, stringEnds[i]);
      text += Reflect.apply(String.fromCharCode, null, units.subarray(at, end));
      at = end;
    }
    strings.push(text);
  }
  return strings;
}

module.exports = { Decoder };
