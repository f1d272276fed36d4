"use strict";
// Typed arrays that stay where they were last used, so that a series of calls copies nothing.

const { types } = require("node:util");
const { ROOTS, tagOf } = require("./graph/format");
const { Version } = require("./version");

/** @typedef {import("../index").TypedArray} TypedArray */

/** What a device array is: one version of its numbers after another. */
class Storage {
  /** @type {Version | undefined} */
  version;

  /**
   * @param {import("./version").TypedArrayClass} type
   * @param {number} length
   */
  constructor(type, length) {
    this.type = type;
    this.length = length;
  }

  current() {
    if (!this.version) throw new TypeError("The device array has been disposed");
    return this.version;
  }

  /** Whether V8 would have to fetch its numbers. */
  get isAway() {
    return this.version !== undefined && !this.version.local;
  }

  /** Its numbers, in an array that V8 may write to. */
  takeToV8() {
    const version = this.current();
    const array = version.isPinned ? version.copy() : version.save();
    this.replace(array);
    return array;
  }

  /** @param {TypedArray | Version} [numbers] with none, it is disposed */
  replace(numbers) {
    this.version?.drop();
    if (!numbers || numbers instanceof Version) this.version = numbers;
    else (this.version = new Version(this.type, this.length)).local = numbers;
  }
}

/** @type {WeakMap<object, Storage>} */
const storages = new WeakMap();
const finalizer = new FinalizationRegistry((/** @type {Storage} */ storage) => storage.replace());

/**
 * @param {unknown} value
 * @returns {Storage | undefined} if it is a device array
 */
const storageOf = (value) => storages.get(/** @type {object} */ (value));

/** A matrix that serves as a device array for one call. Its rows are joined where the call runs. */
class Rows extends Storage {
  /**
   * @param {TypedArray[]} rows of one class and length
   * @param {() => TypedArray} joinInV8
   */
  constructor(rows, joinInV8) {
    super(ROOTS[tagOf(rows[0])], rows.length * rows[0].length);
    this.rows = rows;
    this.joinInV8 = joinInV8;
    storages.set(this, this);
  }

  current() {
    if (!this.version) this.replace(this.joinInV8());
    return super.current();
  }
}

class DeviceArray {
  #storage;

  /** @param {Storage} storage */
  constructor(storage) {
    if (!(storage instanceof Storage)) throw new TypeError("A device array is made by upload()");
    this.#storage = storage;
    storages.set(this, storage);
    finalizer.register(this, storage);
  }

  get length() {
    return this.#storage.length;
  }

  download() {
    return this.#storage.current().copy();
  }

  dispose() {
    this.#storage.replace();
  }
}

/**
 * Makes a device array that owns the typed array.
 * @param {TypedArray} array
 */
function adopt(array) {
  const storage = new Storage(ROOTS[tagOf(array)], array.length);
  storage.replace(array);
  return new DeviceArray(storage);
}

/** @param {TypedArray | readonly number[]} values */
function upload(values) {
  if (types.isTypedArray(values)) return adopt(new ROOTS[tagOf(values)](values));
  if (Array.isArray(values) && values.findIndex((it) => typeof it !== "number") < 0) {
    return adopt(new Float64Array(values));
  }
  throw new TypeError("upload() takes a typed array or an array of numbers");
}

module.exports = { DeviceArray, Rows, Storage, adopt, storageOf, upload };
