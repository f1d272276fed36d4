"use strict";
// Writes a graph of values as a message. `format.js` describes it.

const format = require("./format");
const { Attribute, BUILT_IN_PATHS, CONSTANTS, Integrity, Kind, Obstacle, Tag } = format;
const { describe, keysOf, ownKeys, tagOf } = format;

const MAX_ARRAY_LENGTH = 2 ** 27;
const LONG_ARRAY = 16;

/** @type {Record<string, number>} */
const KINDS_BY_TAG = {
  Object: Kind.OBJECT,
  Module: Kind.OBJECT,
  Array: Kind.ARRAY,
  ArrayBuffer: Kind.BUFFER,
  Map: Kind.MAP,
  Set: Kind.SET,
  Date: Kind.DATE,
  RegExp: Kind.REGEXP,
};

class Encoder {
  /** @type {any[]} */
  nodes = [];
  /** @type {number[]} */
  kinds = [];
  /** @type {Map<unknown, number>} */
  ids = new Map();
  /** @type {string[]} */
  strings = [];
  /** @type {Map<string, number>} */
  stringIds = new Map();
  /** @type {any[]} */
  buffers = [];
  /** @type {number[]} */
  bounds = [];
  tape = new Float64Array(256);
  size = 0;
  /** The node that is being written. */
  current = -1;

  /** @param {(array: any) => PropertyKey[]} keysBesideElements */
  constructor(keysBesideElements) {
    this.keysBesideElements = keysBesideElements;
  }

  /**
   * Starts with the nodes and strings of an earlier message, which keep their numbers.
   * @param {{ nodes: any[], kinds: number[], strings: string[] }} earlier
   */
  continueFrom({ nodes, kinds, strings }) {
    for (let i = 0; i !== nodes.length; i++) this.ids.set(nodes[i], i);
    for (let i = 0; i !== strings.length; i++) this.stringIds.set(strings[i], i);
    this.nodes = nodes.slice();
    this.kinds = kinds.slice();
    this.strings = strings.slice();
  }

  /**
   * Writes all that `root` reaches.
   * @param {unknown[]} root it becomes the first new node
   * @param {(id: number) => boolean} [isRestated] whether to write the state of an earlier node
   * @returns {import("./format").Message}
   */
  encode(root, isRestated = () => false) {
    const known = this.nodes.length;
    this.idOf(root);
    for (let id = 0; id !== this.nodes.length; id++) {
      const node = this.nodes[id];
      this.current = id;
      this.bounds.push(this.size);
      if (id >= known) this.writeBirth(node);
      this.bounds.push(this.size);
      const kind = this.kinds[id];
      if (kind >= Kind.OBJECT && (id >= known || isRestated(id))) this.writeState(node, kind);
    }
    this.bounds.push(this.size);
    return {
      tape: this.tape.subarray(0, this.size),
      bounds: new Uint32Array(this.bounds),
      ...packStrings(this.strings),
      buffers: this.buffers,
    };
  }

  /** @param {unknown} node */
  idOf(node) {
    let id = this.ids.get(node);
    if (id === undefined) this.ids.set(node, (id = this.nodes.push(node) - 1));
    return id;
  }

  /** @param {number} count */
  reserve(count) {
    if (this.size + count <= this.tape.length) return;
    const larger = new Float64Array(2 * this.tape.length + count);
    larger.set(this.tape.subarray(0, this.size));
    this.tape = larger;
  }

  /**
   * @param {number} first
   * @param {number} second
   */
  writePair(first, second) {
    this.reserve(2);
    this.tape[this.size++] = first;
    this.tape[this.size++] = second;
  }

  /** @param {any} value */
  writeValue(value) {
    if (typeof value === "number") this.writePair(Tag.NUMBER, value);
    else if (typeof value === "string") this.writePair(Tag.STRING, this.stringId(value));
    else if (typeof value === "bigint") this.writePair(Tag.BIGINT, this.stringId(String(value)));
    else if (!value || value === true) this.writePair(Tag.CONSTANT, CONSTANTS.indexOf(value));
    else this.writePair(Tag.NODE, this.idOf(value));
  }

  /** @param {string} text */
  stringId(text) {
    let id = this.stringIds.get(text);
    if (id === undefined) this.stringIds.set(text, (id = this.strings.push(text) - 1));
    return id;
  }

  /**
   * @param {number} kind
   * @param {unknown[]} parts what the decoder needs to make the node
   */
  bear(kind, ...parts) {
    this.kinds.push(kind);
    this.writePair(kind, parts.length);
    for (let i = 0; i !== parts.length; i++) this.writeValue(parts[i]);
  }

  /** @param {any} node */
  writeBirth(node) {
    const path = BUILT_IN_PATHS.get(node);
    if (path !== undefined) return this.bear(Kind.BUILT_IN, path);
    if (typeof node === "symbol") {
      return this.bear(Kind.SYMBOL, node.description, Symbol.keyFor(node) !== undefined);
    }
    const tag = tagOf(node);
    if (ArrayBuffer.isView(node)) {
      const count = tag === "DataView" ? node.byteLength : Reflect.get(node, "length");
      return this.bear(Kind.VIEW, tag, node.buffer, node.byteOffset, count);
    }
    const kind = KINDS_BY_TAG[tag];
    if (kind === undefined) throw new Obstacle(`a value of type ${tag}, which cannot be copied`);
    if (kind === Kind.OBJECT) this.bear(kind, Object.getPrototypeOf(node));
    else if (kind === Kind.BUFFER) this.bear(kind, this.buffers.push(node) - 1);
    else if (kind === Kind.REGEXP) this.bear(kind, node.source, node.flags);
    else this.bear(kind);
  }

  /**
   * @param {any} node
   * @param {number} kind
   */
  writeState(node, kind) {
    if (kind === Kind.ARRAY) this.writeElements(this.requirePlainElements(node));
    else if (kind === Kind.DATE) this.writeValue(Date.prototype.getTime.call(node));
    else if (kind === Kind.SET) this.writeElements([...Set.prototype.values.call(node)]);
    else if (kind === Kind.MAP) {
      this.writeElements([...Map.prototype.keys.call(node)]);
      this.writeElements([...Map.prototype.values.call(node)]);
    }
    this.writeValue(Object.getPrototypeOf(node));
    const keys = keysOf(node, kind, this.keysBesideElements);
    this.writePair(integrityOf(node, kind), keys.length);
    for (let i = 0; i !== keys.length; i++) this.writeProperty(node, keys[i]);
  }

  /**
   * @param {object} node
   * @param {PropertyKey} key
   */
  writeProperty(node, key) {
    const found = /** @type {PropertyDescriptor} */ (describe(node, key));
    const isAccessor = found.writable === undefined;
    // A module's namespace calls its properties writable, and yet refuses every write.
    const isWritable = found.writable && (found.configurable || tagOf(node) !== "Module");
    this.writeValue(key);
    this.writeValue(
      (isWritable ? Attribute.WRITABLE : 0) |
        (found.enumerable ? Attribute.ENUMERABLE : 0) |
        (found.configurable ? Attribute.CONFIGURABLE : 0) |
        (isAccessor ? Attribute.ACCESSOR : 0),
    );
    this.writeValue(isAccessor ? found.get : found.value);
    if (isAccessor) this.writeValue(found.set);
  }

  /**
   * Whether an element might be an accessor, or have other attributes than the array gives it.
   * @type {(array: unknown[]) => boolean}
   */
  mayHaveOddElements(array) {
    return array.length > 0;
  }

  /**
   * Elements are written as bare values.
   * @param {unknown[]} array
   */
  requirePlainElements(array) {
    const integrity = integrityOf(array, Kind.ARRAY);
    const writable = integrity !== Integrity.FROZEN;
    if (writable && !describe(array, "length")?.writable) {
      throw new Obstacle("an array whose length is read-only");
    }
    // Each engine makes its own for each place in the text.
    if (!writable && Object.hasOwn(array, "raw")) throw new Obstacle("the strings of a template");
    const keys = this.mayHaveOddElements(array) ? ownKeys(array) : ["length"];
    for (let i = 0; keys[i] !== "length"; i++) {
      const found = /** @type {PropertyDescriptor} */ (describe(array, keys[i]));
      const isPlain =
        found.enumerable &&
        found.writable === writable &&
        found.configurable === integrity < Integrity.SEALED;
      if (!isPlain) throw new Obstacle("an array with a getter or other attributes on an index");
    }
    return array;
  }

  /**
   * Writes the length, how many numbers the array starts with, those numbers bare, and the rest.
   * @param {unknown[]} array
   */
  writeElements(array) {
    const length = array.length;
    if (length > MAX_ARRAY_LENGTH) throw new Obstacle(`an array of ${length} elements`);
    this.reserve(2 + length);
    // Where one `array[i]` meets arrays of doubles and arrays of objects, V8 boxes the doubles for
    // good, which would slow the user's own code. So only arrays that look numeric get to one.
    const isNumeric = length >= LONG_ARRAY && isNumberAt(array, 0) && isNumberAt(array, length - 1);
    const numbers = isNumeric ? copyLeadingNumbers(array, this.tape, this.size + 2) : 0;
    this.writePair(length, numbers);
    this.size += numbers;
    for (let i = numbers; i !== length; i++) {
      const element = Reflect.get(array, i);
      if (element !== undefined || i in array) this.writeValue(element);
      else this.writePair(Tag.HOLE, 0);
    }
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

/**
 * Only an array needs more than `CLOSED`, since its elements are written without attributes.
 * @param {object} node
 * @param {number} kind
 */
function integrityOf(node, kind) {
  if (Object.isExtensible(node)) return Integrity.OPEN;
  if (kind !== Kind.ARRAY || !Object.isSealed(node)) return Integrity.CLOSED;
  return Object.isFrozen(node) ? Integrity.FROZEN : Integrity.SEALED;
}

/** @param {string[]} strings */
function packStrings(strings) {
  const stringEnds = new Uint32Array(strings.length);
  let total = 0;
  for (let i = 0; i !== strings.length; i++) stringEnds[i] = total += strings[i].length;
  const units = new Uint16Array(total);
  for (let i = 0, at = 0; i !== strings.length; i++) {
    const text = strings[i];
    for (let k = 0; k !== text.length; k++) units[at++] = text.charCodeAt(k);
  }
  return { units, stringEnds };
}

module.exports = { Encoder };
