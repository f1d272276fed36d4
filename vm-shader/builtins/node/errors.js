// The errors of node's own functions, and stand-ins for the functions that Lateral lacks.
"use strict";

const engine = require("./engine");

const { declareMissing, declareUnknown, inspect, throwArgumentType, throwUnsupported, withCode } =
  engine;

const DOM_CODES = { InvalidCharacterError: 5, DataCloneError: 25 };

class DOMException extends Error {
  #name;

  constructor(message, name) {
    super(message);
    this.#name = name;
  }

  get name() {
    return this.#name;
  }

  get code() {
    return DOM_CODES[this.#name];
  }
}

function throwCoded(ErrorClass, code, message) {
  throw withCode(new ErrorClass(message), code);
}

// The errors that node makes outside JavaScript do not show their code.
function throwTypeErrorWith(code, message) {
  throw Object.assign(new TypeError(message), { code });
}

function showNumber(value) {
  const isLong =
    (typeof value === "bigint" || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  return isLong ? inspect(value).replace(/\d(?=(\d{3})+n?$)/g, "$&_") : inspect(value);
}

function throwOutOfRange(name, range, value) {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${showNumber(value)}`;
  throwCoded(RangeError, "ERR_OUT_OF_RANGE", message);
}

function throwArgumentValue(name, value, reason = "is invalid") {
  const message = `The argument '${name}' ${reason}. Received ${inspect(value)}`;
  throwCoded(TypeError, "ERR_INVALID_ARG_VALUE", message);
}

function requireType(value, name, type) {
  if (typeof value !== type) throwArgumentType(name, `of type ${type}`, value);
  return value;
}

function requireInteger(value, name, least, most, and = "and") {
  if (!Number.isInteger(requireType(value, name, "number"))) {
    throwOutOfRange(name, "an integer", value);
  }
  if (value < least || value > most) throwOutOfRange(name, `>= ${least} ${and} <= ${most}`, value);
  return value;
}

// For options that would change the result, and so may not be ignored.
function refuseOptions(options, owner, ...names) {
  const given = names.find((name) => options?.[name]);
  if (given) throwUnsupported(`the ${given} option of ${owner}`);
}

module.exports = {
  DOMException,
  declareMissing,
  declareUnknown,
  refuseOptions,
  requireInteger,
  requireType,
  throwArgumentType,
  throwArgumentValue,
  throwCoded,
  throwOutOfRange,
  throwTypeErrorWith,
  throwUnsupported,
};
