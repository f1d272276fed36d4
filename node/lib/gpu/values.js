"use strict";
// What goes into a kernel and what comes out. A *shape* lists an array's sizes, outermost first.

const { adopt, storageOf } = require("../device-array");

/**
 * @typedef {import("../device-array").DeviceArray} DeviceArray
 * @typedef {import("../../gpu").Size} Size
 */

/**
 * @param {Size} size
 * @returns {number[]} x first
 */
function listSize(size) {
  const { x, y, z } = Object(size);
  const list = Symbol.iterator in Object(size) ? [...Object(size)] : [x, y, z].filter(Boolean);
  if (list.length < 1 || list.length > 3 || !list.every((it) => Number.isInteger(it) && it > 0)) {
    throw new RangeError("A size must be one to three positive whole numbers");
  }
  return list;
}

/** @param {number[]} sizes */
const product = (sizes) => sizes.reduce((total, size) => total * size, 1);

/**
 * Arrays of rows that share the flat array's memory. Kernels get its text, so it captures nothing.
 * @param {any} flat
 * @param {number[]} shape
 * @returns {any}
 */
function nest(flat, shape) {
  const build = (/** @type {number} */ depth, /** @type {number} */ index) => {
    const size = shape[depth];
    if (depth === shape.length - 1) return flat.subarray(index * size, (index + 1) * size);
    /** @type {unknown[]} */
    const rows = [];
    for (let i = 0; i !== size; i++) rows.push(build(depth + 1, index * size + i));
    return rows;
  };
  return build(0, 0);
}

/**
 * A picture's pixels with its rows in the other order. A kernel's first row is a canvas's last.
 * @param {Uint8Array | Uint8ClampedArray} bytes
 * @param {number} width
 */
function flipRows(bytes, width) {
  const flipped = new Uint8ClampedArray(bytes.length);
  for (let start = 0, size = 4 * width; start < bytes.length; start += size) {
    flipped.set(bytes.subarray(start, start + size), bytes.length - start - size);
  }
  return flipped;
}

/** @type {(value: unknown) => boolean} */
const isList = (value) => Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/** A flat array, with the sizes by which a kernel indexes it. */
class Input {
  /**
   * @param {ArrayLike<number>} value
   * @param {Size} size
   */
  constructor(value, size) {
    this.value = value;
    this.size = listSize(size);
    if (product(this.size) !== value.length) {
      throw new RangeError(`An input of ${value.length} numbers is not ${this.size.join(" by ")}`);
    }
  }

  toArray() {
    return nest(new Float32Array(this.value), this.size.toReversed());
  }
}

/** @type {(value: ArrayLike<number>, size: Size) => Input} */
const input = (value, size) => new Input(value, size);

/** The result of a pipeline kernel, which stays where it was computed. */
class Texture {
  /**
   * @param {DeviceArray} array
   * @param {number[]} output
   * @param {number[]} shape
   * @param {boolean} holdsPixels whether it has four bytes for each cell, and not `f32`s
   */
  constructor(array, output, shape, holdsPixels = false) {
    this.array = array;
    this.output = output;
    this.shape = shape;
    this.holdsPixels = holdsPixels;
  }

  toArray() {
    return this.rowsOf(this.array.download());
  }

  /** @param {import("../../index").TypedArray} flat its numbers */
  rowsOf(flat) {
    if (!this.holdsPixels) return nest(flat, this.shape);
    const channels = new Float32Array(/** @type {Uint8ClampedArray} */ (flat));
    return nest(
      channels.map((byte) => byte / 255),
      [...this.shape, 4],
    );
  }

  clone() {
    return new Texture(adopt(this.array.download()), this.output, this.shape, this.holdsPixels);
  }

  clear() {
    const Type = this.holdsPixels ? Uint8ClampedArray : Float32Array;
    storageOf(this.array)?.replace(new Type(this.array.length));
  }

  delete() {
    this.array.dispose();
  }
}

/** @type {WeakMap<object, Float32Array>} The memory that each result of `textureInV8` shares. */
const memories = new WeakMap();

/**
 * In gpu.js's modes for the CPU a pipeline gives plain rows. These also answer as a texture does.
 * @param {Float32Array} flat
 * @param {number[]} output
 * @param {number[]} shape
 * @param {any} [earlier] a result to write over, if it has that shape
 * @returns {any}
 */
function textureInV8(flat, output, shape, earlier) {
  if (String([earlier?.shape, earlier?.output]) === String([shape, output])) {
    memories.get(earlier)?.set(flat);
    return earlier;
  }
  const rows = nest(flat, shape);
  memories.set(rows, flat);
  const members = {
    output,
    shape,
    toArray: () => nest(flat.slice(), shape),
    clone: () => textureInV8(flat.slice(), output, shape),
    clear: () => void flat.fill(0),
    // The collector frees it.
    delete() {},
  };
  for (const [name, value] of Object.entries(members)) Object.defineProperty(rows, name, { value });
  return rows;
}

module.exports = { Input, Texture, flipRows, input, isList, listSize, nest, product, textureInV8 };
