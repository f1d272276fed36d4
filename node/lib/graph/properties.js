"use strict";
// Gives objects the properties that a message has for them.

const { describe } = require("./format");

/**
 * The keys to remove from `present`, so that adding the missing ones at its end gives `wanted`.
 * @param {any[]} present
 * @param {any[]} wanted
 */
function outOfOrder(present, wanted) {
  const stale = [];
  for (let i = 0, kept = 0; i !== present.length; i++) {
    if (kept < wanted.length && Object.is(present[i], wanted[kept])) kept++;
    else stale.push(present[i]);
  }
  return stale;
}

/** @type {(node: object, key: PropertyKey, wanted: PropertyDescriptor) => void} */
function putProperty(node, key, wanted) {
  const found = describe(node, key);
  const isThere =
    found !== undefined &&
    Object.is(found.value, wanted.value) &&
    found.get === wanted.get &&
    found.set === wanted.set &&
    found.writable === wanted.writable &&
    found.enumerable === wanted.enumerable &&
    found.configurable === wanted.configurable;
  if (!isThere) Object.defineProperty(node, key, wanted);
}

/** @typedef {(node: object, reader: { readValue(): unknown }) => void} Filler */

/** @type {Map<string, Filler>} */
const fillers = new Map();

/**
 * A function that assigns the next values to these keys. With names in its text, each engine makes
 * it several times as quick as a loop.
 * @param {string[]} keys
 */
function fillerOf(keys) {
  let body = '"use strict";';
  for (let i = 0; i !== keys.length; i++) {
    body += `node[${JSON.stringify(keys[i])}] = reader.readValue();`;
  }
  let filler = fillers.get(body);
  if (filler === undefined) {
    fillers.set(body, (filler = /** @type {Filler} */ (new Function("node", "reader", body))));
  }
  return filler;
}

module.exports = { fillerOf, outOfOrder, putProperty };
