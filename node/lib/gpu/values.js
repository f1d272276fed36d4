"use strict";
// What goes into a kernel and what comes out. A *shape* lists an array's sizes, outermost first.

const { types } = require("node:util");
const { adopt, storageOf } = require("../device-array");
const { copyLeadingNumbers } = require("../graph/encoder");
const { ROOTS, tagOf } = require("../graph/format");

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

/** @param {any} values */
function toTypedArray(values) {
  if (Buffer.isBuffer(values))
    return new Uint8Array(values.buffer, values.byteOffset, values.length);
  return types.isTypedArray(values) ? values : new Float64Array(values);
}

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

/** The result of a pipeline kernel, which stays where it was computed. */
class Texture {
  /**
   * @param {DeviceArray} array
   * @param {number[]} output
   * @param {number[]} shape
   */
  constructor(array, output, shape) {
    this.array = array;
    this.output = output;
    this.shape = shape;
  }

  toArray() {
    return nest(this.array.download(), this.shape);
  }

  clone() {
    return new Texture(adopt(this.array.download()), this.output, this.shape);
  }

  clear() {
    storageOf(this.array)?.replace(new Float32Array(this.array.length));
  }

  delete() {
    this.array.dispose();
  }
}

/**
 * The innermost rows of an array, if it has the given shape.
 * @param {any} value
 * @param {number[]} shape
 * @returns {any[] | undefined}
 */
function rowsOf(value, shape) {
  let rows = [value];
  for (const [depth, size] of shape.entries()) {
    for (const row of rows) if (!isList(row) || row.length !== size) return undefined;
    if (depth < shape.length - 1) rows = rows.flat();
  }
  return rows;
}

/** @param {unknown} value */
const isList = (value) => Array.isArray(value) || types.isTypedArray(value);

/**
 * Says whether the row held only numbers.
 * @param {any} row
 * @param {any} data
 * @param {number} start
 */
function copyRow(row, data, start) {
  if (Array.isArray(row)) return copyLeadingNumbers(row, data, start) === row.length;
  if (typeof row[0] !== "number") return false;
  data.set(row, start);
  return true;
}

/**
 * @param {any} value
 * @param {number} rank
 * @param {any} spare a typed array that may be written over
 */
function flatten(value, rank, spare) {
  /** @type {number[]} */
  const shape = [];
  for (let inner = value; shape.length < rank && isList(inner); inner = inner[0]) {
    shape.push(inner.length);
  }
  const rows = shape.length === rank ? rowsOf(value, shape) : undefined;
  if (!rows || typeof Reflect.get(rows[0] ?? [], 0) !== "number") return undefined;
  if (types.isTypedArray(value)) return { data: toTypedArray(value), shape };
  const { constructor } = rows[0];
  const isUniform = !Array.isArray(rows[0]) && rows.every((row) => row.constructor === constructor);
  const Type = isUniform ? ROOTS[tagOf(rows[0])] : Float64Array;
  const isReusable = spare instanceof Type && spare.length === product(shape);
  const data = isReusable ? spare : new Type(product(shape));
  const isNumeric = rows.every((row, i) => copyRow(row, data, i * row.length));
  return isNumeric ? { data, shape, spare: data } : undefined;
}

/**
 * How a value is given to a kernel's program: `flat` if each use of it is rewritten as one index,
 * `rows` if the program must make rows of flat data, and otherwise as it is.
 * @typedef {{ form: "flat" | "rows" | "plain", data: any, shape?: number[], spare?: unknown }} Passed
 */

/**
 * @param {any} value
 * @param {number | undefined} indexes how many follow each use of it, if that is all it is used for
 * @param {unknown} spare
 * @returns {Passed}
 */
function pass(value, indexes, spare) {
  const isTexture = value instanceof Texture;
  if (isTexture || value instanceof Input) {
    const shape = isTexture ? value.shape : value.size.toReversed();
    const holdsVectors = isTexture && shape.length > value.output.length;
    const isFlat = indexes !== undefined && (!holdsVectors || indexes === shape.length);
    const data = isTexture ? value.array : toTypedArray(value.value);
    return { form: isFlat ? "flat" : "rows", data, shape };
  }
  const flat = indexes === undefined ? undefined : flatten(value, indexes, spare);
  if (flat) return { form: "flat", ...flat };
  return { form: "plain", data: Buffer.isBuffer(value) ? toTypedArray(value) : value };
}

module.exports = { Input, Texture, listSize, nest, pass, product };
