"use strict";
// Runs only inside Lateral, on a cluster's worker. A closure is decoded once, and each chunk's
// message goes on from it. `cluster/closure.js` writes both.

const { CallDecoder } = require("./call-decoder");
const { endCall } = require("./divergence");
const { ChunkStep, Kind, Outcome } = require("./format");
const { leaveReply, messageOf, realm } = require("./guest");
const { agreeTo, repairBuiltIns } = require("./restrictions");
const { Session, isNode } = require("./session");
const { StateWatch } = require("./state-watch");
const { isWeak } = require("./weak");

/** @typedef {{ decoder: CallDecoder, watch?: StateWatch }} Closure */

/** Where a request keeps what has been made of it, after the parts of its message. */
const OPENED = 6;
const WRITES = "its chunks would not be independent, since the call changes what it is given";

/**
 * The decoder's own nodes but its root, and the weak collections in which they could become keys.
 * @param {CallDecoder} decoder
 */
function watchOf(decoder) {
  const { kinds, known } = decoder;
  const ids = [];
  for (let id = 0; id !== kinds.length; id++) {
    if (id > known ? kinds[id] >= Kind.OBJECT : isWeak(kinds[id])) ids.push(id);
  }
  return new StateWatch(decoder, ids);
}

class ChunkSession extends Session {
  /** @type {unknown[]} One for each item up to the first that throws, or else their fold. */
  values = [];
  /** @type {StateWatch[]} */
  watches = [];

  /**
   * @param {import("./format").Message} message
   * @param {Function[]} factories
   * @param {Closure} closure
   * @param {boolean} mayWrite
   */
  constructor(message, factories, closure, mayWrite) {
    super(message, realm, factories, closure.decoder);
    this.closure = closure;
    this.decoder.decode();
    if (mayWrite)
      this.watches = [(closure.watch ??= watchOf(closure.decoder)), watchOf(this.decoder)];
  }

  /** @param {unknown[]} call the function, `this` and the arguments */
  make(call) {
    const root = this.decoder.decode();
    root.splice(0, root.length, ...call);
    this.run(-1);
  }

  /** @param {number} count how many of its items to take, from the first */
  runItems(count) {
    const [map, , callback, reducer, fold, plan] = this.closure.decoder.decode();
    const [from, items, offset] = this.decoder.decode();
    const { list, reducerList, start, step, isTest } = plan;
    const values = (this.values = new Array(count));
    this.make([map, undefined, callback, list, from, values, items, offset, start, step, isTest]);
    if (reducer === undefined || this.outcome === Outcome.GAVE_UP) return;
    const { outcome, root } = this;
    this.values = [];
    this.make([fold, undefined, reducer, reducerList, from, values]);
    // The reducer has had only the values from before the callback's error, so its own comes first.
    if (this.outcome !== Outcome.RETURNED) return;
    this.values = /** @type {unknown[]} */ (this.root[0]);
    [this.outcome, this.root] = [outcome, root];
  }

  /** @param {number} buffer one that has changed, counting the closure's first, or -1 */
  refuseWrites(buffer) {
    const { message, nodes } = this.decoder;
    const changed = this.closure.decoder.message.buffers.concat(message.buffers)[buffer];
    let id = changed && nodes.indexOf(changed);
    for (let i = 0; i !== this.watches.length; i++) id ??= this.watches[i].findChanged();
    if (id !== undefined) this.giveUp([WRITES, id]);
  }

  /** @param {boolean} mayWrite */
  startReply(mayWrite) {
    if (this.outcome === Outcome.GAVE_UP) return super.startReply(mayWrite);
    const { values } = this;
    this.root = [this.outcome === Outcome.THREW ? this.root[0] : undefined, values];
    const encoder = super.startReply(mayWrite);
    // Only then must it look up the closure's nodes, which may be millions.
    for (let i = 0; i !== values.length && encoder.indexed !== 0; i++) {
      if (isNode(values[i])) encoder.indexed = 0;
    }
    return encoder;
  }
}

/**
 * @param {any[][]} requests the closure's, and then the chunk's, which gets the reply
 * @param {number[]} numbers the step, and its argument
 * @param {any[]} scripts for the steps that open a request, as in `guest.js`
 * @returns {number} the outcome so far
 */
function serve([closure, chunk], [step, argument], ...scripts) {
  endCall();
  const factories = scripts.slice(2);
  if (step === ChunkStep.OPEN_CLOSURE) {
    closure[OPENED] = { decoder: new CallDecoder(messageOf(closure), realm, factories) };
    closure[OPENED].decoder.decode();
    return Outcome.PAUSED;
  }
  if (step === ChunkStep.OPEN) {
    agreeTo(scripts[0], scripts[1]);
    chunk[OPENED] = new ChunkSession(messageOf(chunk), factories, closure[OPENED], argument !== 0);
    return Outcome.PAUSED;
  }
  const session = chunk[OPENED];
  if (step === ChunkStep.RUN) {
    session.runItems(argument | 0);
    if (repairBuiltIns()) session.giveUp(["the call changes a built-in"]);
    return session.outcome;
  }
  if (session.outcome !== Outcome.GAVE_UP) session.refuseWrites(argument);
  leaveReply(chunk, session.replySome(Infinity, false, false), false);
  return session.outcome;
}

module.exports = { serve };
