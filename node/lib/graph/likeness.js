"use strict";
// Runs only inside Lateral. It makes the built-ins like those of the node at hand.

const { diverge, helpers } = require("./divergence");
const { BUILT_IN_PATHS, ROOTS, addRoot, builtInAt, ownKeys } = require("./format");
const { forbid, guard, limitReflection } = require("./restrictions");
const { digestOf } = require("./rounding");

/**
 * A built-in object of node's. Its `symbols` are paths. Its `foreign` keys are only V8's, whatever
 * Lateral has there.
 * @typedef {{ path: string, keys: string[], symbols: string[], foreign: string[] }} Owner
 */

/** @type {(owner: object, key: PropertyKey, name: string) => void} */
function trap(owner, key, name) {
  const get = () => diverge(`the call uses \`${name}\`, which only node has`);
  Reflect.defineProperty(owner, key, { get, set: get, configurable: true });
}

/**
 * Using a key that only V8 has gives the call up.
 * @param {Owner} wanted
 */
function addKeys({ path, keys, symbols, foreign }) {
  const root = path.split(".")[0];
  if (!(root in ROOTS)) return trap(globalThis, root, root);
  const owner = builtInAt(path);
  for (const key of keys) if (!Object.hasOwn(owner, key)) trap(owner, key, `${path}.${key}`);
  for (const key of foreign) trap(owner, key, `${path}.${key}`);
  for (const name of symbols) {
    const symbol = Object.getOwnPropertyDescriptor(Symbol, name.slice("Symbol.".length))?.value;
    if (symbol && !Object.hasOwn(owner, symbol)) trap(owner, symbol, `${path}[${name}]`);
  }
}

/**
 * A key that only Lateral has is absent, as it is in V8.
 * @param {Owner} wanted
 */
function removeKeys({ path, keys, symbols }) {
  if (!(path.split(".")[0] in ROOTS)) return;
  const owner = builtInAt(path);
  for (const key of ownKeys(owner)) {
    const isKept = keys.includes(/** @type {string} */ (key));
    // That is how `restrictions.js` forbids stacks.
    if (owner === Error && key === "prepareStackTrace") continue;
    if (!isKept && !symbols.includes(BUILT_IN_PATHS.get(key) ?? "")) {
      Reflect.deleteProperty(owner, key);
    }
  }
}

/** @param {Owner[]} owners all those of the language */
function matchLanguage(owners) {
  owners.forEach(removeKeys);
  owners.forEach(addKeys);
  limitReflection();
  for (const root of BUILT_IN_PATHS.keys()) guard(root);
}

/** The tests of `util.types` would answer for a stand-in without touching it. */
function touchingTypes() {
  const tests = Object.entries(require("node:util").types).map(([name, test]) => [
    name,
    (/** @type {any} */ value) => (Object.isExtensible(value), test(value)),
  ]);
  return Object.fromEntries(tests);
}

/**
 * Loads one of node's own globals, such as `Buffer`.
 * @param {string} name
 * @param {Owner[]} owners it and its prototype
 */
function matchGlobal(name, owners) {
  if (name === "types") addRoot(name, touchingTypes());
  else if (Object.hasOwn(globalThis, name)) addRoot(name, Reflect.get(globalThis, name));
  owners.forEach(addKeys);
  guard(ROOTS[name]);
}

/** @param {(x: number, y: number) => number} pow */
function replacePow(pow) {
  Math.pow = { pow: (/** @type {number} */ x, /** @type {number} */ y) => pow(+x, +y) }.pow;
  helpers.power = (x, y) => {
    if (typeof x === "number" && typeof y === "number") return pow(x, y);
    // A minus sign makes a number or a BigInt, as the operator does.
    const [base, exponent] = [-(-x), -(-y)];
    const areNumbers = typeof base === "number" && typeof exponent === "number";
    return areNumbers ? pow(base, exponent) : base ** exponent;
  };
}

/** @type {(x: number, y: number) => boolean} V8 takes a short cut for these, or they are exact. */
const isSameEverywhere = (x, y) =>
  y === 2 || y === 0.5 || y === 1 || y === 0 || (x === 2 && (y | 0) === y && y > -1023);

/**
 * @param {string} name of a function of `Math`
 * @param {number | null} digest of node's results, unless they must be taken to differ
 */
function matchRounding(name, digest) {
  if (digest !== null && digestOf(Reflect.get(Math, name)) === digest) return;
  const what = `\`Math.${name}\`, which this build of node rounds differently`;
  if (name !== "pow") forbid(Math, name, what);
  else {
    const { systemPow } = require("./system-pow");
    if (digest !== null && digestOf(systemPow) === digest) replacePow(systemPow);
    else replacePow((x, y) => (isSameEverywhere(x, y) ? x ** y : diverge(`the call uses ${what}`)));
  }
  guard(Reflect.get(Math, name));
}

module.exports = { matchGlobal, matchLanguage, matchRounding };
