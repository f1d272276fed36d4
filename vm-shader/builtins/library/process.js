// `performance`, and the parts of `process` that the event loop needs. `node/process.js` adds the
// rest when a script first names it.

let chosenExitCode;
let isExiting = false;

// Returns whether anything listened. Nothing can until `process` is complete.
function emitProcessEvent(event, values) {
  if (nodeFiles?.process === undefined) return false;
  return __callList(processObject.emit, processObject, joinLists([event], values));
}

function setExitCode(code) {
  if (code !== undefined && code !== null) {
    const number = typeof code === "string" && code !== "" ? +code : code;
    if (!__isNumber(number) || number !== number) throwArgumentType("code", "of type number", code);
    if (number % 1 !== 0) {
      throwRangeError(
        `The value of "code" is out of range. It must be an integer. Received ${code}`,
      );
    }
  }
  chosenExitCode = code;
}

// Tells the listeners, once, and gives the exit status.
function announceExit() {
  if (!isExiting) {
    isExiting = true;
    emitProcessEvent("exit", [chosenExitCode | 0]);
  }
  return chosenExitCode | 0;
}

function elapsedNanoseconds() {
  return __floor(__host.now() * 1e6);
}

function hrtime(earlier = undefined) {
  let nanoseconds = elapsedNanoseconds();
  if (earlier !== undefined) {
    if (!isArray(earlier)) throwArgumentType("time", "an instance of Array", earlier);
    if (earlier.length !== 2) {
      const message = `The value of "time" is out of range. It must be 2. Received ${earlier.length}`;
      throw withCode(newError(rangeErrorPrototype, message), "ERR_OUT_OF_RANGE");
    }
    nanoseconds -= earlier[0] * 1e9 + earlier[1];
  }
  const seconds = __floor(nanoseconds / 1e9);
  return [seconds, nanoseconds - seconds * 1e9];
}
defineMethods(hrtime, {
  bigint() {
    return BigInt(elapsedNanoseconds());
  },
});

function listFromHost(block) {
  return arrayFromBlock(block, __length(block));
}

const processObject = {
  argv: [],
  execPath: "",
  hrtime,
  get exitCode() {
    return chosenExitCode;
  },
  set exitCode(code) {
    setExitCode(code);
  },
  exit(code) {
    if (code !== undefined) setExitCode(code);
    __host.exit(announceExit());
  },
  uptime() {
    return __host.now() / 1000;
  },
  nextTick(callback, ...values) {
    requireCallback(callback);
    enqueueJob(tickJobs, callWithList, callback, values);
  },
};
defineToStringTag(processObject, "process");
defineGlobal("global", globalObject);

function callUserTiming(name, values) {
  return __callList(loadNodeFile("user-timing")[name], undefined, values);
}

const performanceObject = {};
let startedAt = undefined;
defineMethods(performanceObject, {
  get timeOrigin() {
    return (startedAt ??= __host.wallClock() - __host.now());
  },
  now() {
    return __inLane() ? readClockInLane(CLOCK_PROCESS) : __host.now();
  },
  clearMarks: (...values) => callUserTiming("clearMarks", values),
  clearMeasures: (...values) => callUserTiming("clearMeasures", values),
  getEntries: (...values) => callUserTiming("getEntries", values),
  getEntriesByName: (...values) => callUserTiming("getEntriesByName", values),
  getEntriesByType: (...values) => callUserTiming("getEntriesByType", values),
  mark: (...values) => callUserTiming("mark", values),
  measure: (...values) => callUserTiming("measure", values),
});
defineGlobal("performance", performanceObject);
