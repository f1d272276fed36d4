"use strict";
// V8's quick ways to read and make the values that `graph/` copies.

const { inspect, types } = require("node:util");
const { allBuiltIns } = require("./built-ins");
const natives = require("./natives");

/** @typedef {import("../graph/format").Shape} Shape */

const SHORT_ARRAY = 32;
/** Strings of this length are quicker written one by one than joined first. */
const LONG_TEXT = 200;
/** Each takes a call of V8's to compare with. */
const MAX_EXAMPLES = 8;
const PLAIN_VIEWS = [Float64Array, Float32Array, Uint8Array, Int32Array]
  .map((type) => /** @type {object} */ (new type(0)))
  .concat(Buffer.alloc(0));

const KEYS_ONLY = { showHidden: true, maxArrayLength: 0, depth: 0, customInspect: false };
/** @param {object} array */
const countShownKeys = (array) => inspect(array, KEYS_ONLY).split(":").length;
const KEYS_OF_ARRAY = countShownKeys([0]);
const KEYS_OF_TYPED_ARRAY = countShownKeys(new Uint8Array(1));

/**
 * Only `inspect` can tell that there are no other keys.
 * @param {any} array
 */
function keysBesideElements(array) {
  const isArray = Array.isArray(array);
  const usual = isArray ? KEYS_OF_ARRAY : KEYS_OF_TYPED_ARRAY;
  if (!isArray && PLAIN_VIEWS.some((it) => natives.haveSameMap(it, array))) return [];
  if (array.length > SHORT_ARRAY && countShownKeys(array) === usual) return [];
  return Reflect.ownKeys(array).filter(
    (key) =>
      typeof key === "symbol" ||
      !((isArray && key === "length") || (String(+key >>> 0) === key && +key < array.length)),
  );
}

/** Objects that V8 gives one hidden class have the same prototype, keys and attributes. */
class Layouts {
  /** @type {{ example: object, shape: Shape }[][]} Of other objects, and of arrays. */
  #lists = [[], []];
  /** @type {unknown[]} */
  #values = [undefined];

  /** @param {any} node */
  find(node) {
    if (typeof node !== "object" || types.isProxy(node)) return undefined;
    const list = this.#lists[Array.isArray(node) ? 1 : 0];
    for (let i = 0; i < list.length; i++) {
      const found = list[i];
      if (!natives.haveSameMap(found.example, node)) continue;
      // The common ones rise to the front.
      if (i > 0) [list[i], list[i - 1]] = [list[i - 1], found];
      return found.shape;
    }
    return undefined;
  }

  /** @type {(node: any, shape: Shape) => void} */
  remember(example, shape) {
    // The hidden class tells nothing of a dictionary's entries, or of indexes.
    if (!natives.hasFastProperties(example) || natives.hasDictionaryElements(example)) return;
    if (shape.keys[0] >= "0" && shape.keys[0] < ":") return;
    const list = this.#lists[Array.isArray(example) ? 1 : 0];
    list[Math.min(list.length, MAX_EXAMPLES - 1)] = { example, shape };
  }

  /** @type {(node: any, shape: Shape) => unknown[] | undefined} */
  valuesOf(node, { keys }) {
    const values = this.#values;
    let count = 0;
    for (const key in node) {
      // An index would come first, and what is inherited last.
      if (count === keys.length) return Object.hasOwn(node, key) ? undefined : values;
      if (key !== keys[count]) return undefined;
      values[count++] = node[key];
    }
    return values;
  }
}

/** @type {WeakMap<object, string[]>} The private fields of each object that has been copied. */
const privateFields = new WeakMap();

/** @type {import("../graph/format").Realm} */
const realm = {
  newLayouts: () => new Layouts(),
  builtIns: allBuiltIns,
  // V8 would give all the arrays from one place in the text the most general kind of elements.
  newArray: (length) => Reflect.construct(Array, [length]),
  keysBesideElements,
  // V8 gives an element attributes of its own only in a dictionary.
  mayHaveOddElements: natives.hasDictionaryElements,
  textReader(text, isNarrow) {
    const bytes = Buffer.from(text.buffer, text.byteOffset, text.byteLength);
    if (isNarrow) return (start, end) => bytes.toString("latin1", start, end);
    return (start, end) => bytes.toString("utf16le", 2 * start, 2 * end);
  },
  packText(strings, units) {
    const pieces = units > LONG_TEXT * strings.length ? strings : [strings.join("")];
    const isNarrow = pieces.every((it) => Buffer.byteLength(it) === it.length);
    const bytes = Buffer.allocUnsafeSlow(isNarrow ? units : 2 * units);
    let at = 0;
    for (const piece of pieces) at += bytes.write(piece, at, isNarrow ? "latin1" : "utf16le");
    return bytes;
  },
  readPrivates: (node) => privateFields.get(node)?.map((it) => natives.getPrivate(node, it)) ?? [],
  writePrivates(node, values) {
    privateFields.get(node)?.forEach((name, i) => natives.setPrivate(node, name, values[i]));
  },
};

module.exports = { privateFields, realm };
