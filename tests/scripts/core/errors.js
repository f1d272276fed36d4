"use strict";
// The error classes, unwinding, and the wording of the engine's own errors.
const nothing = undefined;
const plain = { get only() { return 1; } };
class Private {
  #field;
  static read(object) {
    return object.#field;
  }
}
const failures = [
  () => nothing.x,
  () => (null[0] = 1),
  () => plain.missing(),
  () => new plain(),
  () => Private(),
  () => Private.read({}),
  () => (plain.only = 1),
  () => (Object.freeze({ a: 1 }).a = 2),
  () => (Object.freeze([1])[0] = 2),
  () => (Object.seal({}).b = 2),
  () => delete Object.seal({ a: 1 }).a,
  () => ("text".x = 1),
  () => Object.defineProperty(Object.freeze({ a: 1 }), "a", { value: 2 }),
  () => Object.setPrototypeOf(plain, Object.create(plain)),
  () => ([].length = -1),
  () => "a" in 1,
  () => plain instanceof plain,
  () => Symbol() + "",
  () => +1n,
  () => Object.create(null) + 1,
  () => { for (const each of plain) each(); },
  () => { late; let late; },
  () => globalThis.undeclared ?? Object.create(1),
  function forever() { forever(); },
];
for (const fail of failures) {
  try {
    fail();
    console.log("no error");
  } catch (error) {
    console.log(String(error));
  }
}

class Custom extends RangeError {}
function make() {
  return new Custom("made", { cause: 1 });
}
const error = make();
error.message = "changed";
const [title, frame] = error.stack.split("\n");
console.log(title, frame.startsWith("    at make ("), Object.getOwnPropertyNames(error));
console.log(new AggregateError([1, 2], "both").errors, error instanceof Error);
const traced = { name: "Traced", message: "here" };
Error.captureStackTrace(traced);
console.log(traced.stack.split("\n")[0]);

Error.prepareStackTrace = (_, sites) => [sites[0].getFunctionName(), sites[0].getLineNumber()];
console.log(make().stack);
