"use strict";
// Writes values on a message's tape, and numbers its nodes, strings and shapes.

const { CONSTANTS, Obstacle, TAGGED, TAG_UNIT, Tag } = require("./format");

const MAX_ARRAY_LENGTH = 2 ** 27;
const LONG_ARRAY = 16;
const LONG_TEXT = 256;

/** @typedef {import("./format").Shape} Shape */

/**
 * What a reply goes on from.
 * @typedef {{ nodes: any[], kinds: Uint8Array, strings: string[], shapes: Shape[] }} Earlier
 */

/** @typedef {{ shape: Shape | undefined, next: Map<unknown, Branch> | undefined }} Branch */

/** @type {(branch: Branch, key: unknown) => Branch} */
function branchAt(branch, key) {
  let found = (branch.next ??= new Map()).get(key);
  if (found === undefined) branch.next.set(key, (found = { shape: undefined, next: undefined }));
  return found;
}

/** @type {<A extends Uint8Array | Uint32Array | Float64Array>(from: A, into: A) => A} */
function copied(from, into) {
  into.set(from);
  return into;
}

/** @param {string} text A hash of a few of its units, since one of all would take as long as the copy. */
function sketchOf(text) {
  const step = text.length >> 4;
  let sketch = text.length;
  for (let i = 0; i !== 16; i++) sketch = (31 * sketch + text.charCodeAt(i * step)) & 0xffffff;
  return sketch;
}

class Tape {
  /** @type {any[]} */
  nodes = [];
  /** @type {Map<unknown, number>} */
  ids = new Map();
  kinds = new Uint8Array(64);
  bounds = new Uint32Array(3 * 64);
  /** The node through which each was first reached. */
  parents = new Uint32Array(64);
  /** @type {string[]} */
  strings = [];
  /** @type {Map<string | number, number>} */
  stringIds = new Map();
  /** @type {Shape[]} */
  shapes = [];
  /** @type {any[]} */
  buffers = [];
  tape = new Float64Array(256);
  size = 0;
  /** The node that is being written. */
  current = 0;
  /** How many of each an earlier message has. */
  known = { nodes: 0, strings: 0, shapes: 0 };
  /** How many of its nodes are in `ids`. */
  indexed = 0;
  /** @type {Branch} The shapes, by prototype and then by each key. */
  shapeTree = { shape: undefined, next: undefined };

  /** @param {import("./format").Realm} realm */
  constructor(realm) {
    this.realm = realm;
  }

  /**
   * Starts with the nodes, strings and shapes of an earlier message, which keep their numbers.
   * @param {Earlier} earlier
   */
  continueFrom({ nodes, kinds, strings, shapes }) {
    this.known = { nodes: nodes.length, strings: strings.length, shapes: shapes.length };
    this.makeRoomForNodes(nodes.length);
    this.kinds.set(kinds.subarray(0, nodes.length));
    this.nodes = nodes.slice();
    this.strings = strings.slice();
    this.shapes = shapes.slice();
    for (let i = 0; i !== shapes.length; i++) {
      this.branchOf(shapes[i].prototype, shapes[i].keys).shape = shapes[i];
    }
  }

  /**
   * A reply that is only a number or a string can do without this.
   * @param {number} count how many to do at most
   * @returns {boolean} whether all are done
   */
  indexEarlierNodes(count) {
    const end = Math.min(this.known.nodes, this.indexed + count) | 0;
    for (let i = this.indexed; i !== end; i++) this.ids.set(this.nodes[i], i);
    return (this.indexed = end) === this.known.nodes;
  }

  /** @param {number} count */
  makeRoomForNodes(count) {
    const room = (this.nodes.length === 0 ? count : 2 * count) + 64;
    this.kinds = copied(this.kinds, new Uint8Array(room));
    this.parents = copied(this.parents, new Uint32Array(room));
    this.bounds = copied(this.bounds, new Uint32Array(3 * room));
  }

  /** @param {unknown} node */
  idOf(node) {
    let id = this.ids.get(node);
    if (id !== undefined) return id;
    id = this.nodes.length;
    if (id === this.kinds.length) this.makeRoomForNodes(id);
    this.nodes.push(node);
    this.ids.set(node, id);
    this.parents[id] = this.current;
    return id;
  }

  /** @param {string} text */
  stringId(text) {
    const key = text.length < LONG_TEXT ? text : sketchOf(text);
    let id = this.stringIds.get(key);
    if (id === undefined || (key !== text && this.strings[id] !== text)) {
      this.stringIds.set(key, (id = this.strings.push(text) - 1));
    }
    return id;
  }

  /** @type {(prototype: object | null, keys: string[]) => Branch} */
  branchOf(prototype, keys) {
    let branch = branchAt(this.shapeTree, prototype);
    for (let i = 0; i !== keys.length; i++) branch = branchAt(branch, keys[i]);
    return branch;
  }

  /** @type {(prototype: object | null, keys: string[]) => Shape} */
  shapeOf(prototype, keys) {
    const branch = this.branchOf(prototype, keys);
    if (branch.shape === undefined) {
      const prototypeId = prototype === null ? -1 : this.idOf(prototype);
      this.shapes.push((branch.shape = { id: this.shapes.length, prototype, prototypeId, keys }));
    }
    return branch.shape;
  }

  /** @param {number} count */
  reserve(count) {
    if (this.size + count <= this.tape.length) return;
    const larger = new Float64Array(2 * this.tape.length + count);
    this.tape = copied(this.tape.subarray(0, this.size), larger);
  }

  /** @param {number} number */
  writeNumber(number) {
    if (this.size === this.tape.length) this.reserve(1);
    this.tape[this.size++] = number;
  }

  /** @type {(first: number, second: number) => void} */
  writePair(first, second) {
    this.writeNumber(first);
    this.writeNumber(second);
  }

  /** @type {(tag: number, payload: number) => void} */
  writeTagged(tag, payload) {
    this.writeNumber(TAGGED + (8 * payload + tag) * TAG_UNIT);
  }

  /**
   * @param {any} value
   * @param {PropertyKey} [key] of the property that holds it
   */
  writeValue(value, key) {
    if (typeof value === "number") {
      if (value >= TAGGED) this.writeTagged(Tag.NUMBER, 0);
      this.writeNumber(value);
    } else if (typeof value === "string") this.writeTagged(Tag.STRING, this.stringId(value));
    else if (typeof value === "bigint") this.writeTagged(Tag.BIGINT, this.stringId(String(value)));
    else if (!value || value === true) this.writeTagged(Tag.CONSTANT, CONSTANTS.indexOf(value));
    else if (typeof value === "function") this.writeTagged(Tag.NODE, this.idOfFunction(value, key));
    else this.writeTagged(Tag.NODE, this.idOf(value));
  }

  /** @type {(fn: Function, key?: PropertyKey) => number} */
  idOfFunction(fn) {
    return this.idOf(fn);
  }

  /**
   * Writes the length, how many numbers the array starts with, those numbers bare, and the rest.
   * @param {unknown[]} array
   */
  writeElements(array) {
    const length = array.length;
    if (length > MAX_ARRAY_LENGTH) throw new Obstacle(`an array of ${length} elements`);
    // Where one `array[i]` meets arrays of doubles and arrays of objects, V8 boxes the doubles for
    // good, which would slow the user's own code. So only arrays that look numeric get to one.
    const isNumeric = length >= LONG_ARRAY && isNumberAt(array, 0) && isNumberAt(array, length - 1);
    if (isNumeric) this.reserve(2 + length);
    const numbers = isNumeric ? copyLeadingNumbers(array, this.tape, this.size + 2) : 0;
    this.writePair(length, numbers);
    this.size += numbers;
    for (let i = numbers; i !== length; i++) {
      const element = Reflect.get(array, i);
      if (element !== undefined || i in array) this.writeValue(element);
      else this.writeTagged(Tag.HOLE, 0);
    }
  }

  /** @returns {import("./format").Message} */
  toMessage() {
    const shapes = [];
    for (let id = this.known.shapes; id !== this.shapes.length; id++) {
      const { prototypeId, keys } = this.shapes[id];
      shapes.push(prototypeId, keys.length);
      for (let i = 0; i !== keys.length; i++) shapes.push(this.stringId(keys[i]));
    }
    const strings = this.strings.slice(this.known.strings);
    const stringEnds = new Uint32Array(strings.length);
    let total = 0;
    for (let i = 0; i !== strings.length; i++) stringEnds[i] = total += strings[i].length;
    return {
      tape: this.tape.subarray(0, this.size),
      bounds: this.bounds.subarray(0, 3 * this.nodes.length),
      shapes: new Int32Array(shapes),
      text: this.realm.packText(strings, total),
      stringEnds,
      buffers: this.buffers,
    };
  }
}

/** @type {(array: unknown[], index: number) => boolean} */
const isNumberAt = (array, index) => typeof Reflect.get(array, index) === "number";

/**
 * @param {unknown[]} array
 * @param {Float64Array} tape
 * @param {number} start
 */
function copyLeadingNumbers(array, tape, start) {
  const length = array.length;
  for (let i = 0; i !== length; i++) {
    const element = array[i];
    if (typeof element !== "number") return i;
    tape[start + i] = element;
  }
  return length;
}

module.exports = { Tape };
