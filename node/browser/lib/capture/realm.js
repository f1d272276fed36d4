// A page's ways to read and make the values that `graph/` copies.

import { Kind, Obstacle } from "../../../lib/graph/format.js";
import { notedFields } from "../../notes.js";
import { allBuiltIns } from "./built-ins.js";

/** The only way to list an array's other keys also makes a string of each index. */
const SHORT_ARRAY = 32;
const UNITS_PER_CALL = 4096;

/** @type {WeakSet<object>} The long arrays that are known to have other keys. */
const withKeys = new WeakSet();

/** @type {(array: ArrayLike<unknown>, key: PropertyKey) => boolean} */
const isOtherKey = (array, key) =>
  typeof key === "symbol" ||
  (key !== "length" && !(String(+key >>> 0) === key && +key < array.length));

/**
 * Looks on the long arrays for the keys that the call has in its code.
 * @param {import("../../../lib/capture/capture").Capture} capture
 * @returns {boolean} whether the capture has missed one, which the next will not
 */
export function findsNewProperty({ nodes, kinds, uses }) {
  const keys = [...new Set(uses.portables.flatMap((it) => [...it.keys]))].map(String);
  const missed = nodes.filter(
    (node, id) =>
      (kinds[id] === Kind.ARRAY || kinds[id] === Kind.VIEW) &&
      node.length > SHORT_ARRAY &&
      !withKeys.has(node) &&
      keys.some((key) => Object.hasOwn(node, key) && isOtherKey(node, key)),
  );
  for (const node of missed) withKeys.add(node);
  return missed.length > 0;
}

/** @type {WeakMap<object, string[]>} The private fields of each object that has been copied. */
export const privateFields = new WeakMap();

/** @param {object} node */
function fieldsOf(node) {
  const count = privateFields.get(node)?.length ?? 0;
  const fields = count > 0 ? notedFields(node) : [];
  if (fields.length === count) return fields;
  throw new Obstacle("an object with private fields, which only lateral-js/plugin can read");
}

/** @param {Uint8Array | Uint16Array} units `TextDecoder` would replace half a surrogate pair. */
function textOf(units) {
  let text = "";
  for (let at = 0; at < units.length; at += UNITS_PER_CALL) {
    text += Reflect.apply(String.fromCharCode, String, units.subarray(at, at + UNITS_PER_CALL));
  }
  return text;
}

/** @type {import("../../../lib/graph/format").Realm} */
export const realm = {
  newLayouts: () => ({ find: () => undefined, remember() {}, valuesOf: () => undefined }),
  builtIns: allBuiltIns,
  newArray: (length) => Reflect.construct(Array, [length]),
  keysBesideElements: (array) =>
    array.length > SHORT_ARRAY && !withKeys.has(array)
      ? []
      : Reflect.ownKeys(array).filter((key) => isOtherKey(array, key)),
  mayHaveOddElements: () => false,
  textReader(text, isNarrow) {
    const units = isNarrow ? text : new Uint16Array(text.buffer, text.byteOffset, text.length / 2);
    return (start, end) => textOf(units.subarray(start, end));
  },
  packText(strings, count) {
    const units = new Uint16Array(count);
    let at = 0;
    for (const text of strings)
      for (let i = 0; i < text.length; i++) units[at++] = text.charCodeAt(i);
    return new Uint8Array(units.buffer);
  },
  readPrivates: (node) => fieldsOf(node).map(([get]) => get(node)),
  writePrivates: (node, values) => fieldsOf(node).forEach(([, set], i) => set(node, values[i])),
};
