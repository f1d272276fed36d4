"use strict";
// Reads what an object allows to be done to it, and to its properties.

const { Attribute, Integrity, Kind, Obstacle, describe, ownKeys, tagOf } = require("./format");

const TEMPLATE = "the strings of a template";

/**
 * Only an array needs more than `CLOSED`, since its elements are written without attributes.
 * @param {object} node
 * @param {number} kind
 */
function integrityOf(node, kind) {
  if (Object.isExtensible(node)) return Integrity.OPEN;
  if (kind !== Kind.ARRAY || !Object.isSealed(node)) return Integrity.CLOSED;
  return Object.isFrozen(node) ? Integrity.FROZEN : Integrity.SEALED;
}

/** @type {(node: object, found: PropertyDescriptor) => number} */
function attributesOf(node, found) {
  // A module's namespace calls its properties writable, and yet refuses every write.
  const isWritable = found.writable && (found.configurable || tagOf(node) !== "Module");
  return (
    (isWritable ? Attribute.WRITABLE : 0) |
    (found.enumerable ? Attribute.ENUMERABLE : 0) |
    (found.configurable ? Attribute.CONFIGURABLE : 0) |
    (found.writable === undefined ? Attribute.ACCESSOR : 0)
  );
}

/**
 * Elements are written as bare values.
 * @param {unknown[]} array
 * @param {import("./format").Realm} realm
 */
function requirePlainElements(array, realm) {
  const integrity = integrityOf(array, Kind.ARRAY);
  const writable = integrity !== Integrity.FROZEN;
  if (writable && !describe(array, "length")?.writable) {
    throw new Obstacle("an array whose length is read-only");
  }
  // Each engine makes its own for each place in the text.
  if (!writable && Object.hasOwn(array, "raw")) throw new Obstacle(TEMPLATE);
  const keys = realm.mayHaveOddElements(array) ? ownKeys(array) : ["length"];
  for (let i = 0; keys[i] !== "length"; i++) {
    const found = /** @type {PropertyDescriptor} */ (describe(array, keys[i]));
    const isPlain =
      found.enumerable &&
      found.writable === writable &&
      found.configurable === integrity < Integrity.SEALED;
    if (!isPlain) throw new Obstacle("an array with a getter or other attributes on an index");
  }
  return array;
}

module.exports = { TEMPLATE, attributesOf, integrityOf, requirePlainElements };
