"use strict";
// Writes a graph of values as a message. `format.js` describes it.

const format = require("./format");
const { Attribute, BUILT_IN_PATHS, Integrity, Kind, NO_SHAPE, ORDINARY, Obstacle } = format;
const { TAGGED, TAG_UNIT, describe, keysOf, tagOf } = format;
const { attributesOf, integrityOf, requirePlainElements } = require("./attributes");
const { Tape } = require("./tape");
const { WeakScan, isWeak } = require("./weak");

/** @typedef {import("./format").Message} Message */

/** An object with more keys is likely to be a table, whose shape no other has. */
const MAX_SHAPE_KEYS = 64;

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
  WeakMap: Kind.WEAK_MAP,
  WeakSet: Kind.WEAK_SET,
};

class Encoder extends Tape {
  layouts = this.realm.newLayouts();
  /** The first node that is still to be written. */
  next = 0;
  /** @type {import("./format").Message | undefined} The earlier message, if changes are wanted. */
  before;
  /** From a place in the state being written, to the same place in the earlier message. */
  shift = 0;
  /** @type {WeakScan[]} */
  weakScans = [];

  /**
   * Writes all that `root` reaches.
   * @param {unknown[]} root it becomes the first new node
   */
  encode(root) {
    this.idOf(root);
    this.writeSome(Infinity);
    return this.toMessage();
  }

  /**
   * Starts a reply.
   * @param {import("./tape").Earlier} earlier
   * @param {import("./format").Message} [before] its message, to write what has changed since
   * @param {boolean} [mayRefer] whether the root may lead to an earlier node
   */
  follow(earlier, before, mayRefer = true) {
    this.continueFrom(earlier);
    if (before === undefined && !mayRefer) this.indexed = earlier.nodes.length;
    this.before = before;
    this.next = before === undefined ? earlier.nodes.length : 1;
  }

  /**
   * @param {number} count how many nodes to write at most
   * @returns {boolean} whether all are written
   */
  writeSome(count) {
    const known = this.known.nodes;
    if (!this.indexEarlierNodes(count)) return false;
    for (let done = 0; this.next !== this.nodes.length || this.findWeakEntries(); done++) {
      if (done === count) return false;
      const id = (this.current = this.next++);
      if (id >= known) this.writeNode(id);
      else if (this.kinds[id] >= Kind.OBJECT) this.restate(id);
    }
    return true;
  }

  /** Says whether they lead to more nodes. */
  findWeakEntries() {
    for (let i = 0; i !== this.weakScans.length; i++) this.weakScans[i].catchUp();
    return this.next !== this.nodes.length;
  }

  /** Their states are written last, when all their keys are known. */
  writeWeakStates() {
    for (const { id, keys, values } of this.weakScans.splice(0)) {
      this.bounds[3 * id + 1] = this.size;
      if (id < this.known.nodes) this.lineUp((this.current = id));
      this.writeNumber(NO_SHAPE);
      this.writeElements(keys);
      this.writeElements(values);
      this.bounds[3 * id + 2] = this.size;
      if (id < this.known.nodes) this.dropIfUnchanged(id);
    }
  }

  toMessage() {
    this.writeWeakStates();
    return super.toMessage();
  }

  /** @param {number} id */
  writeNode(id) {
    const node = this.nodes[id];
    const start = (this.bounds[3 * id] = this.size);
    const shape = this.layouts.find(node);
    if (shape !== undefined) {
      this.kinds[id] = Array.isArray(node) ? Kind.ARRAY : Kind.OBJECT;
      this.writeNumber(this.kinds[id]);
      if (this.writeShapedState(id, shape)) return;
      this.size = start;
    }
    this.writeBirth(node);
    if (this.kinds[id] >= Kind.OBJECT) this.writeState(id);
  }

  /**
   * Writes an earlier node's state, unless it is the same as before.
   * @param {number} id
   */
  restate(id) {
    this.lineUp(id);
    const shape = this.kinds[id] <= Kind.ARRAY ? this.layouts.find(this.nodes[id]) : undefined;
    if (shape === undefined || !this.writeShapedState(id, shape)) this.writeState(id);
    if (!isWeak(this.kinds[id])) this.dropIfUnchanged(id);
  }

  /** @param {number} id an earlier node, whose state is about to be written again */
  lineUp(id) {
    this.shift = /** @type {Message} */ (this.before).bounds[3 * id + 1] - this.size;
  }

  /**
   * A string that is still in its place keeps its number, with no need to hash the earlier ones.
   * @param {string} text
   */
  stringId(text) {
    if (this.before !== undefined && this.current < this.known.nodes) {
      const id = ((this.before.tape[this.size + this.shift] - TAGGED) / TAG_UNIT) >> 3;
      if (id >= 0 && id < this.known.strings && this.strings[id] === text) return id;
    }
    return super.stringId(text);
  }

  /** @param {number} id the node whose state was written last */
  dropIfUnchanged(id) {
    const start = this.bounds[3 * id + 1];
    const { tape, bounds } = /** @type {import("./format").Message} */ (this.before);
    const first = bounds[3 * id + 1];
    if (bounds[3 * id + 2] - first !== this.size - start) return;
    for (let i = start; i !== this.size; i++) {
      const now = this.tape[i];
      const then = tape[first - start + i];
      if (now === 0 ? 1 / now !== 1 / then : now !== then && (now === now || then === then)) return;
    }
    this.bounds[3 * id + 2] = this.size = start;
  }

  /**
   * @param {number} kind
   * @param {unknown[]} parts what the decoder needs to make the node
   */
  bear(kind, parts = []) {
    this.kinds[this.current] = kind;
    this.bounds[3 * this.current] = this.size;
    this.writePair(kind, parts.length);
    for (let i = 0; i !== parts.length; i++) this.writeValue(parts[i]);
  }

  /** @param {any} node */
  writeBirth(node) {
    const path = BUILT_IN_PATHS.get(node);
    if (path !== undefined) return this.bear(Kind.BUILT_IN, [path]);
    if (typeof node === "symbol") {
      return this.bear(Kind.SYMBOL, [node.description, Symbol.keyFor(node) !== undefined]);
    }
    const tag = tagOf(node);
    if (ArrayBuffer.isView(node)) {
      const count = tag === "DataView" ? node.byteLength : Reflect.get(node, "length");
      return this.bear(Kind.VIEW, [tag, node.buffer, node.byteOffset, count]);
    }
    const kind = KINDS_BY_TAG[tag];
    if (kind === undefined) throw new Obstacle(`a value of type ${tag}, which cannot be copied`);
    if (kind === Kind.BUFFER) this.bear(kind, [this.buffers.push(node) - 1]);
    else this.bear(kind, kind === Kind.REGEXP ? [node.source, node.flags] : []);
  }

  /**
   * @param {number} id
   * @param {import("./format").Shape} shape which the layouts have given
   * @returns {boolean} false, having written nothing, if the node has indexes besides
   */
  writeShapedState(id, shape) {
    const node = this.nodes[id];
    const start = this.size;
    if (Array.isArray(node)) {
      this.writeNumber(shape.id);
      this.writeElements(node);
    } else {
      const values = this.layouts.valuesOf(node, shape);
      if (values === undefined) return false;
      this.writeNumber(shape.id);
      const { keys } = shape;
      for (let i = 0; i !== keys.length; i++) this.writeValue(values[i], keys[i]);
    }
    this.bounds[3 * id + 1] = start;
    this.bounds[3 * id + 2] = this.size;
    return true;
  }

  /**
   * A state is a shape or `NO_SHAPE` and a prototype, then the contents, and then the properties.
   * @param {number} id
   */
  writeState(id) {
    const node = this.nodes[id];
    const kind = this.kinds[id];
    const keys = keysOf(node, kind, this.realm.keysBesideElements);
    const integrity = integrityOf(node, kind);
    if (isWeak(kind)) {
      const isPlain = keys.length === 0 && BUILT_IN_PATHS.has(Object.getPrototypeOf(node));
      if (!isPlain) throw new Obstacle(`a ${tagOf(node)} with properties or a class of its own`);
      return void this.weakScans.push(new WeakScan(this, id));
    }
    this.bounds[3 * id + 1] = this.size;
    let isShaped = kind <= Kind.ARRAY && integrity === Integrity.OPEN;
    if (keys.length > (kind === Kind.ARRAY ? 0 : MAX_SHAPE_KEYS)) isShaped = false;
    /** @type {PropertyDescriptor[]} */
    const found = [];
    for (let i = 0; i !== keys.length; i++) {
      found.push(/** @type {PropertyDescriptor} */ (describe(node, keys[i])));
      if (typeof keys[i] === "symbol" || attributesOf(node, found[i]) !== ORDINARY)
        isShaped = false;
    }
    const prototype = Object.getPrototypeOf(node);
    const shape = isShaped ? this.shapeOf(prototype, /** @type {string[]} */ (keys)) : undefined;
    this.writeNumber(shape?.id ?? NO_SHAPE);
    if (shape === undefined) this.writeValue(prototype);
    this.writeContents(node, kind);
    if (shape === undefined) this.writePair(integrity, keys.length);
    else this.layouts.remember(node, shape);
    for (let i = 0; i !== keys.length; i++) {
      if (shape === undefined) this.writeProperty(keys[i], attributesOf(node, found[i]), found[i]);
      else this.writeValue(found[i].value, keys[i]);
    }
    this.bounds[3 * id + 2] = this.size;
  }

  /** @type {(node: any, kind: number) => void} */
  writeContents(node, kind) {
    if (kind === Kind.ARRAY) this.writeElements(requirePlainElements(node, this.realm));
    else if (kind === Kind.DATE) this.writeValue(Date.prototype.getTime.call(node));
    else if (kind === Kind.SET) this.writeElements([...Set.prototype.values.call(node)]);
    else if (kind >= Kind.INSTANCE) this.writeElements(this.realm.readPrivates(node));
    else if (kind === Kind.MAP) {
      this.writeElements([...Map.prototype.keys.call(node)]);
      this.writeElements([...Map.prototype.values.call(node)]);
    }
  }

  /** @param {PropertyKey} key */
  writeKey(key) {
    this.writeValue(key);
  }

  /** @type {(key: PropertyKey, attributes: number, found: PropertyDescriptor) => void} */
  writeProperty(key, attributes, found) {
    const isAccessor = (attributes & Attribute.ACCESSOR) !== 0;
    this.writeKey(key);
    this.writeNumber(attributes);
    this.writeValue(isAccessor ? found.get : found.value, key);
    if (isAccessor) this.writeValue(found.set, key);
  }
}

module.exports = { Encoder };
