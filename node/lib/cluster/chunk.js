"use strict";
// Some of a call's items, as a message that goes on from the closure's. So an item and a result can
// refer to what the closure has captured, and come back as the program's own objects.

const { isDeepStrictEqual } = require("node:util");
const { changedKeysOfBuiltIns } = require("../capture/built-ins");
const { Capture } = require("../capture/capture");
const { obstacleIn } = require("../capture/reasons");
const { Decoder } = require("../graph/decoder");
const { Obstacle, Outcome } = require("../graph/format");
const { keepingLastMatch, stepsKeepingLastMatch } = require("../last-match");
const { decodeReply } = require("../reply");
const { finishAsync } = require("../steps");
const { agreementOf, packCapture } = require("./closure");
const { clusterError, expect, unpack } = require("./protocol");
const { everything } = require("./survey");
const { validate } = require("./validate");
const { validateBirth, validateGraph } = require("./validate-graph");

/**
 * A map that also has the entries of another, without the time to copy them.
 * @template K, V
 * @extends {Map<K, V>}
 */
class Overlay extends Map {
  /** @param {(key: K) => V | undefined} below */
  constructor(below) {
    super();
    this.below = below;
  }

  /** @param {K} key */
  get(key) {
    return super.get(key) ?? this.below(key);
  }

  /** @param {K} key */
  has(key) {
    return this.get(key) !== undefined;
  }
}

class CheckedDecoder extends Decoder {
  /** @type {Decoder["make"]} */
  make(kind, parts, id) {
    validateBirth(kind, parts, this.message.buffers);
    return super.make(kind, parts, id);
  }
}

/**
 * @typedef {object} Reply
 * @property {import("./validate").ReplyHeader} header
 * @property {unknown[]} values
 * @property {{ error: unknown }} [failure] what comes after them
 */

class Chunk extends Capture {
  /**
   * @param {import("./closure").Closure} closure
   * @param {import("./sources").Span} span
   * @param {number} budgetMs how long a worker should spend on it
   * @throws {Obstacle}
   */
  constructor(closure, { from, count, items }, budgetMs) {
    super(everything());
    const base = closure.capture;
    this.count = count;
    this.isFolded = closure.isFolded;
    this.#goOnFrom(base);
    /** @param {unknown} node */
    this.pathOf = (node) => {
      if (node === items) return "list";
      const holder = this.nodes[this.parents[Number(this.ids.get(node))]];
      return holder === items ? `list[${from + items.indexOf(node)}]` : base.pathOf(node);
    };
    const message = this.capture(closure.list ? [from, closure.list, from] : [from, items, 0]);
    this.#takeFindingsOf(base);

    const own = this.nodes.slice(this.known.nodes);
    closure.survey?.requireUnchanged(own);
    const key = own.find((node) => closure.weakTests.some((has) => has(node)));
    if (key) throw obstacleIn(this, "a weak collection has a key", Number(this.ids.get(key)));

    const hasNewRoots = this.builtInRoots.size > base.builtInRoots.size;
    const changed = hasNewRoots ? changedKeysOfBuiltIns(this) : closure.agreement.terms.changed;
    const agreement = agreementOf(this, changed);
    if (closure.agreement.zone !== "undefined") agreement.zone = closure.agreement.zone;
    /** @type {import("./validate").ChunkHeader} */
    const header = { scripts: this.scripts, mayWrite: this.mayWrite, count, budgetMs };
    if (!isDeepStrictEqual(agreement, closure.agreement)) header.agreement = agreement;
    this.header = header;
    this.message = message;
  }

  /** About how many bytes `pack` gives. */
  get byteLength() {
    const { tape, text, buffers } = this.message;
    return [tape, text, ...buffers].reduce((sum, it) => sum + it.byteLength, 0);
  }

  pack() {
    return packCapture(this, this.header, this.message);
  }

  /** @param {Capture} base */
  #goOnFrom(base) {
    this.follow(base, undefined, false);
    this.parents.set(base.parents.subarray(0, base.nodes.length));
    // The closure has only its own part of a pool of `Buffer`s.
    this.ids = new Overlay((node) => (base.bytes.isPool(node) ? undefined : base.ids.get(node)));
    this.stringIds = new Overlay((text) => base.stringIds.get(text));
  }

  /** @param {Capture} base the closure's. Afterwards this capture describes it as well as the chunk. */
  #takeFindingsOf(base) {
    this.closures = new Map([...base.closures, ...this.closures]);
    this.gaps = new Map([...base.gaps, ...this.gaps]);
    this.cells = [...base.cells, ...this.cells];
    this.builtInRoots = new Set([...base.builtInRoots, ...this.builtInRoots]);
    this.mayWrite ||= base.mayWrite;
    this.hasHiddenView ||= base.hasHiddenView;
  }

  /**
   * @param {Buffer} bytes
   * @returns {Promise<Reply>}
   * @throws {Obstacle} if the worker gave the chunk up
   */
  async readReply(bytes) {
    const { header, message } = keepingLastMatch(() => this.#openReply(bytes));
    const { outcome, timing } = header;
    try {
      const reply = { outcome, message, keepsArrays: false, inputs: [] };
      const steps = stepsKeepingLastMatch(decodeReply(this, reply, true, CheckedDecoder));
      const { decoder } = await finishAsync(steps);
      const [error, values] = decoder.decode();
      expect(Array.isArray(values), "its results");
      expect(this.isFolded ? values.length <= 1 : values.length === timing.count, "its count");
      return { header, values, failure: outcome === Outcome.THREW ? { error } : undefined };
    } catch (error) {
      if (error instanceof Obstacle || Object(error).code === "ERR_LATERAL_FORMAT") throw error;
      throw clusterError("FORMAT", `A message is malformed: ${error}`);
    }
  }

  /** @param {Buffer} bytes */
  #openReply(bytes) {
    const { header, message } = unpack(bytes, this.nodes.length);
    validate("reply", header);
    expect(header.timing.count > 0 && header.timing.count <= this.count, "its count");
    if (header.outcome === Outcome.GAVE_UP) {
      // Such a reply holds only the reason, and refers to none of the chunk's nodes.
      message.bounds = message.bounds.subarray(3 * this.nodes.length);
      validateGraph(message);
    } else {
      const keyCounts = this.shapes.map((it) => it.keys.length);
      validateGraph(message, { nodes: this.nodes.length, strings: this.strings.length, keyCounts });
    }
    return { header, message };
  }
}

module.exports = { Chunk };
