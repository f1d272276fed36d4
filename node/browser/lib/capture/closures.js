// Reads what a function has captured. A page has no inspector, so only the plugin's notes can tell.

import { describeVariable, holderOf, moduleScopes } from "../../../lib/capture/closures.js";
import { notedVariables } from "../../notes.js";
import { isNative } from "./built-ins.js";

export { describeVariable, holderOf, moduleScopes };

export const getConnection = () => null;
export const readBinding = () => undefined;
export const readLocation = () => undefined;

/** @param {string} name A global that the program has made may be hidden by a variable of its name. */
export function isAmbient(name) {
  const found = Object.getOwnPropertyDescriptor(globalThis, name);
  return found !== undefined && (!found.enumerable || isNative(found.value));
}

/** @type {typeof import("../../../lib/capture/closures").readScopes} */
export function readScopes(fn) {
  const handles = notedVariables(fn);
  if (!handles) return undefined;
  const variables = Object.create(null);
  for (const [name, { get }] of handles) {
    try {
      variables[name] = get();
    } catch {
      // It is not yet initialised, which its handle tells apart from `undefined`.
      variables[name] = undefined;
    }
  }
  moduleScopes.add(variables);
  return [variables];
}
