"use strict";
// Makes the values that a message describes. `format.js` describes it.

const format = require("./format");
const { Attribute, BUILT_IN_PATHS, CONSTANTS, Integrity, Kind, NO_SHAPE, ORDINARY } = format;
const { ROOTS, TAGGED, TAG_UNIT, Tag, builtInAt, keysOf } = format;
const { fillerOf, outOfOrder, putProperty } = require("./properties");
const { isWeak, weakAccess } = require("./weak");

/** A shape that this many objects have gets a function of its own. */
const COMMON_SHAPE = 200;
const HOLE = TAGGED + Tag.HOLE * TAG_UNIT;
const NOTHING = { nodes: [], kinds: new Uint8Array(0), strings: [], shapes: [] };

/**
 * Objects with a shape are filled before the others, which may put setters on their prototypes.
 * A class's methods must be picked from it before its properties change, so all are made first.
 */
const Pass = Object.freeze({ READ_TEXT: 0, MAKE: 1, FILL_SHAPED: 2, FILL_OTHERS: 3, DONE: 4 });

class Decoder {
  /** The place on the tape. */
  at = 0;
  /** @type {number} */
  pass = Pass.READ_TEXT;
  /** How many strings or nodes that pass has done. */
  done = 0;
  /** @type {number[]} How many new objects of each shape have been filled. */
  uses = [];
  /** @type {(import("./properties").Filler | undefined)[]} */
  fillers = [];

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
    this.readText = realm.textReader(message.units);
    this.strings = earlier.strings.slice();
    this.shapes = earlier.shapes.slice();
    this.known = earlier.nodes.length;
    this.nodes = earlier.nodes.slice();
    const count = (message.bounds.length / 3) | 0;
    this.kinds = new Uint8Array(count);
    this.kinds.set(earlier.kinds.subarray(0, this.known));
    for (let id = this.known; id !== count; id++) this.nodes.push(undefined);
  }

  /** @returns {any[]} the root */
  decode() {
    this.decodeSome(Infinity);
    return this.nodes[this.known];
  }

  /**
   * Makes and fills the new nodes, and leaves the earlier ones alone.
   * @param {number} count how many steps to take at most
   * @returns {boolean} whether all are done
   */
  decodeSome(count) {
    for (; this.pass !== Pass.DONE; this.pass++) {
      const isText = this.pass === Pass.READ_TEXT;
      const total = isText ? this.message.stringEnds.length : this.nodes.length - this.known;
      const [from, to] = [this.done, Math.min(total, this.done + count) | 0];
      if (isText) this.readStrings(from, to);
      else if (this.pass === Pass.MAKE) this.makeNodes(this.known + from, this.known + to);
      else this.fillNodes(this.known + from, this.known + to, this.pass === Pass.FILL_SHAPED);
      this.done = to === total ? 0 : to;
      if (to !== total) return false;
      if (isText) this.readShapes();
      count -= to - from;
    }
    return true;
  }

  /** @type {(from: number, to: number) => void} */
  readStrings(from, to) {
    const ends = this.message.stringEnds;
    for (let i = from; i !== to; i++)
      this.strings.push(this.readText(i ? ends[i - 1] : 0, ends[i]));
  }

  readShapes() {
    const list = this.message.shapes;
    const first = this.shapes.length;
    for (let at = 0; at !== list.length;) {
      const prototypeId = list[at++];
      const keys = [];
      for (let left = list[at++]; left !== 0; left--) keys.push(this.strings[list[at++]]);
      this.shapes.push({ id: this.shapes.length, prototype: null, prototypeId, keys });
    }
    for (let id = 0; id !== this.shapes.length; id++) {
      this.uses.push(0);
      this.fillers.push(undefined);
      if (id >= first) this.prototypeOf(this.shapes[id]);
    }
  }

  /** @param {import("./format").Shape} shape */
  prototypeOf(shape) {
    return shape.prototypeId < 0 ? null : (shape.prototype ??= this.node(shape.prototypeId));
  }

  /** @type {(from: number, to: number) => void} */
  makeNodes(from, to) {
    for (let id = from; id !== to; id++) this.node(id);
  }

  /** @param {number} id */
  node(id) {
    if (this.nodes[id] !== undefined) return this.nodes[id];
    const kind = (this.kinds[id] = this.tape[this.bounds[3 * id]] | 0);
    const isPlain = kind === Kind.OBJECT || kind === Kind.ARRAY;
    const resume = this.at;
    const node = isPlain ? this.makePlain(id, kind) : this.make(kind, this.readBirth(id), id);
    this.at = resume;
    return (this.nodes[id] = node);
  }

  /** @param {number} id */
  readBirth(id) {
    this.at = this.bounds[3 * id] + 1;
    const parts = [];
    for (let left = this.readInt(); left !== 0; left--) parts.push(this.readValue());
    return parts;
  }

  /** @type {(id: number, kind: number) => object} Its state says what it needs. */
  makePlain(id, kind) {
    this.at = this.bounds[3 * id + 1];
    const shapeId = this.readInt();
    const prototype =
      shapeId === NO_SHAPE ? this.readValue() : this.prototypeOf(this.shapes[shapeId]);
    if (kind === Kind.OBJECT) return prototype === Object.prototype ? {} : Object.create(prototype);
    const array = this.realm.newArray(this.readInt());
    return prototype === Array.prototype ? array : Object.setPrototypeOf(array, prototype);
  }

  /** @type {(kind: number, parts: any[], id: number) => any} */
  make(kind, parts) {
    switch (kind) {
      case Kind.BUILT_IN:
        return builtInAt(parts[0]);
      case Kind.SYMBOL:
        return parts[1] ? Symbol.for(parts[0]) : Symbol(parts[0]);
      case Kind.BUFFER:
        return this.message.buffers[parts[0]];
      case Kind.VIEW:
        return new ROOTS[parts[0]](parts[1], parts[2], parts[3]);
      case Kind.MAP:
        return new Map();
      case Kind.SET:
        return new Set();
      case Kind.WEAK_MAP:
        return new WeakMap();
      case Kind.WEAK_SET:
        return new WeakSet();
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

  /** @type {(from: number, to: number, areShaped: boolean) => void} */
  fillNodes(from, to, areShaped) {
    for (let id = from; id !== to; id++) {
      if (this.kinds[id] < Kind.OBJECT) continue;
      this.at = this.bounds[3 * id + 1];
      const shapeId = this.readInt();
      if (areShaped === (shapeId === NO_SHAPE)) continue;
      if (!areShaped) this.fill(id);
      else if (this.kinds[id] === Kind.ARRAY) this.readElements(this.nodes[id]);
      else if (this.fillers[shapeId] !== undefined) this.fillers[shapeId](this.nodes[id], this);
      else this.fillWithoutFiller(this.nodes[id], this.shapes[shapeId]);
    }
  }

  /** @type {(node: any, shape: import("./format").Shape) => void} For a new object. */
  fillWithoutFiller(node, { id, keys }) {
    let canAssign = true;
    for (let i = 0; i !== keys.length; i++) {
      if (!(keys[i] in node)) node[keys[i]] = this.readValue();
      else canAssign = this.putOrdinary(node, keys[i]);
    }
    if (canAssign && ++this.uses[id] === COMMON_SHAPE) this.fillers[id] = fillerOf(keys);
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

module.exports = { Decoder };
