"use strict";
// The arguments and constants of a pipeline, which its steps read long after they were given.

const { isDeepStrictEqual, types } = require("node:util");
const { adopt, storageOf } = require("../device-array");
const { pass, toTypedArray } = require("./passing");
const { Input, Texture } = require("./values");

/** @typedef {import("./passing").Passed} Passed */

/** @type {(value: any) => any} Copies arrays all the way down. Other objects are shared. */
function copyOf(value) {
  if (value instanceof Texture) return value.clone();
  if (value instanceof Input) return new Input(copyOf(value.value), value.size);
  if (types.isTypedArray(value)) return toTypedArray(value).slice();
  if (!Array.isArray(value)) return value;
  return value.some((it) => typeof it === "object") ? value.map(copyOf) : value.slice();
}

/** @type {(copy: any, value: any) => boolean} */
function isCopyOf(copy, value) {
  if (!Array.isArray(copy)) return Object.is(copy, value) || isDeepStrictEqual(copy, value);
  return copy.length === value?.length && copy.every((it, i) => isCopyOf(it, value[i]));
}

/** A value as it was at one time, which goes to the device once however many kernels read it. */
class Sample {
  /** @type {Map<number | undefined, Passed>} By the number of indexes that a kernel gives it. */
  #passed = new Map();

  /** @param {unknown} value */
  constructor(value) {
    this.value = copyOf(value);
  }

  /** @param {unknown} value what it was taken from */
  isCurrent(value) {
    return isCopyOf(this.value, value);
  }

  /**
   * @param {number | undefined} indexes
   * @param {boolean} mayWrite whether the kernel may change it, which later kernels must then see
   */
  pass(indexes, mayWrite) {
    if (mayWrite && this.#passed.size > 0) {
      this.#forget();
      // The calls that read the old numbers may have to be made again, if the GPU is lost.
      this.value = copyOf(this.value);
    }
    if (mayWrite || this.value instanceof Texture) return pass(this.value, indexes, undefined);
    let passed = this.#passed.get(indexes);
    if (!passed) {
      this.#passed.set(indexes, (passed = pass(this.value, indexes, undefined)));
      if (types.isTypedArray(passed.data)) passed.data = adopt(passed.data);
    }
    return passed;
  }

  #forget() {
    for (const { data } of this.#passed.values())
      if (data !== this.value) storageOf(data)?.replace();
    this.#passed.clear();
  }

  /** The value, in arrays of its own. */
  toArray() {
    const { value } = this;
    return value instanceof Texture || value instanceof Input ? value.toArray() : copyOf(value);
  }

  delete() {
    this.#forget();
    if (this.value instanceof Texture) this.value.delete();
  }
}

module.exports = { Sample };
