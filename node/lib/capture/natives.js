"use strict";
// Asks V8 what only its own runtime functions can tell. Their syntax is allowed just while one of
// these is compiled. Some end the process if they get a proxy or a bound function.

const { setFlagsFromString } = require("node:v8");

const MAX_TRIES = 100;
const isAllowed = process.execArgv.some((it) => /^--allow[-_]natives[-_]syntax$/.test(it));

/**
 * @param {string} call whose arguments are `a`, `b` and `c`
 * @returns {(a: unknown, b?: unknown, c?: unknown) => any}
 */
function native(call) {
  /** @type {Function | undefined} */
  let compiled;
  /** @type {ReturnType<typeof native>} */
  const compileAndCall = (a, b, c) => {
    setFlagsFromString("--allow-natives-syntax");
    try {
      return (compiled = new Function("a", "b", "c", `return %${call}`))(a, b, c);
    } finally {
      if (!isAllowed) setFlagsFromString("--no-allow-natives-syntax");
    }
  };
  return (a, b, c) => {
    for (let tries = 1; ; tries++) {
      try {
        return compiled ? compiled(a, b, c) : compileAndCall(a, b, c);
      } catch (error) {
        // V8 drops the code of an idle function, and then cannot parse it again. The flag is the
        // whole process's, so another thread may also clear it too soon.
        if (!(error instanceof SyntaxError) || tries === MAX_TRIES) throw error;
        compiled = undefined;
      }
    }
  };
}

const statusOf = native("GetOptimizationStatus(a)");
const BASELINE_STATUS = 1 << 15;
/** The bits that V8 sets for a function that has never been called. */
let idleStatus = 0;

module.exports = {
  hasDictionaryElements: native("HasDictionaryElements(a)"),
  hasFastProperties: native("HasFastProperties(a)"),
  haveSameMap: native("HaveSameMap(a, b)"),
  scriptOf: native("FunctionGetScriptSource(a)"),
  getPrivate: native("GetPrivateMember(a, b)"),
  setPrivate: native("SetPrivateMember(a, b, c)"),
  /** @param {Function} fn */
  hasBaselineCode: (fn) => (statusOf(fn) & BASELINE_STATUS) !== 0,
  /** @param {Function} fn one with a text */
  hasRun: (fn) => (statusOf(fn) & (idleStatus ||= statusOf(() => {}))) !== idleStatus,
};
