"use strict";
// Runs only inside Lateral. It decodes a call, makes it, and encodes what came of it.

const { Decoder } = require("./decoder");
const { Encoder } = require("./encoder");
const { BUILT_IN_PATHS, Kind, Obstacle, Outcome, ROOTS, tagOf } = require("./format");

const listKeys = Reflect.get(require("node:util"), Symbol.for("lateral.keysBesideElements"));

/** @param {unknown} array */
function keysBesideElements(array) {
  const keys = listKeys(array);
  if (Array.isArray(array)) keys.shift();
  return keys;
}

/**
 * What the call has done that might come out differently in V8. It outlives any `catch`.
 * @type {string | undefined}
 */
let divergence;

/** @param {string} what */
function diverge(what) {
  divergence ??= what;
  throw new Obstacle(what);
}

/**
 * @param {object} owner
 * @param {string} key
 * @param {string} what
 */
function forbid(owner, key, what = `\`${key}\`, whose result may not be node's`) {
  const value = () => diverge(`the call uses ${what}`);
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
}

forbid(String.prototype, "localeCompare");
forbid(String.prototype, "toLocaleLowerCase");
forbid(String.prototype, "toLocaleUpperCase");
forbid(Number.prototype, "toLocaleString");
forbid(BigInt.prototype, "toLocaleString");
forbid(Date.prototype, "toLocaleString");
forbid(Date.prototype, "toLocaleDateString");
forbid(Date.prototype, "toLocaleTimeString");
forbid(Date.prototype, "toString", "the name of the time zone");
forbid(Date.prototype, "toTimeString", "the name of the time zone");
forbid(Function.prototype, "toString", "the text of a function");

forbid(Error, "prepareStackTrace", "an error's stack");
const NO_CONSTRUCTOR = { get: () => diverge("the call uses `Function`") };
Object.defineProperty(Function.prototype, "constructor", NO_CONSTRUCTOR);
Object.defineProperty(ROOTS.GeneratorFunction.prototype, "constructor", NO_CONSTRUCTOR);

// `capture/portable.js` puts calls of these into the functions that it moves.
Object.assign(globalThis, {
  $$diverge: diverge,
  /** @param {unknown} value */
  $$receiver(value) {
    if (Object(value) !== value) diverge("the call has a `this` that depends on strict mode");
    return value;
  },
  /** @param {any} error */
  $$caught(error) {
    const prototype = error instanceof Error && Object.getPrototypeOf(error);
    if (prototype !== Error.prototype && BUILT_IN_PATHS.has(prototype)) {
      divergence ??= `the call catches a ${error.name}, which node might not throw as it is`;
    }
    return error;
  },
});

class CallDecoder extends Decoder {
  /** @type {Function[]} */
  factories = [];
  /** @type {(() => void)[]} */
  binders = [];

  /** @type {Decoder["make"]} */
  make(kind, parts) {
    if (kind === Kind.RESIDENT) return new ROOTS[parts[0]](this.buffers[parts[1]]);
    if (kind === Kind.CLASS_PROTOTYPE) return parts[0].prototype;
    if (kind === Kind.METHOD) {
      const holder = parts[1] ? parts[0] : parts[0].prototype;
      return Reflect.get(Object(Object.getOwnPropertyDescriptor(holder, parts[2])), parts[3]);
    }
    if (kind !== Kind.FUNCTION) return super.make(kind, parts);
    const made = this.factories[parts[0]](parts[1]);
    this.binders.push(() => made[1](parts[2]));
    return made[0];
  }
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
 * @param {any[]} request the four parts of a message, its buffers, and its functions' factories
 * @param {boolean} restates whether the reply must have the state of all that was sent
 */
function serve(request, restates) {
  const message = {
    tape: new Float64Array(request[0]),
    bounds: new Uint32Array(request[1]),
    units: new Uint16Array(request[2]),
    stringEnds: new Uint32Array(request[3]),
    buffers: request[4],
  };
  const decoder = new CallDecoder(message, keysBesideElements);
  decoder.factories = request[5];
  const call = decoder.decode();
  for (let i = 0; i !== decoder.binders.length; i++) decoder.binders[i]();

  const encoder = new ReplyEncoder(keysBesideElements);
  let value;
  divergence = undefined;
  try {
    value = Reflect.apply(call[0], call[1], call.slice(2));
  } catch (error) {
    [value, restates, encoder.hasThrown] = [error, false, true];
  }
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
