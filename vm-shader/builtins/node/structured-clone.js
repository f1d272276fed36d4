// `structuredClone`.
"use strict";

const { kindOf, unbox } = require("./engine");
const { DOMException, throwTypeErrorWith } = require("./errors");

const ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

function throwCloneError(message) {
  throw new DOMException(message, "DataCloneError");
}

function refuse(value) {
  const isNamed = typeof value !== "object";
  const name = isNamed ? String(value) : `#<${value.constructor?.name ?? "Object"}>`;
  throwCloneError(`${name} could not be cloned.`);
}

function defineOwn(object, key, value, enumerable) {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

function copyError(error) {
  const ErrorClass = ERROR_CLASSES.find((known) => known.name === error.name) ?? Error;
  const copy = Object.hasOwn(error, "message") ? new ErrorClass(error.message) : new ErrorClass();
  copy.stack = error.stack;
  return copy;
}

// A copy without the contents that could lead back to the object.
function copyShell(object, kind, copies) {
  switch (kind) {
    case "Object":
      return {};
    case "Array":
      return new Array(object.length);
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(object);
    case "RegExp":
      return new RegExp(object.source, object.flags);
    case "Boxed":
      return Object(copy(unbox(object), copies));
    case "Error":
      return copyError(object);
    case "ArrayBuffer":
      if (object.detached) throwCloneError("An ArrayBuffer is detached and could not be cloned.");
      return new Uint8Array(object).slice().buffer;
  }
  if (!ArrayBuffer.isView(object)) refuse(object);
  const buffer = copy(object.buffer, copies);
  const length = kind === "DataView" ? object.byteLength : object.length;
  return new globalThis[kind](buffer, object.byteOffset, length);
}

function copy(value, copies) {
  if (typeof value === "symbol") refuse(value);
  let kind = kindOf(value);
  if (kind === "") return value;
  if (kind === "Proxy" && value === process.env) kind = "Object";
  if (copies.has(value)) return copies.get(value);
  const result = copyShell(value, kind, copies);
  copies.set(value, result);
  if (kind === "Object" || kind === "Array") {
    for (const key of Object.keys(value)) {
      // An assignment is much quicker, and does the same unless a prototype has the key.
      if (key in result) defineOwn(result, key, copy(value[key], copies), true);
      else result[key] = copy(value[key], copies);
    }
  } else if (kind === "Map") {
    for (const [key, entry] of [...value]) result.set(copy(key, copies), copy(entry, copies));
  } else if (kind === "Set") {
    for (const entry of [...value]) result.add(copy(entry, copies));
  } else if (kind === "Error" && Object.hasOwn(value, "cause")) {
    defineOwn(result, "cause", copy(value.cause, copies), false);
  }
  return result;
}

function throwBadOptions(why) {
  throwTypeErrorWith("ERR_INVALID_ARG_TYPE", `Failed to execute 'structuredClone': ${why}`);
}

function transferListOf(options) {
  if (options === undefined || options === null) return [];
  if (kindOf(options) === "") throwBadOptions("Options cannot be converted to a dictionary");
  const { transfer = [] } = options;
  if (kindOf(transfer) === "" || typeof transfer[Symbol.iterator] !== "function") {
    throwBadOptions("transfer in Options can not be converted to sequence.");
  }
  return [...transfer];
}

function requireTransferable(buffer, copies) {
  if (kindOf(buffer) === "") throwTypeErrorWith("ERR_INVALID_ARG_TYPE", "Value is not an object");
  if (kindOf(buffer) !== "ArrayBuffer") throwCloneError("Found invalid value in transferList.");
  if (buffer.detached) throwCloneError("Cannot transfer object of unsupported type.");
  if (copies.has(buffer)) throwCloneError("Transfer list contains duplicate ArrayBuffer");
}

exports.structuredClone = function structuredClone(...values) {
  if (values.length === 0) {
    throwTypeErrorWith("ERR_MISSING_ARGS", "The value argument must be specified");
  }
  const [transferred, copies] = [transferListOf(values[1]), new Map()];
  for (const buffer of transferred) {
    requireTransferable(buffer, copies);
    copies.set(buffer, new ArrayBuffer(buffer.byteLength));
  }
  const result = copy(values[0], copies);
  // The bytes go last, since a getter may change them, and a failure must leave them in place.
  for (const buffer of transferred) {
    new Uint8Array(copies.get(buffer)).set(new Uint8Array(buffer.transfer()));
  }
  return result;
};
