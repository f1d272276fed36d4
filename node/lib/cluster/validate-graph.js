"use strict";
// Checks a graph that has come over the network, since the decoder trusts its tape. One that passes
// refers only to what exists, and takes time and memory in proportion to its size.

const format = require("../graph/format");
const { Attribute, BUILT_IN_PATHS, CONSTANTS, Kind, NO_SHAPE, TAGGED, TAG_UNIT, Tag } = format;
const { isWeak } = require("../graph/weak");
const { expect } = require("./protocol");

/** @typedef {{ nodes: number, strings: number, keyCounts: number[] }} Counts `keyCounts` is by shape */

/** @type {Counts} */
const NOTHING = { nodes: 0, strings: 0, keyCounts: [] };
const VIEWS = /^((Big)?(Int|Uint|Float)\d+(Clamped)?Array|DataView)$/;

class GraphCheck {
  at = 0;

  /**
   * @param {import("../graph/format").Message} message
   * @param {Counts} earlier
   */
  constructor(message, earlier) {
    this.message = message;
    this.tape = message.tape;
    /** @type {Counts} */
    this.counts = {
      nodes: message.bounds.length / 3,
      strings: earlier.strings + message.stringEnds.length,
      keyCounts: [...earlier.keyCounts],
    };
  }

  text() {
    const { stringEnds, text } = this.message;
    const units = stringEnds.at(-1) ?? 0;
    const areInOrder = stringEnds.every((end, i) => i === 0 || end >= stringEnds[i - 1]);
    expect(areInOrder && [units, 2 * units].includes(text.length), "its strings");
  }

  shapes() {
    const { shapes } = this.message;
    for (let at = 0; at < shapes.length;) {
      const [prototype, count] = [shapes[at++], shapes[at++]];
      expect(prototype < this.counts.nodes && count >= 0 && at + count <= shapes.length, "a shape");
      const keys = shapes.subarray(at, (at += count));
      expect(
        keys.every((key) => key >= 0 && key < this.counts.strings),
        "a shape's key",
      );
      this.counts.keyCounts.push(count);
    }
  }

  /** @type {(end?: number, least?: number) => number} Reads a whole number below `end`. */
  int(end = this.tape.length - this.at, least = 0) {
    const number = this.tape[this.at++];
    expect(Number.isInteger(number) && number >= least && number < end, "a count or an index");
    return number;
  }

  /** @type {(count: number, mayBeHoles?: boolean) => void} */
  values(count, mayBeHoles = false) {
    const { nodes, strings } = this.counts;
    // For each tag, the payloads are below this.
    const ends = [1, strings, strings, CONSTANTS.length, nodes, Number(mayBeHoles)];
    for (let left = count; left > 0; left--) {
      const number = this.tape[this.at++];
      if (!(number >= TAGGED)) continue;
      const code = (number - TAGGED) / TAG_UNIT;
      expect(code < 2 ** 31 && code >> 3 < ends[code & 7], "a value");
      if (code === Tag.NUMBER) this.at++;
    }
    expect(this.at <= this.tape.length, "its tape is cut short");
  }

  elements() {
    const length = this.int();
    const numbers = this.int(length + 1);
    this.at += numbers;
    this.values(length - numbers, true);
  }

  /** @param {number} kind It follows `writeState` in `graph/encoder.js`. */
  state(kind) {
    const shape = this.int(this.counts.keyCounts.length, NO_SHAPE);
    if (shape === NO_SHAPE && !isWeak(kind)) this.values(1);
    if (kind === Kind.DATE) this.values(1);
    if (kind === Kind.ARRAY || kind === Kind.SET || kind >= Kind.INSTANCE) this.elements();
    if (kind === Kind.MAP || isWeak(kind)) {
      this.elements();
      this.elements();
    }
    if (isWeak(kind)) return;
    if (shape !== NO_SHAPE) return this.values(this.counts.keyCounts[shape]);
    this.int(format.Integrity.FROZEN + 1);
    for (let left = this.int(); left > 0; left--) {
      this.values(1);
      this.values(this.int(2 * Attribute.ACCESSOR) & Attribute.ACCESSOR ? 2 : 1);
    }
  }

  /**
   * @param {number} id
   * @returns {number} how much of the tape it reads
   */
  node(id) {
    const [birth, start, end] = this.message.bounds.subarray(3 * id, 3 * id + 3);
    this.at = birth;
    const kind = this.int(Kind.METHOD + 1);
    if (kind !== Kind.OBJECT && kind !== Kind.ARRAY) this.values(this.int());
    const birthSize = this.at - birth;
    if (kind < Kind.OBJECT) return birthSize;
    this.at = start;
    this.state(kind);
    expect(this.at === end, "the state of a node");
    return birthSize + end - start;
  }
}

/**
 * @param {import("../graph/format").Message} message
 * @param {Counts} earlier those of the messages that it goes on from
 * @returns {Counts} with its own
 */
function validateGraph(message, earlier = NOTHING) {
  const check = new GraphCheck(message, earlier);
  check.text();
  check.shapes();
  expect(message.tape[message.bounds[3 * earlier.nodes]] === Kind.ARRAY, "its root");
  for (let id = earlier.nodes, read = 0; id < check.counts.nodes; id++) {
    expect((read += check.node(id)) <= message.tape.length, "its nodes overlap");
  }
  return check.counts;
}

/**
 * Checks what a reply's node is made from, so that a reply is data, and cannot get at `Function`.
 * @type {(kind: number, parts: unknown[], buffers: unknown[]) => void}
 */
function validateBirth(kind, [first], buffers) {
  if (kind === Kind.VIEW) expect(typeof first === "string" && VIEWS.test(first), "a view");
  if (kind === Kind.BUFFER) expect(typeof first === "number" && first in buffers, "a buffer");
  if (kind !== Kind.BUILT_IN) return;
  const path = [...BUILT_IN_PATHS.values()].find((it) => it === first);
  expect(path && !path.includes("Function"), "a built-in");
}

module.exports = { validateBirth, validateGraph };
