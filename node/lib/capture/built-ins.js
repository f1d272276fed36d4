"use strict";
// Lateral has its own built-ins. This finds V8's by name, and notices when a program changes them.

const { runInNewContext } = require("node:vm");
const {
  BUILT_IN_PATHS,
  LAST_MATCH_KEYS,
  Obstacle,
  ROOTS,
  unnamedPrototypes,
} = require("../graph/format");

/** The language calls these by itself, so code can depend on them without naming them. */
const IMPLICIT = new Set([
  "toString",
  "valueOf",
  "toJSON",
  "constructor",
  "exec",
  "get",
  "set",
  "next",
  "return",
]);
/** node and its tools set these on `Error`. They bear only on stacks, which V8 always makes. */
const STACK_SETTINGS = new Set(["prepareStackTrace", "stackTraceLimit"]);

/** @param {Function} fn */
const sourceOf = (fn) => Function.prototype.toString.call(fn);

/** @param {unknown} value */
const isNative = (value) =>
  typeof value === "function" && /\{\s*\[native code\]\s*\}$/.test(sourceOf(value));

/**
 * @type {(owner: object, key: PropertyKey) => unknown}
 * A property's value or its getter, which is not run.
 */
function peek(owner, key) {
  const found = Object.getOwnPropertyDescriptor(owner, key);
  return found?.get ?? found?.value;
}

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
    const original = path.split(".").reduce((it, key) => it[key], pristine);
    const keys = Reflect.ownKeys(original);
    const values = new Map();
    for (const key of keys) {
      const value = peek(owner, key);
      if (!isUnchanged(value, peek(original, key))) continue;
      values.set(key, value);
      const isMethod = isNative(Object.getOwnPropertyDescriptor(owner, key)?.value);
      if (isMethod && typeof key === "string") methodPaths.set(value, `${path}.${key}`);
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
const pathOfMethod = (fn) => (surveyed ??= survey()).methodPaths.get(fn);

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
    const isRegistered = Symbol.keyFor(key) !== undefined && capture.mentions("Symbol");
    return BUILT_IN_PATHS.has(key) || capture.ids.has(key) || isRegistered;
  }
  if (!found || IMPLICIT.has(key) || /^\d/.test(key) || capture.mentions(key)) return true;
  return found.enumerable && capture.mentions("for in");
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
  for (const { owner, path, keys, values } of (surveyed ??= survey()).owners) {
    // Freezing a prototype makes assignments to the objects that inherit from it fail.
    if (!Object.isExtensible(owner) && /prototype/i.test(path)) refuse(path);
    const parent = Object.getPrototypeOf(owner);
    if (parent !== null && !BUILT_IN_PATHS.has(parent)) refuse(`${path}.__proto__`);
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
      if (typeof key === "string") changed.push({ path, key, enumerable });
    }
  }
  return changed;
}

/** What `matchKeys` in `graph/restrictions.js` takes. */
const keysOfBuiltIns = () =>
  (surveyed ??= survey()).owners.map(({ owner, path, keys }) => ({
    path,
    keys: keys.filter((key) => typeof key === "string"),
    symbols: keys.flatMap((key) => BUILT_IN_PATHS.get(key) ?? []),
    foreign: owner === ROOTS.RegExp ? LAST_MATCH_KEYS : [],
  }));

module.exports = { changedKeysOfBuiltIns, isNative, keysOfBuiltIns, pathOfMethod, sourceOf };
