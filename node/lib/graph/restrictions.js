"use strict";
// Runs only inside Lateral. It makes a call give up wherever it might come out differently in V8.

const { diverge, isCalling } = require("./divergence");
const { ROOTS, builtInAt, describe, ownKeys } = require("./format");
const { hasModifiers, hasNegatedSet, maySplitPairs, propertiesOf } = require("./patterns");

/**
 * What V8 has found out for one call. It goes by the names in the call's text, so this file checks
 * each use again, for the names that the call puts together as it runs.
 * @typedef {object} Terms
 * @property {boolean} mayMatch whether V8 expects the call to match a regular expression
 * @property {boolean} allowsModifiers
 * @property {string[]} properties of Unicode that are the same in both. With "", they all are
 * @property {Record<string, number[]>} blocks in which node's tables differ, for each method of
 *   strings that has been compared
 * @property {ChangedKey[]} changed
 *
 * @typedef {{ path: string, key: string, enumerable: boolean, why: string, isAllowed?: boolean }} ChangedKey
 * A property of a built-in that the call must not use, as when the program has replaced it.
 * If it `isAllowed`, a use is only noted.
 */

const engine = Reflect.get(require("node:util"), Symbol.for("lateral.embedding"));

/** Text is compared with node's in blocks of this many bits of code points. */
const BLOCK_BITS = 6;
/** What the letters below this map to is the same in every version of Unicode. */
const LATIN_END = 0x180;
const MS_PER_DAY = 86_400_000;

/** @type {number[] | undefined} The start of each period of local time, and then its offset. */
let zone;
/** @type {Terms} */
let terms;
/** @type {Set<unknown>} Every built-in object and function. */
const builtIns = new Set();

/**
 * @param {number[] | undefined} offsets
 * @param {Terms} newTerms
 */
function agreeTo(offsets, newTerms) {
  if (newTerms !== terms) trapChanged(newTerms.changed);
  [zone, terms] = [offsets, newTerms];
}

/** The engine does not watch an array's length. Says whether a call has changed the prototype's. */
function repairBuiltIns() {
  if (Array.prototype.length === 0) return false;
  Array.prototype.length = 0;
  return true;
}

/**
 * Keeps calls from changing the object, or anything that it leads to.
 * @param {any} value
 */
function guard(value) {
  if (Object(value) !== value || builtIns.has(value)) return;
  builtIns.add(value);
  guard(Object.getPrototypeOf(value));
  const keys = ownKeys(value);
  for (let i = 0; i !== keys.length; i++) {
    const found = /** @type {PropertyDescriptor} */ (describe(value, keys[i]));
    guard(found.value ?? found.get);
    guard(found.set);
  }
  engine.watchObject(value);
}

engine.beforeChangesToWatched((/** @type {object} */ object) => {
  if (isCalling() && builtIns.has(object)) diverge("the call changes a built-in");
});

/**
 * @param {object} owner
 * @param {string} key
 * @param {string} what
 */
function forbid(owner, key, what = `\`${key}\`, whose result may not be node's`) {
  const value = () => diverge(`the call uses ${what}`);
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
}

/** @type {{ owner: object, key: string, original: PropertyDescriptor | undefined }[]} */
let trapped = [];
let trappedAs = "[]";
const noted = { hasUsedKey: false };
// The program may have changed these too.
const { apply, defineProperty, deleteProperty } = Reflect;
const { stringify } = JSON;

/**
 * Makes a call give up at any use of these properties. The code that copies values still gets
 * Lateral's own.
 * @param {ChangedKey[]} changed
 */
function trapChanged(changed) {
  if (stringify(changed) === trappedAs) return;
  for (let i = 0; i !== trapped.length; i++) {
    const { owner, key, original } = trapped[i];
    if (original) defineProperty(owner, key, original);
    else deleteProperty(owner, key);
    engine.watchObject(owner);
  }
  [trapped, trappedAs] = [[], stringify(changed)];
  for (let i = 0; i !== changed.length; i++) {
    const { path, key, enumerable, why, isAllowed } = changed[i];
    const owner = builtInAt(path);
    const original = describe(owner, key);
    const check = () => {
      if (isCalling() && !isAllowed) diverge(why);
      // Lanes may all read the note, but only one may write it.
      if (isCalling() && !noted.hasUsedKey) noted.hasUsedKey = true;
    };
    defineProperty(owner, key, {
      get() {
        check();
        return original?.get ? apply(original.get, this, []) : original?.value;
      },
      set(value) {
        check();
        defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
      enumerable,
      configurable: true,
    });
    engine.watchObject(owner);
    trapped[i] = { owner, key, original };
  }
}

/**
 * Makes a method give up for some of its uses.
 * @param {any} owner
 * @param {string} key
 * @param {(receiver: any, args: any[]) => boolean} isDoubtful
 * @param {string} what
 */
function limit(owner, key, isDoubtful, what) {
  const original = owner[key];
  const { [key]: limited } = {
    /** @param {unknown[]} args */
    [key](...args) {
      if (isCalling() && isDoubtful(this, args)) diverge(`the call uses \`${key}\` ${what}`);
      return apply(original, this, args);
    },
  };
  owner[key] = Object.defineProperty(limited, "length", { value: original.length });
  guard(limited);
}

forbid(String.prototype, "localeCompare");
forbid(String.prototype, "toLocaleLowerCase");
forbid(String.prototype, "toLocaleUpperCase");
forbid(Number.prototype, "toLocaleString");
forbid(BigInt.prototype, "toLocaleString");
forbid(Date.prototype, "toLocaleString");
forbid(Date.prototype, "toLocaleDateString");
forbid(Date.prototype, "toLocaleTimeString");
forbid(ArrayBuffer.prototype, "transfer", "`transfer`, which would detach only a copy");
forbid(
  ArrayBuffer.prototype,
  "transferToFixedLength",
  "`transferToFixedLength`, which would detach only a copy",
);
// Libraries tell a plain object by the text of its constructor.
limit(Function.prototype, "toString", (fn) => fn !== Object, "for the text of a function");

forbid(Error, "prepareStackTrace", "an error's stack");
const NO_CONSTRUCTOR = { get: () => diverge("the call uses `Function`") };
Object.defineProperty(Function.prototype, "constructor", NO_CONSTRUCTOR);
Object.defineProperty(ROOTS.GeneratorFunction.prototype, "constructor", NO_CONSTRUCTOR);

/** @param {number} time */
function offsetAt(time) {
  if (!zone || !(time < zone[zone.length - 2])) {
    return diverge("the call uses a local time whose offset is not known");
  }
  let low = 0;
  for (let high = zone.length >> 1; high - low !== 1;) {
    const middle = (low + high) >> 1;
    if (zone[2 * middle] <= time) low = middle;
    else high = middle;
  }
  return zone[2 * low + 1];
}

/**
 * A local time that is skipped or repeated takes the offset from before the change.
 * @param {number} local
 */
function toUtc(local) {
  const before = offsetAt(local - MS_PER_DAY);
  if (offsetAt(local - before) === before) return local - before;
  const after = offsetAt(local + MS_PER_DAY);
  return local - (offsetAt(local - after) === after ? after : before);
}

engine.borrowZone(offsetAt, toUtc, () => diverge("the call uses the name of the time zone"));

engine.beforeNewPatterns((/** @type {string} */ pattern, /** @type {string} */ flags) => {
  if (!isCalling()) return;
  const { mayMatch, allowsModifiers, properties } = terms;
  if (!mayMatch) diverge("the call makes a regular expression without naming `RegExp`");
  if (!allowsModifiers && hasModifiers(pattern)) diverge("the call makes a pattern with modifiers");
  if (maySplitPairs(pattern, flags) || hasNegatedSet(pattern, flags)) {
    diverge("the call makes a pattern that V8 may not match as the specification says");
  }
  const names = propertiesOf(pattern, flags.includes("i"));
  for (let i = 0; i !== names.length; i++) {
    if (properties.includes(names[i]) || properties.includes("")) continue;
    diverge(`the call makes a pattern with \`\\p{${names[i]}}\`, which may not be node's`);
  }
});

/** The built-ins list their keys in other orders than V8's, and some of theirs are traps. */
function limitReflection() {
  /** @type {(receiver: unknown, args: unknown[]) => boolean} */
  const isOfBuiltIn = (receiver, args) => engine.isWatched(args[0]);
  for (const what of ["Names", "Symbols", "Descriptor", "Descriptors"]) {
    limit(Object, `getOwnProperty${what}`, isOfBuiltIn, "on a built-in");
  }
  limit(Reflect, "ownKeys", isOfBuiltIn, "on a built-in");
  limit(Reflect, "getOwnPropertyDescriptor", isOfBuiltIn, "on a built-in");
}

/** Only some versions of node give a reviver the source text too. */
function limitRevivers() {
  /** @type {(receiver: unknown, args: any[]) => boolean} */
  const mayWantText = (receiver, args) => typeof args[1] === "function" && args[1].length !== 2;
  limit(
    JSON,
    "parse",
    mayWantText,
    "with a reviver, whose arguments depend on the version of node",
  );
}

/**
 * For a node with another version of Unicode.
 * @param {string} method of strings
 */
function limitText(method) {
  /** @param {unknown} text */
  const isDoubtful = (text) => {
    if (typeof text !== "string") return true;
    for (let i = 0; i !== text.length; i++) {
      const code = Number(text.codePointAt(i));
      if (code >= LATIN_END && (terms.blocks[method]?.includes(code >> BLOCK_BITS) ?? true)) {
        return true;
      }
    }
    return false;
  };
  limit(String.prototype, method, isDoubtful, "on characters that this node may treat differently");
}

/** A stand-in must not be taken for something that is no view. */
function limitViews() {
  /** @type {(receiver: unknown, args: unknown[]) => boolean} */
  const touches = (receiver, args) => (Object.isExtensible(args[0]), false);
  limit(ArrayBuffer, "isView", touches, "on a value that may stand for a view");
}

module.exports = {
  agreeTo,
  builtIns,
  engine,
  forbid,
  guard,
  limitReflection,
  limitRevivers,
  limitText,
  limitViews,
  noted,
  repairBuiltIns,
};
