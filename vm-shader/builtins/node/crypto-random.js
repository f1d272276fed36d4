// Random bytes, integers and UUIDs. They come from the system, and no seed makes them repeat.
"use strict";

const { Buffer } = require("./buffer");
const { viewBytes } = require("./bytes");
const { cryptoBindings, decodeBytes, kindOf } = require("./engine");
const { requireType, throwArgumentType, throwOutOfRange } = require("./errors");

const { randomBytes: systemBytes } = cryptoBindings();

const MOST_BYTES = 2 ** 31 - 1;
const INTEGER_SPAN = 2 ** 48;

// The host gives only so many at once.
function fill(bytes) {
  for (let done = 0; done < bytes.length;) {
    const memory = systemBytes(bytes.length - done);
    if (typeof memory === "string") throw new Error(`The system gives no random bytes: ${memory}`);
    bytes.set(new Uint8Array(memory), done);
    done += memory.byteLength;
  }
  return bytes;
}

function requireCount(value, name, most, scale = 1) {
  const count = requireType(value, name, "number") * scale;
  if (!(count >= 0 && count <= most)) throwOutOfRange(name, `>= 0 && <= ${most}`, count);
  return Math.floor(count);
}

// With a callback, the result is told on a later turn.
function deliver(result, callback) {
  if (callback === undefined) return result;
  setImmediate(requireType(callback, "callback", "function"), null, result);
}

function randomBytes(size, callback) {
  return deliver(fill(Buffer.alloc(requireCount(size, "size", MOST_BYTES))), callback);
}

function requireMemory(value, name, kinds = "ArrayBuffer, Buffer, TypedArray, or DataView") {
  if (ArrayBuffer.isView(value) || kindOf(value) === "ArrayBuffer") return viewBytes(value);
  throwArgumentType(name, `an instance of ${kinds}`, value);
}

// `offset` and `size` count elements.
function randomFillSync(buffer, offset = 0, size = undefined) {
  const bytes = requireMemory(buffer, "buf", "ArrayBuffer or ArrayBufferView");
  const scale = buffer.BYTES_PER_ELEMENT ?? 1;
  const start = requireCount(offset, "offset", Math.min(bytes.length, MOST_BYTES), scale);
  const end =
    size === undefined ? bytes.length : start + requireCount(size, "size", MOST_BYTES, scale);
  if (end > bytes.length) throwOutOfRange("size + offset", `<= ${bytes.length}`, end);
  fill(bytes.subarray(start, end));
  return buffer;
}

function randomFill(buffer, ...range) {
  const callback = requireType(range.pop(), "callback", "function");
  deliver(randomFillSync(buffer, ...range), callback);
}

function randomInt(min, max, callback) {
  const hasMin = max !== undefined && typeof max !== "function";
  if (!hasMin) [min, max, callback] = [0, min, max];
  if (!Number.isSafeInteger(min)) throwArgumentType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throwArgumentType("max", "a safe integer", max);
  if (max <= min) throwOutOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range >= INTEGER_SPAN) {
    throwOutOfRange(hasMin ? "max - min" : "max", `<= ${INTEGER_SPAN - 1}`, range);
  }
  // Draws past the last whole multiple of the range would favour its low numbers.
  let draw;
  do draw = fill(new Uint8Array(6)).reduce((sum, byte) => sum * 256 + byte);
  while (draw >= INTEGER_SPAN - (INTEGER_SPAN % range));
  const result = min + (draw % range);
  if (callback === undefined) return result;
  process.nextTick(requireType(callback, "callback", "function"), undefined, result);
}

function randomUUID() {
  const bytes = fill(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = decodeBytes(bytes, "hex");
  const part = (start, end) => hex.slice(start, end);
  return `${part(0, 8)}-${part(8, 12)}-${part(12, 16)}-${part(16, 20)}-${part(20, 32)}`;
}

module.exports = { randomBytes, randomFill, randomFillSync, randomInt, randomUUID, requireMemory };
