"use strict";
// What goes into a kernel and what comes out. A *shape* lists an array's sizes, outermost first.

const { types } = require("node:util");
const { Rows, adopt, storageOf } = require("../device-array");
const { ROOTS } = require("../graph/format");

/**
 * @typedef {import("../device-array").DeviceArray} DeviceArray
 * @typedef {import("../../gpu").Size} Size
 * @typedef {{ array?: any }} Spare Flattening into the same memory each time saves faulting in new pages.
 */

/** Longer rows are joined where the call runs, which saves a copy but costs more for each row. */
const SHORT_ROW_BYTES = 1024;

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
 * Lists the innermost rows of an array, and says whether it has the given shape.
 * @param {any} value
 * @param {number[]} shape
 * @param {any[]} rows
 * @returns {boolean}
 */
function listRows(value, shape, rows, depth = 0) {
  if (!isList(value) || value.length !== shape[depth]) return false;
  if (depth === shape.length - 1) return rows.push(value) > 0;
  for (const part of value) if (!listRows(part, shape, rows, depth + 1)) return false;
  return true;
}

/** @type {(value: unknown) => boolean} */
const isList = (value) => Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/**
 * Says whether the row held only numbers. V8 is quickest here if the loop sees no other arrays.
 * @param {any} row
 * @param {any} data
 * @param {number} start
 */
function copyRow(row, data, start) {
  if (!Array.isArray(row)) {
    if (typeof row[0] !== "number") return false;
    data.set(row, start);
    return true;
  }
  for (let i = 0; i < row.length; i++) {
    const element = row[i];
    if (typeof element !== "number") return false;
    data[start + i] = element;
  }
  return true;
}

/**
 * @param {any} value
 * @param {number} rank
 * @param {Spare | undefined} spare none if the call outlasts the caller's turn, and needs its own copy
 */
function flatten(value, rank, spare) {
  /** @type {number[]} */
  const shape = [];
  for (let inner = value; shape.length < rank && isList(inner); inner = inner[0]) {
    shape.push(inner.length);
  }
  /** @type {any[]} */
  const rows = [];
  if (shape.length < rank || !listRows(value, shape, rows)) return undefined;
  if (typeof rows[0]?.[0] !== "number") return undefined;
  if (types.isTypedArray(value)) return { data: toTypedArray(value), shape };
  const tag = rows[0][Symbol.toStringTag];
  const isUniform = !Array.isArray(rows[0]) && rows.every((row) => row[Symbol.toStringTag] === tag);
  const Type = isUniform ? ROOTS[tag] : Float64Array;
  const join = () => {
    const { array } = spare ?? {};
    const isReusable = array instanceof Type && array.length === product(shape);
    const data = isReusable ? array : new Type(product(shape));
    if (spare) spare.array = data;
    return rows.every((row, i) => copyRow(row, data, i * row.length)) ? data : undefined;
  };
  const data =
    spare && isUniform && rows[0].byteLength > SHORT_ROW_BYTES ? new Rows(rows, join) : join();
  return data && { data, shape };
}

/**
 * How a value is given to a kernel's program: `flat` if each use of it is rewritten as one index,
 * `rows` if the program must make rows of flat data, and otherwise as it is.
 * @typedef {{ form: "flat" | "rows" | "plain", data: any, shape?: number[] }} Passed
 */

/**
 * @param {any} value
 * @param {number | undefined} indexes how many follow each use of it, if that is all it is used for
 * @param {Spare | undefined} spare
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
