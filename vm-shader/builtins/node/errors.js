// The errors of node's own functions, and stand-ins for the functions that Lateral lacks.
"use strict";

const engine = require("./engine");

const { argumentTypeError, declareMissing, declareUnknown, inspect } = engine;
const { throwArgumentType, throwUnsupported, withCode } = engine;

// Each name's code is its place in this list. The gaps are codes that are no longer used.
const DOM_NAMES = `- IndexSize - HierarchyRequest WrongDocument InvalidCharacter - NoModificationAllowed
  NotFound NotSupported InUseAttribute InvalidState Syntax InvalidModification Namespace
  InvalidAccess - TypeMismatch Security Network Abort URLMismatch QuotaExceeded Timeout
  InvalidNodeType DataClone`;

class DOMException extends Error {
  #name;

  constructor(message = "", name = "Error") {
    super(message, typeof name === "object" ? name : undefined);
    this.#name = `${typeof name === "object" ? (name?.name ?? "Error") : name}`;
  }

  get name() {
    return this.#name;
  }

  get code() {
    return Math.max(
      DOM_NAMES.split(/\s+/).findIndex((it) => it + "Error" === this.#name),
      0,
    );
  }
}

class AbortError extends Error {
  code = "ABORT_ERR";
  name = "AbortError";

  constructor(options = undefined) {
    super("The operation was aborted", options);
  }
}

const abortErrorOf = (signal) => new AbortError({ cause: signal.reason });

// It may be left out.
function requireSignal(signal, name) {
  if (
    signal === undefined ||
    (typeof signal === "object" && signal !== null && "aborted" in signal)
  ) {
    return signal;
  }
  throwArgumentType(name, "an instance of AbortSignal", signal);
}

const newCoded = (ErrorClass, code, message) => withCode(new ErrorClass(message), code);

function throwCoded(ErrorClass, code, message) {
  throw newCoded(ErrorClass, code, message);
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
  const role = name.includes(".") ? "property" : "argument";
  const message = `The ${role} '${name}' ${reason}. Received ${inspect(value)}`;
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
  AbortError,
  DOMException,
  abortErrorOf,
  argumentTypeError,
  declareMissing,
  declareUnknown,
  newCoded,
  refuseOptions,
  requireInteger,
  requireSignal,
  requireType,
  throwArgumentType,
  throwArgumentValue,
  throwCoded,
  throwOutOfRange,
  throwTypeErrorWith,
  throwUnsupported,
};
