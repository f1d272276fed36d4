"use strict";
// Typed arrays that stay where they were last used, so that a series of calls copies nothing.

const { types } = require("node:util");
const { getEngine } = require("./engine");
const { ROOTS, tagOf } = require("./graph/format");

/**
 * @typedef {import("../index").TypedArray} TypedArray
 * @typedef {{ new (source: any): TypedArray, name: string }} TypedArrayClass
 */

/** A device array's numbers. They are in V8, in Lateral, or the same in both. */
class Storage {
  /** @type {TypedArray | undefined} */
  local;
  /** @type {number | undefined} */
  remote;

  /**
   * @param {TypedArrayClass} type
   * @param {number} length
   */
  constructor(type, length) {
    this.type = type;
    this.length = length;
  }

  inV8() {
    return (this.local ??= new this.type(getEngine().download(this.inLateral())));
  }

  /** @returns {number} */
  inLateral() {
    if (this.remote !== undefined) return this.remote;
    if (!this.local) throw new TypeError("The device array has been disposed");
    return (this.remote = getEngine().upload([this.local]));
  }

  /**
   * Drops the copies that there are, other than these.
   * @param {TypedArray} [local]
   * @param {number} [remote]
   */
  replace(local, remote) {
    if (this.remote !== undefined) getEngine().release([this.remote]);
    this.local = local;
    this.remote = remote;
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

  inV8() {
    return (this.local ??= this.joinInV8());
  }

  inLateral() {
    return (this.remote ??= getEngine().upload(this.local ? [this.local] : this.rows));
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
    const { local, type } = this.#storage;
    return local ? local.slice() : new type(getEngine().download(this.#storage.inLateral()));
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
  storage.local = array;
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
