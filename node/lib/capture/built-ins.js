"use strict";
// Lateral has its own built-ins. This finds V8's by name, and notices when a program changes them.

const { types } = require("node:util");
const { runInNewContext, runInThisContext } = require("node:vm");
const { BUILT_IN_PATHS, Obstacle, ROOTS, addRoot, unnamedPrototypes } = require("../graph/format");

/** The properties of `RegExp` that describe the last match. */
const LAST_MATCH_KEYS = `input lastMatch lastParen leftContext rightContext $_ $& $+ $\` $'
  $1 $2 $3 $4 $5 $6 $7 $8 $9`.split(/\s+/);
/** node's own globals that Lateral has too, and `util.types`. It loads those that a call may use. */
const SHARED_GLOBALS = "Buffer TextEncoder TextDecoder URL URLSearchParams atob btoa"
  .split(" ")
  .filter((name) => typeof Reflect.get(globalThis, name) === "function")
  .concat("types");
/** node and its tools set these on `Error`. They bear only on stacks, which V8 always makes. */
const STACK_SETTINGS = new Set(["prepareStackTrace", "stackTraceLimit"]);

/** @param {Function} fn */
const sourceOf = (fn) => Function.prototype.toString.call(fn);

/** @param {unknown} value */
const isNative = (value) =>
  typeof value === "function" && sourceOf(value).endsWith("{ [native code] }");

/**
 * @type {(owner: object, key: PropertyKey) => unknown}
 * A property's value or its getter, which is not run.
 */
function peek(owner, key) {
  const found = Object.getOwnPropertyDescriptor(owner, key);
  return found?.get ?? found?.value;
}

/** @param {object} owner */
const copyOfOwner = (owner) => Object.create(null, Object.getOwnPropertyDescriptors(owner));

/** @type {Map<string, object>} No new context has node's own globals, so they are taken as they are now. */
const firstOfShared = new Map();
for (const name of SHARED_GLOBALS) {
  addRoot(name, name === "types" ? types : Reflect.get(globalThis, name));
  firstOfShared.set(name, copyOfOwner(ROOTS[name]));
  if (ROOTS[name].prototype)
    firstOfShared.set(`${name}.prototype`, copyOfOwner(ROOTS[name].prototype));
}

const methodsOfShared = new Set(
  [...firstOfShared.values()].flatMap((it) => Reflect.ownKeys(it).map((key) => peek(it, key))),
);

/** @param {string} name */
const isSharedGlobal = (name) =>
  firstOfShared.has(name) && Reflect.get(globalThis, name) === ROOTS[name];

// jest runs a program in a context of its own, and gives it some of node's typed arrays.
const mainTypedArray = Object.getPrototypeOf(runInThisContext("Int8Array"));
for (const [path, root] of [
  ["TypedArray", mainTypedArray],
  ...["ArrayBuffer", "Uint8Array"].map((name) => [name, runInThisContext(name)]),
  ["ArrayBuffer", new Int8Array(0).buffer.constructor],
]) {
  BUILT_IN_PATHS.set(root, path).set(root.prototype, `${path}.prototype`);
}
const MAIN_PARENTS = [mainTypedArray, mainTypedArray.prototype].map(Object.getPrototypeOf);

/**
 * @param {unknown} value
 * @param {unknown} original the same property in a new context
 */
function isUnchanged(value, original) {
  if (typeof original === "function") {
    return typeof value === "function" && sourceOf(value) === sourceOf(original);
  }
  return typeof original === "object" || Object.is(value, original);
}

/** The built-in objects, each with the properties that it has had from the start. */
function survey() {
  const pristine = runInNewContext(`Object.assign(Object.create(globalThis), {
    GeneratorFunction: Object.getPrototypeOf(function* () {}).constructor,
    TypedArray: Object.getPrototypeOf(Int8Array),
    ...(${unnamedPrototypes})(),
  })`);
  /** @type {Map<unknown, string>} */
  const methodPaths = new Map();
  /** @type {{ owner: object, path: string, keys: (string | symbol)[], values: Map<PropertyKey, unknown> }[]} */
  const owners = [];
  for (const [owner, path] of /** @type {Map<object, string>} */ (BUILT_IN_PATHS)) {
    if (Object(owner) !== owner) continue;
    const original =
      firstOfShared.get(path) ?? path.split(".").reduce((it, key) => it?.[key], pristine);
    // A polyfill is no built-in.
    if (!original) continue;
    const keys = Reflect.ownKeys(original);
    const values = new Map();
    for (const key of keys) {
      const value = peek(owner, key);
      if (!isUnchanged(value, peek(original, key))) continue;
      values.set(key, value);
      const isMethod = typeof Object.getOwnPropertyDescriptor(owner, key)?.value === "function";
      const name =
        typeof key === "string" ? key : BUILT_IN_PATHS.get(key)?.replace("Symbol.", "@@");
      if (isMethod && name && (name === key || !methodPaths.has(value)))
        methodPaths.set(value, `${path}.${name}`);
    }
    owners.push({ owner, path, keys, values });
  }
  return { methodPaths, owners };
}

/** @type {ReturnType<typeof survey> | undefined} */
let surveyed;

/**
 * The path of a method such as `Math.sqrt`.
 * @param {Function} fn
 */
const pathOfMethod = (fn) =>
  isNative(fn) || methodsOfShared.has(fn) ? (surveyed ??= survey()).methodPaths.get(fn) : undefined;

const allBuiltIns = () => [...BUILT_IN_PATHS.keys(), ...(surveyed ??= survey()).methodPaths.keys()];

/**
 * Whether the call has to stay in V8 because of this changed property. Lateral notices the use of
 * any other.
 * @param {import("./capture").Capture} capture
 * @param {object} owner
 * @param {string | symbol} key
 */
function isInTheWay(capture, owner, key) {
  const found = Object.getOwnPropertyDescriptor(owner, key);
  if (typeof key === "symbol") {
    const isRegistered = Symbol.keyFor(key) !== undefined && capture.uses.mentions("Symbol");
    return BUILT_IN_PATHS.has(key) || capture.ids.has(key) || isRegistered;
  }
  if (!found || /^\d/.test(key)) return true;

  return found.enumerable && capture.uses.names("for in");
}

/**
 * The properties of built-ins that the program has changed, and the call does not seem to use.
 * @param {import("./capture").Capture} capture
 * @throws {Obstacle} if it does seem to use one
 */
function changedKeysOfBuiltIns(capture) {
  /** @type {import("../graph/restrictions").ChangedKey[]} */
  const changed = [];
  /** @type {(what: string) => never} */
  const refuse = (what) => {
    throw new Obstacle(`the program has changed \`${what}\``);
  };
  const unused = SHARED_GLOBALS.filter((name) => !capture.builtInRoots.has(name));
  for (const { owner, path, keys, values } of (surveyed ??= survey()).owners) {
    if (unused.includes(rootOf(path))) continue;
    // Freezing a prototype makes assignments to the objects that inherit from it fail.
    if (!Object.isExtensible(owner) && /prototype/i.test(path)) refuse(path);
    const parent = Object.getPrototypeOf(owner);
    const isUsual = parent === null || BUILT_IN_PATHS.has(parent) || MAIN_PARENTS.includes(parent);
    if (!isUsual) refuse(`${path}.__proto__`);
    const present = Reflect.ownKeys(owner);
    const isIntact = present.length === keys.length && values.size === keys.length;
    for (const key of isIntact ? keys : new Set([...present, ...keys])) {
      if (values.has(key) && Object.is(values.get(key), peek(owner, key))) continue;
      if (owner === ROOTS.RegExp && LAST_MATCH_KEYS.includes(String(key))) continue;
      if (owner === ROOTS.Error && STACK_SETTINGS.has(String(key))) continue;
      if (isInTheWay(capture, owner, key)) {
        refuse(typeof key === "symbol" ? `${path}[${key.description}]` : `${path}.${key}`);
      }
      const enumerable = Object.prototype.propertyIsEnumerable.call(owner, key);
      const why = `the program has changed \`${path}.${String(key)}\``;
      if (typeof key === "string") changed.push({ path, key, enumerable, why });
    }
  }
  return changed;
}

/** @param {string} path */
const rootOf = (path) => path.split(".")[0];

/**
 * The objects of one of node's own globals, or else those of the language.
 * @param {string} [name]
 * @returns {import("../graph/likeness").Owner[]}
 */
const ownersOf = (name) =>
  (surveyed ??= survey()).owners
    .filter(({ path }) => (name ? rootOf(path) === name : !firstOfShared.has(path)))
    .map(({ owner, path, keys }) => ({
      path,
      keys: keys.filter((key) => typeof key === "string"),
      symbols: keys.flatMap((key) => BUILT_IN_PATHS.get(key) ?? []),
      foreign: owner === ROOTS.RegExp ? LAST_MATCH_KEYS : [],
    }));

module.exports = {
  LAST_MATCH_KEYS,
  SHARED_GLOBALS,
  allBuiltIns,
  changedKeysOfBuiltIns,
  isNative,
  isSharedGlobal,
  ownersOf,
  pathOfMethod,
  peek,
  rootOf,
  sourceOf,
};
