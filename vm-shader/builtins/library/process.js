// `process` and `performance`.

// The release whose behaviour Lateral follows, which packages choose their code by.
const FOLLOWED_NODE_VERSION = "20.20.2";

let chosenExitCode;
let isExiting = false;

// For each event that Lateral raises, a list of `{listener, isOnce}` that is replaced, not changed.
const processListeners = {
  __proto__: null,
  beforeExit: [],
  exit: [],
  uncaughtException: [],
  unhandledRejection: [],
};

function listenersOf(event) {
  return processListeners[event] ?? throwUnsupported(`the process event '${plainText(event)}'`);
}

function addProcessListener(event, listener, isOnce) {
  if (!isCallable(listener)) throwArgumentType("listener", "of type function", listener);
  processListeners[event] = joinLists(joinLists([], listenersOf(event)), [{ listener, isOnce }]);
  return processObject;
}

function removeProcessListener(event, listener) {
  const all = listenersOf(event);
  const kept = [];
  for (let k = 0; k < all.length; k++) if (all[k].listener !== listener) __append(kept, all[k]);
  processListeners[event] = kept;
  return processObject;
}

// Returns whether anything listened.
function emitProcessEvent(event, values) {
  const all = processListeners[event];
  for (let k = 0; k < all.length; k++) {
    if (all[k].isOnce) removeProcessListener(event, all[k].listener);
    __callList(all[k].listener, processObject, values);
  }
  return all.length > 0;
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

const streamMethods = {
  write(text, encoding = undefined, callback = undefined) {
    const stream = this === standardError ? STDERR : STDOUT;
    if (typeof text === "string" && typeof encoding !== "string") writeOutput(stream, text);
    else loadNodeFile("streams").writeChunk(stream, text, encoding);
    if (isCallable(encoding)) callback = encoding;
    if (isCallable(callback)) enqueueJob(tickJobs, callWithList, callback, []);
    return true;
  },
};
const standardOutput = { fd: STDOUT, write: streamMethods.write };
const standardError = { fd: STDERR, write: streamMethods.write };

function elapsedNanoseconds() {
  return __floor(__host.now() * 1e6);
}

function hrtime(earlier = undefined) {
  let nanoseconds = elapsedNanoseconds();
  if (earlier !== undefined) {
    if (!isArray(earlier)) throwArgumentType("time", "an instance of Array", earlier);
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

// Most scripts never read it, so it is made on first use.
let environmentVariables;

const processObject = {
  argv: [],
  stdout: standardOutput,
  stderr: standardError,
  hrtime,
  get env() {
    if (environmentVariables === undefined) {
      const texts = listFromHost(__host.environment());
      environmentVariables = {};
      for (let k = 0; k < texts.length; k += 2)
        __define(environmentVariables, texts[k], texts[k + 1]);
    }
    return environmentVariables;
  },
  get platform() {
    return __host.platform();
  },
  get arch() {
    return __host.architecture();
  },
  get pid() {
    return __host.processId();
  },
  get execPath() {
    return __load(__host.arguments(), 1);
  },
  get stdin() {
    return loadNodeFile("streams").stdin;
  },
  version: "v" + FOLLOWED_NODE_VERSION,
  versions: { node: FOLLOWED_NODE_VERSION },
  cwd() {
    return loadNodeFile("file-calls").callFiles("uv_cwd", "workingFolder");
  },
  memoryUsage() {
    const bytes = __host.heapBytes();
    const usage = { heapTotal: bytes, heapUsed: bytes };
    declareMissing(usage, "process.memoryUsage()", ["rss", "external", "arrayBuffers"]);
    return usage;
  },
  emitWarning(warning) {
    printWarning(plainText(warning?.message ?? warning));
  },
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
  on(event, listener) {
    return addProcessListener(event, listener, false);
  },
  once(event, listener) {
    return addProcessListener(event, listener, true);
  },
  off(event, listener) {
    return removeProcessListener(event, listener);
  },
};
processObject.addListener = processObject.on;
processObject.removeListener = processObject.off;
defineToStringTag(processObject, "process");
defineGlobal("process", processObject);
defineGlobal("global", globalObject);

const performanceObject = {};
let startedAt = undefined;
defineMethods(performanceObject, {
  get timeOrigin() {
    return (startedAt ??= __host.wallClock() - __host.now());
  },
  now() {
    return __host.now();
  },
});
defineGlobal("performance", performanceObject);
