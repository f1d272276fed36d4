"use strict";
// Runs only inside Lateral. It serves a request, a slice at a time.

const { endCall } = require("./divergence");
const { Outcome } = require("./format");
const { agreeTo, builtIns, engine, noted, repairBuiltIns } = require("./restrictions");
const { Session } = require("./session");

/** @typedef {import("./format").Shape} Shape */

/** @type {import("./format").Realm} */
const realm = {
  newLayouts() {
    /** @type {Map<number, Shape>} */
    const shapes = new Map();
    /** @type {Shape | undefined} */
    let last;
    let lastLayout = -1;
    /** @type {unknown[]} */
    const values = [];
    return {
      find(node) {
        const layout = engine.layoutOf(node);
        if (layout !== lastLayout || last === undefined) last = shapes.get((lastLayout = layout));
        return last !== undefined && last.prototype === Object.getPrototypeOf(node)
          ? last
          : undefined;
      },
      remember(node, shape) {
        if (engine.layoutOf(node) >= 0) shapes.set(engine.layoutOf(node), shape);
        last = undefined;
      },
      valuesOf(node, { keys }) {
        for (let i = 0; i !== keys.length; i++) values[i] = node[keys[i]];
        return values;
      },
    };
  },
  builtIns: () => builtIns,
  newArray: (length) => new Array(length),
  keysBesideElements(array) {
    const keys = engine.keysBesideElements(array);
    if (Array.isArray(array)) keys.shift();
    return keys;
  },
  mayHaveOddElements: engine.isSparse,
  textReader(bytes, isNarrow) {
    const text = engine.decodeText(bytes, isNarrow ? "latin1" : "utf16le");
    return (start, end) => engine.copyOfPart(text, start, end);
  },
  packText: (strings) => new Uint8Array(engine.encodeText(strings.join(""), "utf16le")),
  readPrivates: () => [],
  writePrivates() {},
};

/** @param {any[]} request the five parts of a message, and its buffers */
const messageOf = (request) => ({
  tape: new Float64Array(request[0]),
  bounds: new Uint32Array(request[1]),
  shapes: new Int32Array(request[2]),
  text: new Uint8Array(request[3]),
  stringEnds: new Uint32Array(request[4]),
  buffers: request[5],
});

/**
 * @param {any[]} request
 * @param {any[]} scripts the offsets of local time, the terms of the call, and its factories
 */
function open(request, [zone, terms, ...factories]) {
  const session = new Session(messageOf(request), realm, factories);
  return { session, zone, terms, hasUsedKey: false };
}

/**
 * Puts the parts of a reply in place of the request's, last first.
 * @type {(request: any[], reply: import("./format").Message, hasUsedKey: boolean) => void}
 */
function leaveReply(request, { tape, bounds, shapes, text, stringEnds, buffers }, hasUsedKey) {
  request.length = 0;
  for (let i = buffers.length; i !== 0; i--) request.push(buffers[i - 1]);
  request.push(stringEnds, text, shapes, bounds, tape, Uint32Array.of(buffers.length, +hasUsedKey));
}

/**
 * The request keeps the session between slices, and then holds the parts of the reply.
 * @param {any[]} request
 * @param {number[]} numbers the end of the slice, whether the call may write, and whether V8 races it
 * @param {any[]} scripts
 * @returns {number} the outcome
 */
function serve(request, numbers, ...scripts) {
  // A call that was stopped never came to its end.
  endCall();
  repairBuiltIns();
  const opened = (request[6] ??= open(request, scripts));
  const { session } = opened;
  agreeTo(opened.zone, opened.terms);
  noted.hasUsedKey = opened.hasUsedKey;
  session.run(numbers[0]);
  opened.hasUsedKey = noted.hasUsedKey;
  if (repairBuiltIns()) session.giveUp(["the call changes a built-in"]);
  if (session.outcome === Outcome.PAUSED) return session.outcome;
  const reply = session.replySome(Infinity, numbers[1] !== 0, numbers[2] !== 0);
  leaveReply(request, reply, opened.hasUsedKey);
  return session.outcome;
}

module.exports = { leaveReply, messageOf, realm, serve };
