// `assert`.
"use strict";

const { isDeepEqual, isDeepStrictEqual, looselyEqual } = require("./deep-equal");
const { inspect, withCode } = require("./engine");
const { declareMissing, requireType } = require("./errors");

const messages = () => require("./assert-messages");

class AssertionError extends Error {
  constructor({ message, actual, expected, operator }) {
    super(messages().describeFailure(actual, expected, operator, message));
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true });
    this.generatedMessage = !message;
    Object.assign(withCode(this, "ERR_ASSERTION"), { actual, expected, operator });
  }
}

// `message` is the caller's, and `usual` stands in for it.
function fail(message, usual, actual, expected, operator) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ message: message ?? usual, actual, expected, operator });
  throw Object.assign(error, { generatedMessage: !message });
}

const not = (test) => (a, b) => !test(a, b);
const matches = (text, pattern) => typeof text === "string" && pattern.test(text);
const aboutMatch = (verdict) => (text, pattern) =>
  typeof text === "string"
    ? `The input ${verdict} the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`
    : `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`;
const aboutMismatch = aboutMatch("did not match");

function check(operator, passes, describe) {
  return (actual, expected, message) => {
    if (passes(actual, expected)) return;
    fail(message, describe?.(actual, expected), actual, expected, operator);
  };
}

const comparisons = {
  strictEqual: [Object.is],
  notStrictEqual: [not(Object.is)],
  deepEqual: [isDeepEqual],
  notDeepEqual: [not(isDeepEqual)],
  deepStrictEqual: [isDeepStrictEqual],
  notDeepStrictEqual: [not(isDeepStrictEqual)],
  match: [matches, aboutMismatch],
  doesNotMatch: [
    (text, pattern) => typeof text === "string" && !pattern.test(text),
    aboutMatch("was expected to not match"),
  ],
};

// A message shows the properties that were compared as one of these.
class Comparison {}

function propertiesComplaint(error, expected) {
  const differ = (a, b) => messages().describeFailure(a, b, "deepStrictEqual");
  if (typeof error !== "object" || error === null) return differ(error, expected);
  const [found, wanted] = [new Comparison(), new Comparison()];
  for (const key of Object.keys(expected).concat(
    expected instanceof Error ? ["name", "message"] : [],
  )) {
    if (key in error) found[key] = error[key];
    const isMatched = expected[key] instanceof RegExp && matches(found[key], expected[key]);
    wanted[key] = isMatched ? found[key] : expected[key];
  }
  return isDeepStrictEqual(found, wanted) ? undefined : differ(found, wanted);
}

function classComplaint(error, expected) {
  const start = `The error is expected to be an instance of "${expected.name}". Received `;
  if (!(error instanceof Error)) return `${start}"${inspect(error, { depth: -1 })}"`;
  const name = error.constructor?.name || error.name;
  const received =
    name === expected.name
      ? "an error with identical name but a different prototype."
      : `"${name}"`;
  return start + received + (error.message ? `\n\nError message:\n\n${error.message}` : "");
}

// Why the error is not the expected one, or `undefined` if it is. `expected` is a class, a pattern,
// a test, or an object whose properties the error must have.
function complaintAbout(error, expected) {
  if (expected instanceof RegExp) {
    return expected.test(String(error)) ? undefined : aboutMismatch(String(error), expected);
  }
  if (typeof expected !== "function") return propertiesComplaint(error, expected);
  if (expected.prototype !== undefined && error instanceof expected) return undefined;
  if (expected.prototype instanceof Error) return classComplaint(error, expected);
  const verdict = expected.call({}, error);
  if (verdict === true) return undefined;
  const name = expected.name ? `"${expected.name}" ` : "";
  const caught = error instanceof Error ? `\n\nCaught error:\n\n${error}` : "";
  return `The ${name}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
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
  const complaint = expected === undefined ? undefined : complaintAbout(error, expected);
  if (complaint !== undefined) fail(message, complaint, error, expected, operator);
}

function requireSuccess(outcome, operator, noun, unwanted, message) {
  if (outcome.length === 0) return;
  if (typeof unwanted === "string") [unwanted, message] = [undefined, unwanted];
  const [error] = outcome;
  if (unwanted !== undefined && complaintAbout(error, unwanted) !== undefined) throw error;
  const text = `Got unwanted ${noun}${message ? ": " + message : "."}\nActual message: "${error?.message}"`;
  fail(text, undefined, error, unwanted, operator);
}

function assert(value, message) {
  if (value) return;
  fail(message, message ?? messages().describeFalsyCall(), value, true, "==");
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
    const text = `ifError got unwanted exception: ${value.message ?? inspect(value)}`;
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
