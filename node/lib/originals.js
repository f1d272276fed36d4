"use strict";
// A call's inputs as they were captured, while the program or V8 may be changing them.

const { realm } = require("./capture/realm");
const { Decoder } = require("./graph/decoder");
const { Encoder } = require("./graph/encoder");
const { Kind, hasState } = require("./graph/format");

/** Writes the states that have changed, and looks into no new nodes. */
class Restater extends Encoder {
  /** @type {(id: number) => boolean} */
  isWanted = () => true;

  writeNode() {}

  /** @param {number} id */
  restate(id) {
    try {
      if (this.isWanted(id)) super.restate(id);
    } catch {
      // It has become something that cannot be copied.
      this.bounds[3 * id + 2] = this.bounds[3 * id + 1] + 1;
    }
  }
}

class Originals {
  /** @type {Decoder | undefined} */
  #decoder;
  /** @type {Restater | undefined} */
  #restater;

  /**
   * @param {import("./capture/capture").Capture} capture
   * @param {import("./request").Request} request a detached one
   */
  constructor(capture, request) {
    this.capture = capture;
    this.request = request;
    this.bufferIndexes = new Map(capture.buffers.map((buffer, i) => [buffer, i]));
  }

  /** @param {unknown} buffer */
  #bytesOf(buffer) {
    return /** @type {ArrayBuffer} */ (this.request.inputs[Number(this.bufferIndexes.get(buffer))]);
  }

  #newRestater() {
    const encoder = new Restater(realm);
    encoder.follow(this.capture, { ...this.request.message, buffers: [] });
    return encoder;
  }

  /** @param {number} id */
  #hasNewBytes(id) {
    const { nodes, kinds, bytes } = this.capture;
    return kinds[id] === Kind.BUFFER && bytes.hasChanged(nodes[id], this.#bytesOf(nodes[id]));
  }

  /** @param {number} id Looks at this node alone, and not at the entries of a weak collection. */
  hasChanged(id) {
    const encoder = (this.#restater ??= this.#newRestater());
    encoder.indexEarlierNodes(Infinity);
    if (encoder.kinds[id] >= Kind.OBJECT) encoder.restate((encoder.current = id));
    return hasState(encoder, id) || this.#hasNewBytes(id);
  }

  /**
   * The nodes that are not as they were captured.
   * @param {(id: number) => boolean} [isWanted]
   */
  changedIds(isWanted = () => true) {
    const encoder = Object.assign(this.#newRestater(), { isWanted });
    encoder.writeSome(Infinity);
    encoder.writeWeakStates();
    const ids = [];
    for (let id = 1; id < this.capture.nodes.length; id++) {
      if ((isWanted(id) && this.#hasNewBytes(id)) || hasState(encoder, id)) ids.push(id);
    }
    return ids;
  }

  /** @param {number} id */
  restore(id) {
    const { nodes, kinds, buffers, bytes } = this.capture;
    this.#decoder ??= new Decoder({ ...this.request.message, buffers }, realm, this.capture);
    this.#decoder.fill(id);
    if (kinds[id] !== Kind.BUFFER) return;
    const first = this.#bytesOf(nodes[id]);
    bytes.write(nodes[id], first, first);
  }
}

module.exports = { Originals };
