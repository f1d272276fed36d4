"use strict";
// A list of objects as it was at the call. What its items share goes once, with the closure, and an
// item that the program changes before its chunk is sent is noticed.

const { Capture } = require("../capture/capture");
const { routeTo } = require("../capture/reasons");
const { isWeak, weakAccess } = require("../graph/weak");
const { Originals } = require("../originals");
const { Request } = require("../request");
const { clusterError } = require("./protocol");

const NO_ITEM = 0;

/** @returns {import("../capture/selection").Appetite} Workers cannot come back for more. */
const everything = () => ({
  wanted: new Set(),
  isThorough: true,
  isGreedy: true,
  allowanceMs: Infinity,
  searchMs: Infinity,
});

/**
 * For each weak collection of a capture, whether it has a key.
 * @param {Capture} capture
 */
const weakTestsOf = ({ nodes, kinds }) =>
  nodes.flatMap((node, id) => (isWeak(kinds[id]) ? [weakAccess(node, kinds[id]).has] : []));

class Survey extends Capture {
  #items;
  /** @type {number[]} For each node, the node of the item that first led to it. */
  #owners = [];
  /** @type {Set<unknown>} */
  #shared = new Set();
  #originals;

  /**
   * @param {unknown[]} call
   * @param {unknown[]} items
   */
  constructor(call, items) {
    super(everything());
    this.#items = items;
    /** @param {unknown} node */
    this.pathOf = (node) => (node === items ? "list" : undefined);
    const message = this.capture([...call, items]);
    const parts = { message, inputs: message.buffers, scripts: [], mayWrite: false, zone: "" };
    this.#originals = new Originals(this, new Request(parts).detached());
  }

  /** @param {unknown} node */
  idOf(node) {
    const id = super.idOf(node);
    const isItem = this.nodes[this.current] === this.#items;
    const owner = isItem ? id : (this.#owners[this.current] ?? NO_ITEM);
    if (id === this.#owners.length) this.#owners.push(owner);
    else if (owner !== NO_ITEM && (isItem || owner !== this.#owners[id])) this.#shared.add(node);
    return id;
  }

  /** Those of the items' nodes that must be the same for all chunks, or are slow to capture. */
  sharedNodes() {
    const prototypes = new Set(this.shapes.map((it) => it.prototype));
    const weakTests = weakTestsOf(this);
    /** @param {any} node */
    const isShared = (node) =>
      this.#shared.has(node) ||
      typeof node === "function" ||
      prototypes.has(node) ||
      weakTests.some((has) => has(node));
    return this.nodes.filter(
      (node, id) => this.#owners[id] !== NO_ITEM && isShared(node) && !this.bytes.isPool(node),
    );
  }

  /** @param {unknown} node */
  pathTo(node) {
    return routeTo(this, Number(this.ids.get(node))).paths.at(-1);
  }

  /** @param {unknown[]} nodes those of a chunk */
  requireUnchanged(nodes) {
    for (const node of nodes) {
      const id = this.ids.get(node);
      if (id === undefined || !this.#originals.hasChanged(id)) continue;
      const what = `The program changed \`${this.pathTo(node)}\` before it was sent to a worker`;
      throw clusterError("CONFLICT", `${what}. Await the call first`);
    }
  }
}

module.exports = { Survey, everything, weakTestsOf };
