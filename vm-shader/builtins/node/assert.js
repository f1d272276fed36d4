// `assert`.
"use strict";

const { isDeepEqual, isDeepStrictEqual, looselyEqual } = require("./deep-equal");
const { inspect, withCode } = require("./engine");
const { declareMissing, requireType } = require("./errors");

const show = (value) => inspect(value, { depth: 1000 });

class AssertionError extends Error {
  constructor({ message, actual, expected, operator }) {
    super(message ?? `${show(actual)} ${operator} ${show(expected)}`);
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true });
    this.generatedMessage = message === undefined;
    Object.assign(withCode(this, "ERR_ASSERTION"), { actual, expected, operator });
  }
}

// `message` is the caller's, and `usual` stands in for it.
function fail(message, usual, actual, expected, operator) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ message: message ?? usual, actual, expected, operator });
  throw Object.assign(error, { generatedMessage: message === undefined });
}

const unequal = (how) => (a, b) => `Expected values to be ${how}:\n\n${show(a)} !== ${show(b)}\n`;
const tooAlike = (how) => (a) => `Expected "actual" ${how} to: ${show(a)}`;
const not = (test) => (a, b) => !test(a, b);
const matches = (text, pattern) => typeof text === "string" && pattern.test(text);
const aboutMatch = (verdict) => (text, pattern) =>
  `The input ${verdict} the regular expression ${pattern}. Input:\n\n${show(text)}\n`;

function check(operator, passes, describe) {
  return (actual, expected, message) => {
    if (passes(actual, expected)) return;
    fail(message, describe?.(actual, expected), actual, expected, operator);
  };
}

const comparisons = {
  strictEqual: [Object.is, unequal("strictly equal")],
  notStrictEqual: [not(Object.is), tooAlike("to be strictly unequal")],
  deepEqual: [isDeepEqual, unequal("loosely deep-equal")],
  notDeepEqual: [not(isDeepEqual), tooAlike("not to be loosely deep-equal")],
  deepStrictEqual: [isDeepStrictEqual, unequal("strictly deep-equal")],
  notDeepStrictEqual: [not(isDeepStrictEqual), tooAlike("not to be strictly deep-equal")],
  match: [matches, aboutMatch("did not match")],
  doesNotMatch: [not(matches), aboutMatch("was expected to not match")],
};

// `expected` is a class, a pattern, a test, or an object whose properties the error must have.
function isExpected(error, expected) {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return true;
    const isErrorClass = expected === Error || expected.prototype instanceof Error;
    return !isErrorClass && expected(error) === true;
  }
  const keys = Object.keys(expected).concat(expected instanceof Error ? ["name", "message"] : []);
  return keys.every((key) => {
    const wanted = expected[key];
    const found = error?.[key];
    return (wanted instanceof RegExp && matches(found, wanted)) || isDeepStrictEqual(found, wanted);
  });
}

// An outcome is a list of what was thrown, and so is empty after a success.
function outcomeOf(action) {
  requireType(action, "fn", "function");
  try {
    action();
    return [];
  } catch (error) {
    return [error];
  }
}

function settledOutcomeOf(action) {
  const promise = typeof action === "function" ? action() : action;
  return promise.then(
    () => [],
    (error) => [error],
  );
}

function requireFailure(outcome, operator, noun, expected, message) {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  const [error] = outcome;
  if (outcome.length === 0) {
    const name = expected?.name ? ` (${expected.name})` : "";
    const text = `Missing expected ${noun}${name}${message ? ": " + message : "."}`;
    fail(text, undefined, undefined, expected, operator);
  }
  if (expected === undefined || isExpected(error, expected)) return;
  const usual = `The error does not match ${show(expected)}. Received:\n\n${show(error)}`;
  fail(message, usual, error, expected, operator);
}

function requireSuccess(outcome, operator, noun, unwanted, message) {
  if (outcome.length === 0) return;
  if (typeof unwanted === "string") [unwanted, message] = [undefined, unwanted];
  const [error] = outcome;
  if (unwanted !== undefined && !isExpected(error, unwanted)) throw error;
  const text = `Got unwanted ${noun}${message ? ": " + message : "."}\nActual message: "${error?.message}"`;
  fail(text, undefined, error, unwanted, operator);
}

function assert(value, message) {
  if (!value) fail(message, undefined, value, true, "==");
}

function strict(value, message) {
  assert(value, message);
}

for (const [name, [passes, describe]] of Object.entries(comparisons)) {
  assert[name] = check(name, passes, describe);
}
Object.assign(assert, {
  AssertionError,
  strict,
  ok: assert,
  equal: check("==", looselyEqual),
  notEqual: check("!=", not(looselyEqual)),
  fail: (message) => fail(message, "Failed", undefined, undefined, "fail"),
  throws: (action, ...rest) => requireFailure(outcomeOf(action), "throws", "exception", ...rest),
  doesNotThrow: (action, ...rest) =>
    requireSuccess(outcomeOf(action), "doesNotThrow", "exception", ...rest),
  rejects: async (action, ...rest) =>
    requireFailure(await settledOutcomeOf(action), "rejects", "rejection", ...rest),
  doesNotReject: async (action, ...rest) =>
    requireSuccess(await settledOutcomeOf(action), "doesNotReject", "rejection", ...rest),
  ifError(value) {
    if (value === undefined || value === null) return;
    const text = `ifError got unwanted exception: ${value.message ?? show(value)}`;
    fail(text, undefined, value, null, "ifError");
  },
});
Object.assign(strict, assert, {
  equal: assert.strictEqual,
  notEqual: assert.notStrictEqual,
  deepEqual: assert.deepStrictEqual,
  notDeepEqual: assert.notDeepStrictEqual,
});
for (const form of [assert, strict]) declareMissing(form, "assert", "CallTracker");

module.exports = assert;
