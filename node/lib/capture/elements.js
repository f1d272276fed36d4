"use strict";
// Tells what an array has besides plain elements, without making a string of each index.

const { inspect } = require("node:util");
const { setFlagsFromString } = require("node:v8");
const { Encoder } = require("../graph/encoder");

const SHORT_ARRAY = 32;
/** Looking at this many elements one by one takes about as long as setting a flag of V8's. */
const FEW_ELEMENTS = 1000;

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
  if (array.length > SHORT_ARRAY && countShownKeys(array) === usual) return [];
  return Reflect.ownKeys(array).filter(
    (key) =>
      typeof key === "symbol" ||
      !((isArray && key === "length") || (String(+key >>> 0) === key && +key < array.length)),
  );
}

const IS_DICTIONARY = "return %HasDictionaryElements(array)";
const allowsNatives = process.execArgv.some((it) => /^--allow[-_]natives[-_]syntax$/.test(it));

/** Encodes V8's values. */
class HostEncoder extends Encoder {
  #elementsSeen = 0;
  /** @type {Function | undefined} */
  #isDictionary;

  constructor() {
    super(keysBesideElements);
  }

  /** @type {Encoder["encode"]} */
  encode(root, isRestated) {
    try {
      return super.encode(root, isRestated);
    } finally {
      if (this.#isDictionary && !allowsNatives) setFlagsFromString("--no-allow-natives-syntax");
      this.#isDictionary = undefined;
    }
  }

  /**
   * V8 gives an element attributes of its own only in a dictionary. Asking it is at once, while a
   * descriptor for each element would take four times as long as the rest of a call.
   * @param {unknown[]} array
   */
  mayHaveOddElements(array) {
    this.#elementsSeen += array.length;
    if (this.#elementsSeen <= FEW_ELEMENTS) return true;
    if (!this.#isDictionary) {
      setFlagsFromString("--allow-natives-syntax");
      this.#isDictionary = new Function("array", IS_DICTIONARY);
    }
    return this.#isDictionary(array);
  }
}

module.exports = { HostEncoder, keysBesideElements };
