"use strict";
// Asks V8 what only its own runtime functions can tell. Their syntax is allowed just while one of
// these is compiled. Some end the process if they get a proxy or a bound function.

const { setFlagsFromString } = require("node:v8");

const isAllowed = process.execArgv.some((it) => /^--allow[-_]natives[-_]syntax$/.test(it));

/**
 * @param {string} call whose arguments are `a`, `b` and `c`
 * @returns {(a: unknown, b?: unknown, c?: unknown) => any}
 */
function native(call) {
  /** @type {Function | undefined} */
  let compiled;
  return (a, b, c) => {
    try {
      if (compiled) return compiled(a, b, c);
    } catch (error) {
      // V8 drops the code of an idle function, and then cannot parse it again.
      if (!(error instanceof SyntaxError)) throw error;
    }
    setFlagsFromString("--allow-natives-syntax");
    try {
      return (compiled = new Function("a", "b", "c", `return %${call}`))(a, b, c);
    } finally {
      if (!isAllowed) setFlagsFromString("--no-allow-natives-syntax");
    }
  };
}

const statusOf = native("GetOptimizationStatus(a)");
/** The bits that V8 sets for a function that has never been called. */
let idleStatus = 0;

module.exports = {
  hasDictionaryElements: native("HasDictionaryElements(a)"),
  hasFastProperties: native("HasFastProperties(a)"),
  haveSameMap: native("HaveSameMap(a, b)"),
  getPrivate: native("GetPrivateMember(a, b)"),
  setPrivate: native("SetPrivateMember(a, b, c)"),
  /** @param {Function} fn one with a text */
  hasRun: (fn) => (statusOf(fn) & (idleStatus ||= statusOf(() => {}))) !== idleStatus,
};
