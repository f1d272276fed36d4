// Lateral has its own built-ins. This finds the page's by name, and those that it has replaced.

import { BUILT_IN_PATHS, ROOTS, addRoot } from "../../../lib/graph/format.js";
import { withoutNotes } from "../../notes.js";

/** The web's globals that Lateral has too. It loads those that a call may use. */
const SHARED_GLOBALS = ["TextEncoder", "TextDecoder", "URL", "URLSearchParams", "atob", "btoa"];
for (const name of SHARED_GLOBALS) addRoot(name, Reflect.get(globalThis, name));

/** @param {unknown} fn */
const textOf = (fn) => Function.prototype.toString.call(fn);

/** @param {Function} fn */
export const sourceOf = (fn) => withoutNotes(textOf(fn));

/** @param {unknown} value */
export const isNative = (value) =>
  typeof value === "function" && /\{\s*\[native code\]\s*\}$/.test(textOf(value).slice(-40));

/** @type {(owner: object, key: PropertyKey) => unknown} A property's value or its getter. */
export function peek(owner, key) {
  const found = Object.getOwnPropertyDescriptor(owner, key);
  return found?.get ?? found?.value;
}

/** @param {string} path */
export const rootOf = (path) => path.split(".")[0];

/** @param {string} name */
export const isSharedGlobal = (name) =>
  SHARED_GLOBALS.includes(name) && Reflect.get(globalThis, name) === ROOTS[name];

/** @param {import("../../../lib/capture/capture").Capture} capture */
export const sharedGlobalsOf = ({ builtInRoots }) =>
  SHARED_GLOBALS.filter((name) => builtInRoots.has(name));

const owners = /** @type {[object, string][]} */ ([...BUILT_IN_PATHS]).filter(
  ([owner]) => Object(owner) === owner,
);

/** @type {Map<unknown, string>} */
const methodPaths = new Map();
for (const [owner, path] of owners) {
  for (const key of Reflect.ownKeys(owner)) {
    const { value } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
    const name = typeof key === "string" ? key : BUILT_IN_PATHS.get(key)?.replace("Symbol.", "@@");
    const isBuiltIn = isNative(value) && !value.name.startsWith("bound ");
    if (isBuiltIn && name && !methodPaths.has(value)) methodPaths.set(value, `${path}.${name}`);
  }
}

/** @param {Function} fn Gives the path of a method such as `Math.sqrt`. */
export const pathOfMethod = (fn) => methodPaths.get(fn);

export const allBuiltIns = () => [...BUILT_IN_PATHS.keys(), ...methodPaths.keys()];

/**
 * The methods of built-ins that the call names, and that are the program's own, such as a seeded
 * `Math.random`. Lateral gives the call up if it uses one.
 * @param {import("../../../lib/capture/capture").Capture} capture
 * @returns {import("../../../lib/graph/restrictions").ChangedKey[]}
 */
export function changedKeysOfBuiltIns(capture) {
  const unused = SHARED_GLOBALS.filter((name) => !capture.builtInRoots.has(name));
  return owners.flatMap(([owner, path]) =>
    (unused.includes(rootOf(path)) ? [] : Object.getOwnPropertyNames(owner)).flatMap((key) => {
      const value = capture.uses.mentions(key) && peek(owner, key);
      if (typeof value !== "function" || isNative(value)) return [];
      const enumerable = Object.prototype.propertyIsEnumerable.call(owner, key);
      return [{ path, key, enumerable, why: `the program has changed \`${path}.${key}\`` }];
    }),
  );
}
