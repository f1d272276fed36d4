"use strict";
// Reaches what `[[Scopes]]` does not give: an arrow's `this`, whether a variable is initialised, and
// a way to assign it. The debugger steps into the function, makes closures in its frame, and ends
// the call before its first statement.

const { ROOTS, inertArguments } = require("../graph/format");
const { getConnection, tray, withObjectId, withTray } = require("./closures");
const { hasBaselineCode } = require("./natives");

/** @typedef {{ get: () => unknown, set: (value: unknown) => void }} Handle */

/** Only an evaluation with a timeout recovers from being terminated. */
const TIMEOUT_MS = 60_000;
const MAX_STEPS = 8;
const LINE_STARTS = [0, 1].map((lineNumber) => ({ lineNumber, columnNumber: 0 }));

/** @type {WeakMap<Function, Map<string, Handle>>} They keep working once the debugger is off. */
const handles = new WeakMap();
/** @type {Map<string, string>} The address of each script that the debugger has listed. */
const urls = new Map();
let isEnabled = false;

/** A person's own debugger would take the pause for theirs, and wait. */
function enableDebugger() {
  const connection = getConnection();
  if (!connection || require("node:inspector").url()) return undefined;
  if (!isEnabled) {
    /** @param {any} event */
    const note = ({ params }) => urls.set(params.scriptId, params.url);
    connection.session.on("Debugger.scriptParsed", note);
    connection.post("Debugger.enable");
    connection.post("Debugger.setSkipAllPauses", { skip: false });
    connection.session.off("Debugger.scriptParsed", note);
    isEnabled = true;
  }
  return connection;
}

/** The debugger slows promises while it is on. Turning it off would lose V8's counts of coverage. */
function releaseDebugger() {
  if (!isEnabled) return;
  isEnabled = false;
  if (!process.env.NODE_V8_COVERAGE) getConnection()?.post("Debugger.disable");
  else getConnection()?.post("Debugger.setSkipAllPauses", { skip: true });
}

/**
 * Whether the debugger is sure to stop in the function, which would otherwise run to its end.
 *
 * V8's baseline code never stops. A breakpoint makes V8 drop it, but V8 can miss a closure when
 * another of the same text has been optimised. One in a built-in makes it drop all such code.
 * @type {(connection: import("./closures").Connection, fn: Function) => boolean}
 */
function makeStoppable(connection, fn) {
  for (const target of [fn, ROOTS.unescape]) {
    if (!hasBaselineCode(fn)) return true;
    withObjectId(connection, target, (objectId) => {
      const breakpoint = connection.post("Debugger.setBreakpointOnFunctionCall", { objectId });
      connection.post("Debugger.removeBreakpoint", breakpoint);
    });
  }
  return !hasBaselineCode(fn);
}

/**
 * @param {import("./closures").Connection} connection
 * @param {string} call an expression that enters the function
 * @param {string} expression which is evaluated in its frame
 */
function evaluateInside({ session, post }, call, expression) {
  /** @type {{ depth: number, scriptId: string } | undefined} Where the evaluation first paused. */
  let start;
  let steps = 0;
  /** @param {any} event */
  const onPause = ({ params: { callFrames } }) => {
    const [{ callFrameId, location }] = callFrames;
    const { depth, scriptId } = (start ??= {
      depth: callFrames.length,
      scriptId: location.scriptId,
    });
    // Once the evaluation has ended, a termination would end the program's own code.
    if (callFrames.at(-depth)?.location.scriptId !== scriptId) return void post("Debugger.resume");
    tray.value.hasPaused = true;
    const isInside = callFrames.length > depth;
    // Each pause takes some milliseconds, so there are none on the way.
    const skipList = [{ scriptId, start: LINE_STARTS[0], end: LINE_STARTS[1] }];
    if (!isInside && steps++ < MAX_STEPS) return void post("Debugger.stepInto", { skipList });
    if (isInside) post("Debugger.evaluateOnCallFrame", { callFrameId, expression, silent: true });
    post("Debugger.resume", { terminateOnResume: true });
  };
  // If nothing pauses, the function must not run.
  const guarded = `debugger; $$lateralTray.value.hasPaused && ${call}`;
  session.on("Debugger.paused", onPause);
  try {
    post("Runtime.evaluate", { expression: guarded, timeout: TIMEOUT_MS });
  } catch {
    // The session reports the termination as a failure.
  } finally {
    session.off("Debugger.paused", onPause);
  }
}

/**
 * @param {Function} fn
 * @param {import("./portable").Portable} portable
 * @param {string[]} names of its outer variables, or `this`
 * @returns {Map<string, Handle> | undefined} `undefined` if they cannot be reached
 */
function handlesOf(fn, portable, names) {
  const known = handles.get(fn) ?? new Map();
  if (names.every((name) => known.has(name))) return known;
  const entry = portable.entryOf(fn, names);
  const connection = entry && enableDebugger();
  if (!connection || !makeStoppable(connection, entry.fn)) return undefined;
  const made = names.map((name) => {
    const set = name === "this" ? "" : `set: ($$value) => void (${name} = $$value)`;
    return `{ get: () => ${name}, ${set} }`;
  });
  const job = { fn: entry.fn, args: inertArguments(entry.keys), made: undefined };
  tray.value = job;
  const call = `${entry.isConstructed ? "new " : ""}(0, $$lateralTray.value.fn)(...$$lateralTray.value.args)`;
  withTray(() =>
    evaluateInside(
      connection,
      entry.isGenerator ? `${call}.next()` : call,
      `void ($$lateralTray.value.made = [${made}])`,
    ),
  );
  tray.value = undefined;
  if (!job.made) return undefined;
  names.forEach((name, i) => known.set(name, job.made?.[i]));
  handles.set(fn, known);
  return known;
}

/** @param {string} scriptId */
function urlOf(scriptId) {
  if (!urls.has(scriptId) && !isEnabled) {
    enableDebugger();
    releaseDebugger();
  }
  return urls.get(scriptId);
}

module.exports = { handlesOf, releaseDebugger, urlOf };
