"use strict";
// Gives a value to a kernel's program, as one flat array where the kernel's indexes allow it.

const { types } = require("node:util");
const { Rows } = require("../device-array");
const { ROOTS } = require("../graph/format");
const { Input, Texture, isList, product } = require("./values");

/**
 * @typedef {{ array?: any }} Spare Flattening into the same memory each time saves faulting in new pages.
 */

/** Longer rows are joined where the call runs, which saves a copy but costs more for each row. */
const SHORT_ROW_BYTES = 1024;
const LONG_ROW_LENGTH = 64;

/** @type {(value: unknown) => boolean} A page has no `Buffer`. */
const isBuffer = (value) => globalThis.Buffer?.isBuffer(value);

/** @param {any} values */
function toTypedArray(values) {
  if (isBuffer(values)) return new Uint8Array(values.buffer, values.byteOffset, values.length);
  return types.isTypedArray(values) ? values : new Float64Array(values);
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

/** @typedef {(row: any, data: any, start: number) => boolean} Copier says whether it found only numbers */

/** @type {Copier} */
function copyRow(row, data, start) {
  if (!Array.isArray(row)) {
    if (typeof row[0] !== "number") return false;
    data.set(row, start);
    return true;
  }
  if (row.length >= LONG_ROW_LENGTH) return copyLongRow(row, data, start);
  for (let i = 0; i < row.length; i++) {
    const element = row[i];
    if (typeof element !== "number") return false;
    data[start + i] = element;
  }
  return true;
}

/**
 * With four numbers a turn, node 20 checks and copies a row as quickly as `set` only copies it.
 * Short rows stay out, since a loop that has met a mixed array makes V8 box every array it reads.
 * @type {Copier}
 */
function copyLongRow(row, data, start) {
  const last = row.length - 4;
  // The last turn may overlap the one before it.
  for (let next = 0; next < last + 4; next += 4) {
    const i = next < last ? next : last;
    const a = row[i];
    const b = row[i + 1];
    const c = row[i + 2];
    const d = row[i + 3];
    if (typeof a !== "number" || typeof b !== "number") return false;
    if (typeof c !== "number" || typeof d !== "number") return false;
    const at = (start + i) | 0;
    data[at] = a;
    data[at + 1] = b;
    data[at + 2] = c;
    data[at + 3] = d;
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
 * `rows` if the program must make rows of flat data, and otherwise as it is. A picture has its own
 * forms: `pixels` and `channels` are flat, and `pixel rows` are not.
 * @typedef {"flat" | "rows" | "plain" | "pixels" | "channels" | "pixel rows"} Form
 * @typedef {{ form: Form, data: any, shape?: number[] }} Passed
 */

/**
 * @param {any} value
 * @param {number | undefined} indexes how many follow each use of it, if that is all it is used for
 * @param {Spare | undefined} spare
 * @returns {Passed}
 */
function pass(value, indexes, spare) {
  const isTexture = value instanceof Texture;
  if (isTexture && value.holdsPixels) {
    const { array: data, shape } = value;
    if (indexes === 3) return { form: "channels", data, shape: [...shape, 4] };
    return { form: indexes === 1 || indexes === 2 ? "pixels" : "pixel rows", data, shape };
  }
  if (isTexture || value instanceof Input) {
    const shape = isTexture ? value.shape : value.size.toReversed();
    const holdsVectors = isTexture && shape.length > value.output.length;
    const isFlat = indexes !== undefined && (!holdsVectors || indexes === shape.length);
    const data = isTexture ? value.array : toTypedArray(value.value);
    return { form: isFlat ? "flat" : "rows", data, shape };
  }
  const flat = indexes === undefined ? undefined : flatten(value, indexes, spare);
  if (flat) return { form: "flat", ...flat };
  return { form: "plain", data: isBuffer(value) ? toTypedArray(value) : value };
}

module.exports = { pass, toTypedArray };
