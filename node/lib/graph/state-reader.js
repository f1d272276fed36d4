"use strict";
// Reads values from a message's tape, and gives nodes the states that it has for them.

const format = require("./format");
const { Attribute, BUILT_IN_PATHS, CONSTANTS, Integrity, Kind, NO_SHAPE, ORDINARY } = format;
const { ROOTS, TAGGED, TAG_UNIT, Tag, keysOf } = format;
const { outOfOrder, putProperty } = require("./properties");
const { isWeak, weakAccess } = require("./weak");

const HOLE = TAGGED + Tag.HOLE * TAG_UNIT;
const NOTHING = { nodes: [], kinds: new Uint8Array(0), strings: [], shapes: [] };

class StateReader {
  /** The place on the tape. */
  at = 0;

  /**
   * @param {import("./format").Message} message
   * @param {import("./format").Realm} realm
   * @param {import("./tape").Earlier} earlier what exists already
   */
  constructor(message, realm, earlier = NOTHING) {
    this.message = message;
    this.tape = message.tape;
    this.bounds = message.bounds;
    this.realm = realm;
    this.strings = earlier.strings.slice();
    this.shapes = earlier.shapes.slice();
    this.known = earlier.nodes.length;
    this.nodes = earlier.nodes.slice();
    const count = (message.bounds.length / 3) | 0;
    this.kinds = new Uint8Array(count);
    this.kinds.set(earlier.kinds.subarray(0, this.known));
    for (let id = this.known; id !== count; id++) this.nodes.push(undefined);
  }

  /** @param {number} id */
  node(id) {
    return this.nodes[id];
  }

  readInt() {
    return this.tape[this.at++] | 0;
  }

  /** @returns {any} */
  readValue() {
    const number = this.tape[this.at++];
    if (!(number >= TAGGED)) return narrow(number);
    const code = ((number - TAGGED) / TAG_UNIT) | 0;
    const tag = code & 7;
    const payload = code >> 3;
    if (tag === Tag.NODE) return this.nodes[payload] ?? this.node(payload);
    if (tag === Tag.STRING) return this.strings[payload];
    if (tag === Tag.CONSTANT) return CONSTANTS[payload];
    return tag === Tag.NUMBER ? this.tape[this.at++] : BigInt(this.strings[payload]);
  }

  /** @type {(node: object, key: string) => false} */
  putOrdinary(node, key) {
    const value = this.readValue();
    putProperty(node, key, { value, writable: true, enumerable: true, configurable: true });
    return false;
  }

  /**
   * Gives a node, new or not, the state that the message has for it.
   * @param {number} id
   */
  fill(id) {
    const node = this.nodes[id];
    const kind = this.kinds[id];
    this.at = this.bounds[3 * id + 1];
    const shapeId = this.readInt();
    if (isWeak(kind)) return this.readWeakEntries(id);
    const shape = shapeId === NO_SHAPE ? undefined : this.shapes[shapeId];
    const prototype = shape ? shape.prototype : this.readValue();
    if (!isSame(Object.getPrototypeOf(node), prototype)) Object.setPrototypeOf(node, prototype);
    if (kind === Kind.ARRAY) this.readElements(node);
    else if (kind === Kind.DATE) Date.prototype.setTime.call(node, this.readValue());
    else if (kind === Kind.SET || kind === Kind.MAP) this.readEntries(node, kind);
    else if (kind >= Kind.INSTANCE) this.realm.writePrivates(node, this.readElements([]));
    if (shape) {
      this.keepOnly(node, kind, shape.keys);
      for (let i = 0; i !== shape.keys.length; i++) this.putOrdinary(node, shape.keys[i]);
      return;
    }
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
      if (this.tape[this.at] !== HOLE) array[i] = this.readValue();
      else {
        delete array[i];
        this.at++;
      }
    }
    return array;
  }

  /** @param {number} id */
  readWeakEntries(id) {
    const { set, remove } = weakAccess(this.nodes[id], this.kinds[id]);
    const [keys, values] = [this.readElements([]), this.readElements([])];
    for (let i = 0; id < this.known && i !== this.known; i++) remove(this.nodes[i]);
    for (let i = 0; i !== keys.length; i++) set(keys[i], values[i]);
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
      const attributes = this.readInt();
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
      putProperty(node, key, wanted);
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
      if (this.readInt() & Attribute.ACCESSOR) this.readValue();
      this.readValue();
    }
    this.at = start;
    this.keepOnly(node, kind, keys);
  }

  /** @type {(node: any, kind: number, keys: PropertyKey[]) => void} */
  keepOnly(node, kind, keys) {
    const stale = outOfOrder(keysOf(node, kind, this.realm.keysBesideElements), keys);
    for (let i = 0; i !== stale.length; i++) {
      // The engines list the keys that every function has in different orders.
      if (typeof node === "function" && keys.includes(stale[i])) continue;
      Reflect.deleteProperty(node, stale[i]);
    }
  }
}

/** @type {(a: unknown, b: unknown) => boolean} Two contexts of V8's may each have a built-in. */
const isSame = (a, b) =>
  a === b || (BUILT_IN_PATHS.has(a) && BUILT_IN_PATHS.get(a) === BUILT_IN_PATHS.get(b));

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

module.exports = { StateReader };
