"use strict";
// One call on copies of its inputs, whole or a slice at a time, and the reply that comes of it.

const { CallDecoder } = require("./call-decoder");
const { beginCall, endCall, globalObject, noteIfUnsupported } = require("./divergence");
const { Encoder } = require("./encoder");
const {
  BUILT_IN_PATHS,
  Kind,
  Obstacle,
  Outcome,
  describe,
  hasState,
  ownKeys,
  tagOf,
} = require("./format");

class ReplyEncoder extends Encoder {
  hasThrown = false;
  /** @type {import("./call-decoder").Access[]} */
  accesses = [];

  /** @param {any} node */
  idOf(node) {
    const id = super.idOf(node);
    if (this.kinds[id] === Kind.RESIDENT && this.current !== this.known.nodes) {
      throw new Obstacle("a device array inside another value");
    }
    return id;
  }

  /** @param {any} node */
  writeBirth(node) {
    if (node === globalObject) throw new Obstacle("the global object");
    if (!BUILT_IN_PATHS.has(node) && typeof node !== "symbol") {
      if (typeof node === "function") throw new Obstacle("a new function, which cannot be copied");
      if (this.hasThrown && tagOf(node) === "Error") return this.bear(Kind.ERROR);
      // Only its constructor could give it those in V8.
      if (this.accesses.some((it) => it.has(node))) {
        throw new Obstacle("a new object with private fields");
      }
    }
    super.writeBirth(node);
  }

  /** The earlier node that leads to the one being written, unless the result does. */
  inputOfCurrent() {
    let id = this.current;
    while (id > this.known.nodes) id = this.parents[id];
    return id === this.known.nodes ? undefined : id;
  }

  /**
   * Whether V8, making the same call, may have fixed a value in the node that the reply replaces.
   * @param {number} id
   */
  isBeyondRepair(id) {
    const node = this.nodes[id];
    if (this.kinds[id] === Kind.ARRAY) return !Object.isExtensible(node);
    if (this.kinds[id] === Kind.VIEW) return false;
    return ownKeys(node).some((key) => {
      const found = /** @type {PropertyDescriptor} */ (describe(node, key));
      const isFixed = !found.configurable && !found.writable;
      return isFixed && (this.ids.get(found.value) ?? 0) >= this.known.nodes;
    });
  }
}

/** @param {unknown} value */
const isNode = (value) => Object(value) === value || typeof value === "symbol";

class Session {
  /** @type {number} */
  outcome = Outcome.PAUSED;
  /** @type {unknown[]} The result or the error, or how the call has diverged. */
  root = [];
  /** @type {ReplyEncoder | undefined} */
  encoder;

  /**
   * @param {import("./format").Message} message
   * @param {import("./format").Realm} realm
   * @param {Function[]} factories
   * @param {CallDecoder} [earlier] that of a message which this one goes on from
   */
  constructor(message, realm, factories, earlier) {
    this.decoder = new CallDecoder(message, realm, factories, earlier);
  }

  /**
   * Makes the call. The arguments of a loop start with its bounds and its state.
   * @param {number} to the end of this slice of a loop, or -1 for all of any call
   */
  run(to) {
    const call = this.decoder.decode();
    const args = call.slice(2);
    const isLast = to < 0 || to === args[1];
    if (to >= 0) args[1] = to | 0;
    beginCall();
    try {
      this.root = [Reflect.apply(call[0], call[1], args)];
      this.outcome = isLast ? Outcome.RETURNED : Outcome.PAUSED;
      if (!isLast) call.splice(2, 3, to | 0, call[3], this.root[0]);
    } catch (error) {
      [this.root, this.outcome] = [[error], Outcome.THREW];
      noteIfUnsupported(error);
    }
    const divergence = endCall();
    if (divergence !== undefined) this.giveUp(divergence);
  }

  /** @param {import("./divergence").Divergence} divergence */
  giveUp(divergence) {
    [this.root, this.outcome, this.encoder] = [divergence, Outcome.GAVE_UP, undefined];
  }

  /**
   * @param {number} count how many nodes to write at most
   * @param {boolean} mayWrite whether the reply must have the changes to all that was sent
   * @param {boolean} hasRival whether V8 is making the call too, on the originals
   * @returns {import("./format").Message | undefined} the reply, once it is whole
   */
  replySome(count, mayWrite, hasRival) {
    try {
      const encoder = (this.encoder ??= this.startReply(mayWrite));
      if (!encoder.writeSome(count)) return undefined;
      for (let id = 1; hasRival && encoder.before && id !== encoder.known.nodes; id++) {
        if (hasState(encoder, id) && encoder.isBeyondRepair(id))
          throw new Obstacle("a frozen input");
      }
      return encoder.toMessage();
    } catch (error) {
      const what = error instanceof Obstacle ? error.message : `an unreadable value (${error})`;
      this.giveUp([`the call leaves ${what}`, this.encoder?.inputOfCurrent()]);
      return this.startReply(false).encode(this.root);
    }
  }

  /** @param {boolean} mayWrite */
  startReply(mayWrite) {
    const { decoder, outcome } = this;
    const encoder = new ReplyEncoder(decoder.realm);
    if (outcome !== Outcome.GAVE_UP) {
      encoder.follow(
        decoder,
        mayWrite && outcome === Outcome.RETURNED ? decoder.message : undefined,
        isNode(this.root[0]),
      );
      encoder.accesses = [...decoder.accesses.values()];
      encoder.hasThrown = outcome === Outcome.THREW;
    }
    encoder.idOf(this.root);
    return encoder;
  }
}

module.exports = { Session, isNode };
