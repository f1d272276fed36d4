"use strict";
// Gives a call on copies up, when it comes to something that might come out differently in V8.

const { BUILT_IN_PATHS, Obstacle, describe, ownKeys } = require("./format");

/**
 * What a call has come to: a description and the input that it was left in, or a node with the
 * number of a trap in its text. That is `NO_TRAP` for a stand-in or a shell.
 * @typedef {[what: string, holder?: number] | [id: number, trap: number]} Divergence
 */
const NO_TRAP = -1;

/** @type {Divergence | undefined} It outlives any `catch`. */
let divergence;
let isInCall = false;

const isCalling = () => isInCall;

function beginCall() {
  [divergence, isInCall] = [undefined, true];
}

/** Gives how the call has diverged, if it has. */
function endCall() {
  isInCall = false;
  return divergence;
}

/** @param {Divergence} how */
function note(how) {
  if (isInCall) divergence ??= how;
}

/** @type {(what: string) => never} */
function diverge(what) {
  note([what]);
  throw new Obstacle(what);
}

/**
 * What the text of a function calls in place of each thing that a copy cannot do.
 * @param {number} id
 * @returns {(trap?: number, isQuiet?: boolean) => void} an async function's must not throw
 */
const trapsOf = (id) =>
  function (trap = NO_TRAP, isQuiet = false) {
    note([id, trap]);
    if (!isQuiet) throw new Obstacle("a value that cannot be copied");
  };

/** The functions of `Reflect` have the names of a proxy's traps. */
const HANDLER = Object.create(null);
for (const key of ownKeys(Reflect)) {
  /** @this {{ touch: () => void }} */
  HANDLER[key] = function () {
    // What inherits from a stand-in is copied as having no tag, and gets no key by an assignment.
    if (!isInCall && (key === "has" || key === "get")) return key === "has" || undefined;
    return this.touch();
  };
}

/**
 * @param {() => void} touch
 * @param {string} type what `typeof` gives, or "array"
 */
function newStandIn(touch, type) {
  const handler = Object.create(HANDLER);
  handler.touch = touch;
  return new Proxy(type === "function" ? function () {} : type === "array" ? [] : {}, handler);
}

const globalObject = newStandIn(() => diverge("the call uses the global object"), "object");

/** @param {unknown} error */
function noteIfUnsupported(error) {
  const found = error instanceof Error && describe(error, "message");
  if (found && String(found.value).startsWith("Lateral does not support")) note([found.value]);
}

/** `capture/factory.js` puts calls of these into the functions that it moves. */
const helpers = {
  /** @param {unknown} value Brackets would do, but might join a line to the one before. */
  pass: (value) => value,
  /** @param {unknown} value */
  receiver(value) {
    if (Object(value) !== value) diverge("the call has a `this` that depends on strict mode");
    return value;
  },
  /** @param {unknown} value */
  sloppyReceiver: (value) => (value === undefined || value === null ? globalObject : Object(value)),
  /** @param {any} error */
  caught(error) {
    noteIfUnsupported(error);
    const prototype = error instanceof Error && Object.getPrototypeOf(error);
    if (prototype !== Error.prototype && BUILT_IN_PATHS.has(prototype)) {
      note([`the call catches a ${error.name}, which node might not throw as it is`]);
    }
    return error;
  },
  /** A call that is given up runs no `catch`, which might try again for ever. */
  mayGoOn() {
    if (divergence !== undefined) throw new Obstacle("the call has been given up");
  },
  /** @type {(base: any, exponent: any) => unknown} Lateral replaces it with one that has node's bits. */
  power: (base, exponent) => base ** exponent,
};

module.exports = {
  NO_TRAP,
  beginCall,
  diverge,
  endCall,
  globalObject,
  helpers,
  isCalling,
  newStandIn,
  noteIfUnsupported,
  trapsOf,
};
