"use strict";
// How a graph of values crosses between V8 and Lateral. The files of this folder run in both, so
// they use nothing of node. Their loops test with `!==`, which Lateral never splits: copying is
// not worth a launch, and must not show in the report.

/**
 * A graph is a list of nodes, which are the values that have an identity. Each has two runs of
 * numbers on the tape: its *birth* says how to make it, and its *state* what to put in it. A reply
 * goes on from its request: it numbers nodes, strings and shapes after those, and has an empty
 * state for each node that is unchanged.
 *
 * @typedef {object} Message
 * @property {Float64Array} tape
 * @property {Uint32Array} bounds for each node, where its birth starts, its state starts, and that ends
 * @property {Int32Array} shapes for each, a prototype's node or -1, a count, and that many strings
 * @property {Uint8Array} text all the strings, end to end. It has one byte for each unit if they are
 *   all ASCII, and may always have two
 * @property {Uint32Array} stringEnds
 * @property {any[]} buffers
 */

/**
 * The prototype and the keys that objects share, if all their properties are ordinary. The state
 * of such an object is only its values.
 * @typedef {{ id: number, prototype: object | null, prototypeId: number, keys: string[] }} Shape
 */

/**
 * Finds an object's shape without looking at each property, once it has seen one like it.
 * @typedef {object} Layouts
 * @property {(node: any) => Shape | undefined} find
 * @property {(node: any, shape: Shape) => void} remember
 * @property {(node: any, shape: Shape) => unknown[] | undefined} valuesOf of an object that is no
 *   array, in a list that the next call may write over
 */

/**
 * What each engine has its own quick way to do.
 * @typedef {object} Realm
 * @property {() => Layouts} newLayouts
 * @property {() => Iterable<unknown>} builtIns its objects and functions
 * @property {(length: number) => unknown[]} newArray
 * @property {(array: any) => PropertyKey[]} keysBesideElements
 * @property {(array: unknown[]) => boolean} mayHaveOddElements whether one might be an accessor, or
 *   have other attributes than the array gives it
 * @property {(text: Uint8Array, isNarrow: boolean) => (start: number, end: number) => string} textReader
 * @property {(strings: string[], units: number) => Uint8Array} packText
 * @property {(node: any) => unknown[]} readPrivates the values of its private fields
 * @property {(node: any, values: unknown[]) => void} writePrivates
 */

/** The kinds below `OBJECT` have no state, and those from `INSTANCE` on may have private fields. */
const Kind = Object.freeze({
  BUILT_IN: 0,
  SYMBOL: 1,
  RESIDENT: 2,
  /** For a value that cannot be copied. Any use of it gives the call up. */
  STAND_IN: 3,
  PRIVATE_NAME: 4,
  OBJECT: 5,
  ARRAY: 6,
  BUFFER: 7,
  VIEW: 8,
  MAP: 9,
  SET: 10,
  DATE: 11,
  REGEXP: 12,
  ERROR: 13,
  WEAK_MAP: 14,
  WEAK_SET: 15,
  CLASS_PROTOTYPE: 16,
  INSTANCE: 17,
  FUNCTION: 18,
  /** A function with its properties and without its code. Calling it gives the call up. */
  SHELL: 19,
  METHOD: 20,
});

/**
 * A value takes one number on the tape. Those from `TAGGED` on count, in its last places, a payload
 * and a tag. A number that is itself so large follows `Tag.NUMBER`.
 */
const TAGGED = 2 ** 1000;
const TAG_UNIT = 2 ** (1000 - 52);
const Tag = Object.freeze({ NUMBER: 0, STRING: 1, BIGINT: 2, CONSTANT: 3, NODE: 4, HOLE: 5 });
const CONSTANTS = [undefined, null, false, true];

const Attribute = Object.freeze({ WRITABLE: 1, ENUMERABLE: 2, CONFIGURABLE: 4, ACCESSOR: 8 });
const ORDINARY = Attribute.WRITABLE | Attribute.ENUMERABLE | Attribute.CONFIGURABLE;
const NO_SHAPE = -1;
const Integrity = Object.freeze({ OPEN: 0, CLOSED: 1, SEALED: 2, FROZEN: 3 });

/** A loop has `PAUSED` at the end of each slice but its last. */
const Outcome = Object.freeze({ RETURNED: 0, THREW: 1, GAVE_UP: 2, PAUSED: 3 });

/** What a cluster's worker asks of `chunk-guest.js`, in this order. */
const ChunkStep = Object.freeze({ OPEN_CLOSURE: 0, OPEN: 1, RUN: 2, REPLY: 3 });

/** Why a call cannot run in Lateral. */
class Obstacle extends Error {}

const GLOBALS = `Object Array Math Number String Boolean Symbol BigInt JSON Reflect Map Set WeakMap
  WeakSet Date RegExp ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array
  Uint16Array Int32Array Uint32Array Float32Array Float64Array BigInt64Array BigUint64Array Error
  TypeError RangeError SyntaxError ReferenceError URIError parseInt parseFloat isNaN isFinite NaN
  Infinity encodeURI decodeURI encodeURIComponent decodeURIComponent escape unescape EvalError
  AggregateError Iterator WeakRef Float16Array`
  .split(/\s+/)
  .filter((name) => Object.hasOwn(globalThis, name));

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

/**
 * The path from `ROOTS` of each root, its prototype, and the well-known symbols.
 * @type {Map<unknown, string>}
 */
const BUILT_IN_PATHS = new Map();

/** @type {(name: string, root: any) => void} */
function addRoot(name, root) {
  ROOTS[name] = root;
  BUILT_IN_PATHS.set(root, name);
  const { prototype } = root;
  if (prototype && !BUILT_IN_PATHS.has(prototype))
    BUILT_IN_PATHS.set(prototype, `${name}.prototype`);
}

for (const name in ROOTS) addRoot(name, ROOTS[name]);
for (let i = 0; i !== GLOBALS.length; i++) addRoot(GLOBALS[i], Reflect.get(globalThis, GLOBALS[i]));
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

/** @param {string} path in which `@@iterator` is a well-known symbol */
function builtInAt(path) {
  const keys = path.split(".");
  let value = ROOTS;
  for (let i = 0; i !== keys.length; i++) {
    value = value[keys[i].startsWith("@@") ? ROOTS.Symbol[keys[i].slice(2)] : keys[i]];
  }
  if (value === undefined) throw new Error(`there is no ${path}`);
  return value;
}

/** @type {(message: Pick<Message, "bounds">, id: number) => boolean} */
const hasState = ({ bounds }, id) => bounds[3 * id + 1] !== bounds[3 * id + 2];

/**
 * An argument that any parameter takes without running its default, so that a function can be
 * entered with no effect.
 * @param {string[]} keys those that its parameters pick out
 */
function inertArguments(keys) {
  /** @type {any} */
  const inert = new Array(64);
  inert.fill(inert);
  for (let i = 0; i !== keys.length; i++) if (keys[i] !== "length") inert[keys[i]] = inert;
  return inert;
}

module.exports = {
  Attribute,
  BUILT_IN_PATHS,
  CONSTANTS,
  ChunkStep,
  GLOBALS,
  Integrity,
  Kind,
  NO_SHAPE,
  ORDINARY,
  Obstacle,
  Outcome,
  ROOTS,
  TAGGED,
  TAG_UNIT,
  Tag,
  addRoot,
  builtInAt,
  describe,
  hasState,
  inertArguments,
  keysOf,
  ownKeys,
  tagOf,
  unnamedPrototypes,
};
