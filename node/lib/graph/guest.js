"use strict";
// Runs only inside Lateral. It decodes a call, makes it, and encodes what came of it.

const { CallDecoder } = require("./call-decoder");
const { Encoder } = require("./encoder");
const { BUILT_IN_PATHS, Kind, Obstacle, Outcome, tagOf } = require("./format");
const { beginCall, endCall } = require("./restrictions");

const engine = Reflect.get(require("node:util"), Symbol.for("lateral.embedding"));

/** @param {unknown} array */
function keysBesideElements(array) {
  const keys = engine.keysBesideElements(array);
  if (Array.isArray(array)) keys.shift();
  return keys;
}

class ReplyEncoder extends Encoder {
  hasThrown = false;
  rootId = 0;

  /** @param {any} node */
  idOf(node) {
    const id = super.idOf(node);
    if (this.kinds[id] === Kind.RESIDENT && this.current !== this.rootId) {
      throw new Obstacle("a device array inside another value");
    }
    return id;
  }

  /** @param {unknown[]} array */
  mayHaveOddElements(array) {
    return engine.isSparse(array);
  }

  /** @param {any} node */
  writeBirth(node) {
    if (!BUILT_IN_PATHS.has(node)) {
      if (typeof node === "function") throw new Obstacle("a new function, which cannot be copied");
      if (this.hasThrown && tagOf(node) === "Error") return this.bear(Kind.ERROR);
    }
    super.writeBirth(node);
  }
}

/**
 * @param {number} outcome
 * @param {import("./format").Message} message
 * @returns {unknown[]} the parts of a reply, last first
 */
function reply(outcome, { tape, bounds, units, stringEnds, buffers }) {
  const header = new Uint32Array([outcome, buffers.length]);
  return [header, tape, bounds, units, stringEnds].concat(buffers).reverse();
}

/** @param {string} reason */
const giveUp = (reason) => reply(Outcome.GAVE_UP, new Encoder(keysBesideElements).encode([reason]));

/**
 * @param {any[]} request the four parts of a message, its buffers, its functions' factories, the
 * offsets of local time, and the terms of the call
 * @param {boolean} restates whether the reply must have the state of all that was sent
 */
function serve(request, restates) {
  // A call that was stopped never came to its end.
  endCall();
  const message = {
    tape: new Float64Array(request[0]),
    bounds: new Uint32Array(request[1]),
    units: new Uint16Array(request[2]),
    stringEnds: new Uint32Array(request[3]),
    buffers: request[4],
  };
  const decoder = new CallDecoder(message, keysBesideElements);
  decoder.factories = request[5];
  const call = decoder.decodeCall();

  const encoder = new ReplyEncoder(keysBesideElements);
  let value;
  beginCall(request[6], request[7]);
  try {
    value = Reflect.apply(call[0], call[1], call.slice(2));
  } catch (error) {
    [value, restates, encoder.hasThrown] = [error, false, true];
  }
  const divergence = endCall();
  if (divergence !== undefined) return giveUp(divergence);

  const { nodes, kinds, strings } = decoder;
  encoder.continueFrom({ nodes, kinds, strings: restates ? strings : [] });
  encoder.rootId = nodes.length;
  try {
    const outcome = encoder.hasThrown ? Outcome.THREW : Outcome.RETURNED;
    const isRestated = (/** @type {number} */ id) => restates && id !== 0;
    return reply(outcome, encoder.encode([value], isRestated));
  } catch (error) {
    const what = error instanceof Obstacle ? error.message : `an unreadable value (${error})`;
    return giveUp(`the call leaves ${what}`);
  }
}

module.exports = {
  list: (/** @type {unknown[]} */ ...items) => items,
  append: (/** @type {unknown[]} */ list, /** @type {unknown[]} */ ...items) => list.push(...items),
  copy: (/** @type {ArrayBuffer} */ buffer) => buffer.slice(0),
  next: (/** @type {unknown[]} */ parts) => parts.pop(),
  serveReader: (/** @type {any[]} */ request) => serve(request, false),
  serveWriter: (/** @type {any[]} */ request) => serve(request, true),
};
