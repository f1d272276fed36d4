"use strict";
// How a graph of values crosses between V8 and Lateral. The files of this folder run in both, so
// they use nothing of node. Their loops test with `!==`, which Lateral never splits: copying is
// not worth a launch, and must not show in the report.

/**
 * A graph is a list of nodes, which are the values that have an identity. Each has two runs of
 * numbers on the tape: its *birth* says how to make it, and its *state* what to put in it.
 *
 * @typedef {object} Message
 * @property {Float64Array} tape
 * @property {Uint32Array} bounds where each birth and each state starts, and then the tape's end
 * @property {Uint16Array} units all the strings, end to end
 * @property {Uint32Array} stringEnds
 * @property {any[]} buffers
 */

/** The kinds below `OBJECT` have no state. */
const Kind = Object.freeze({
  BUILT_IN: 0,
  SYMBOL: 1,
  RESIDENT: 2,
  OBJECT: 3,
  ARRAY: 4,
  BUFFER: 5,
  VIEW: 6,
  MAP: 7,
  SET: 8,
  DATE: 9,
  REGEXP: 10,
  ERROR: 11,
  FUNCTION: 12,
  METHOD: 13,
  CLASS_PROTOTYPE: 14,
});

/** A value is a tag and one more number. */
const Tag = Object.freeze({ NUMBER: 0, STRING: 1, BIGINT: 2, CONSTANT: 3, NODE: 4, HOLE: 5 });
const CONSTANTS = [undefined, null, false, true];

const Attribute = Object.freeze({ WRITABLE: 1, ENUMERABLE: 2, CONFIGURABLE: 4, ACCESSOR: 8 });
const Integrity = Object.freeze({ OPEN: 0, CLOSED: 1, SEALED: 2, FROZEN: 3 });

const Outcome = Object.freeze({ RETURNED: 0, THREW: 1, GAVE_UP: 2 });

/** Why a call cannot run in Lateral. */
class Obstacle extends Error {}

const GLOBALS = `Object Array Math Number String Boolean Symbol BigInt JSON Reflect Map Set WeakMap
  WeakSet Date RegExp ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array
  Uint16Array Int32Array Uint32Array Float32Array Float64Array BigInt64Array BigUint64Array Error
  TypeError RangeError SyntaxError ReferenceError URIError parseInt parseFloat isNaN isFinite NaN
  Infinity encodeURI decodeURI encodeURIComponent decodeURIComponent`.split(/\s+/);

/** The built-in prototypes that no global leads to. It runs in other contexts too. */
function unnamedPrototypes() {
  const { getPrototypeOf } = Object;
  return {
    "%IteratorPrototype%": getPrototypeOf(getPrototypeOf([].keys())),
    "%ArrayIteratorPrototype%": getPrototypeOf([].keys()),
    "%MapIteratorPrototype%": getPrototypeOf(new Map().keys()),
    "%SetIteratorPrototype%": getPrototypeOf(new Set().keys()),
    "%StringIteratorPrototype%": getPrototypeOf(""[Symbol.iterator]()),
    "%RegExpStringIteratorPrototype%": getPrototypeOf("".matchAll(/^/g)),
    "%GeneratorPrototype%": getPrototypeOf(function* () {}).prototype,
  };
}

/** The properties of `RegExp` that describe the last match. */
const LAST_MATCH_KEYS = `input lastMatch lastParen leftContext rightContext $_ $& $+ $\` $'
  $1 $2 $3 $4 $5 $6 $7 $8 $9`.split(/\s+/);

// In Lateral, a call may get others in place of these.
const { getOwnPropertyDescriptor: describe } = Object;
const { ownKeys } = Reflect;

/**
 * The built-ins that both engines have, by name. A script may use those in `GLOBALS`.
 * @type {Record<string, any>}
 */
const ROOTS = {
  Function,
  GeneratorFunction: Object.getPrototypeOf(function* () {}).constructor,
  TypedArray: Object.getPrototypeOf(Int8Array),
  ...unnamedPrototypes(),
};
for (let i = 0; i !== GLOBALS.length; i++) ROOTS[GLOBALS[i]] = Reflect.get(globalThis, GLOBALS[i]);

/**
 * The path from `ROOTS` of each root, its prototype, and the well-known symbols.
 * @type {Map<unknown, string>}
 */
const BUILT_IN_PATHS = new Map();
for (const name in ROOTS) {
  BUILT_IN_PATHS.set(ROOTS[name], name);
  if (ROOTS[name].prototype) BUILT_IN_PATHS.set(ROOTS[name].prototype, `${name}.prototype`);
}
for (const name in Object.getOwnPropertyDescriptors(Symbol)) {
  const value = ROOTS.Symbol[name];
  if (typeof value === "symbol") BUILT_IN_PATHS.set(value, `Symbol.${name}`);
}

/** @param {object} value */
const tagOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/**
 * The own keys that a node's state lists. Those of a function that its engine makes are left out.
 * @param {any} node
 * @param {number} kind
 * @param {(array: any) => PropertyKey[]} keysBesideElements
 * @returns {PropertyKey[]}
 */
function keysOf(node, kind, keysBesideElements) {
  if (kind === Kind.ARRAY || kind === Kind.VIEW) return keysBesideElements(node);
  const keys = ownKeys(node);
  if (kind === Kind.ERROR) return without(keys, "stack");
  if (typeof node !== "function") return keys;
  if (tagOf(node) === "GeneratorFunction") return without(keys, "prototype");
  const isSloppy = describe(node, "caller")?.configurable === false;
  return isSloppy ? without(without(keys, "caller"), "arguments") : keys;
}

/**
 * @param {PropertyKey[]} keys
 * @param {PropertyKey} key
 */
function without(keys, key) {
  const at = keys.indexOf(key);
  if (at >= 0) keys.splice(at, 1);
  return keys;
}

/** @param {string} path */
function builtInAt(path) {
  const keys = path.split(".");
  let value = ROOTS;
  for (let i = 0; i !== keys.length; i++) value = value[keys[i]];
  if (value === undefined) throw new Error(`there is no ${path}`);
  return value;
}

/** @type {(a: Pick<Message, "tape" | "bounds">, b: Message, id: number) => boolean} */
function haveSameState(a, b, id) {
  const [first, second] = [a.bounds[2 * id + 1], b.bounds[2 * id + 1]];
  const length = a.bounds[2 * id + 2] - first;
  if (length !== b.bounds[2 * id + 2] - second) return false;
  for (let i = 0; i !== length; i++) {
    if (!Object.is(a.tape[first + i], b.tape[second + i])) return false;
  }
  return true;
}

module.exports = {
  Attribute,
  BUILT_IN_PATHS,
  CONSTANTS,
  GLOBALS,
  Integrity,
  Kind,
  LAST_MATCH_KEYS,
  Obstacle,
  Outcome,
  ROOTS,
  Tag,
  builtInAt,
  describe,
  haveSameState,
  keysOf,
  ownKeys,
  tagOf,
  unnamedPrototypes,
};
