"use strict";
// Makes the values that a message describes. `format.js` describes it.

const { Kind, NO_SHAPE, ROOTS, builtInAt } = require("./format");
const { fillerOf } = require("./properties");
const { StateReader } = require("./state-reader");

/** A shape that this many objects have gets a function of its own. */
const COMMON_SHAPE = 200;

/**
 * Objects with a shape are filled before the others, which may put setters on their prototypes.
 * A class's methods must be picked from it before its properties change, so all are made first.
 */
const Pass = Object.freeze({ READ_TEXT: 0, MAKE: 1, FILL_SHAPED: 2, FILL_OTHERS: 3, DONE: 4 });

class Decoder extends StateReader {
  /** @type {number} */
  pass = Pass.READ_TEXT;
  /** How many strings or nodes that pass has done. */
  done = 0;
  /** @type {number[]} How many new objects of each shape have been filled. */
  uses = [];
  /** @type {(import("./properties").Filler | undefined)[]} */
  fillers = [];
  readText = this.realm.textReader(
    this.message.text,
    this.message.text.length === this.message.stringEnds.at(-1),
  );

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
}

module.exports = { Decoder };
