// Completes `process`, when a script first names it. `library/process.js` has the parts that the
// event loop needs.
"use strict";

const engine = require("./engine");
const errors = require("./errors");
const EventEmitter = require("./events");

const { declareMissing, declareUnknown, throwArgumentType, throwUnsupported } = errors;
const { defineLazy, processObject: process } = engine;

// The release whose behaviour Lateral follows, which packages choose their code by.
const FOLLOWED_VERSIONS = {
  node: "20.20.2",
  cldr: "48.0",
  icu: "78.2",
  tz: "2025c",
  unicode: "17.0",
  v8: "11.3.244.8-node.38",
  zlib: "1.3.1-e00f703",
};
const EVENTS_NEVER_RAISED = ["multipleResolves", "rejectionHandled"];

// On Windows the case of a name does not matter.
function ignoringCase(environment) {
  const spelled = (name) => {
    if (typeof name !== "string" || Object.hasOwn(environment, name)) return name;
    return Object.keys(environment).find((it) => it.toUpperCase() === name.toUpperCase()) ?? name;
  };
  const traps = "get set has deleteProperty defineProperty getOwnPropertyDescriptor".split(" ");
  const forward = (trap) => (target, name, detail) => Reflect[trap](target, spelled(name), detail);
  return new Proxy(environment, Object.fromEntries(traps.map((trap) => [trap, forward(trap)])));
}

// Every value is a string, and `TZ` sets the time zone.
function newEnvironment() {
  const texts = engine.environment();
  const variables = {};
  const set = (name, value) => {
    const attributes = { value, writable: true, enumerable: true, configurable: true };
    return Reflect.defineProperty(variables, name, attributes);
  };
  for (let k = 0; k < texts.length; k += 2) {
    // Windows hides each drive's working folder under a name such as `=C:`.
    const attributes = { value: texts[k + 1], writable: true, configurable: true };
    Reflect.defineProperty(variables, texts[k], { ...attributes, enumerable: texts[k][0] !== "=" });
  }
  const change = (name, value) => {
    const text = `${value}`.split("\0", 1)[0];
    if (`${name}` !== "" && !name.includes("=")) set(name, text);
    if (name === "TZ") engine.chooseZone(text);
    return true;
  };
  return new Proxy(variables, {
    set: (_, name, value) => change(name, value),
    defineProperty(_, name, { value, configurable, writable, enumerable }) {
      if (configurable && writable && enumerable) return change(name, value);
      const message =
        "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
      errors.throwTypeErrorWith("ERR_INVALID_OBJECT_DEFINE_PROPERTY", message);
    },
    deleteProperty(_, name) {
      if (name === "TZ") engine.chooseZone(undefined);
      return delete variables[name];
    },
  });
}

function emitWarning(warning, type, code) {
  let detail;
  if (typeof type === "object" && type !== null) ({ type, code, detail } = type);
  if (typeof warning === "string") {
    warning = new Error(warning);
    warning.name = typeof type === "string" && type !== "" ? type : "Warning";
    if (typeof code === "string") warning.code = code;
    if (typeof detail === "string") warning.detail = detail;
  } else if (!(warning instanceof Error)) {
    throwArgumentType("warning", "of type string or an instance of Error", warning);
  }
  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  process.nextTick(() => {
    if (isDeprecation && process.throwDeprecation) throw warning;
    process.emit("warning", warning);
  });
}

function printWarning(warning) {
  if (process.env.NODE_NO_WARNINGS === "1") return;
  const code = warning.code ? `[${warning.code}] ` : "";
  const detail = typeof warning.detail === "string" ? `\n${warning.detail}` : "";
  console.error("%s", `(node:${process.pid}) ${code}${warning}${detail}`);
}

// Buffers are part of the heap, so nothing is external to it.
function memoryUsage() {
  const bytes = engine.heapBytes();
  return {
    rss: memoryUsage.rss(),
    heapTotal: bytes,
    heapUsed: bytes,
    external: 0,
    arrayBuffers: 0,
  };
}
memoryUsage.rss = () => engine.residentBytes() ?? throwUnsupported("the resident size here");

function cpuUsage(earlier) {
  const [user, system] = engine.processorTimes() ?? throwUnsupported("process.cpuUsage here");
  return { user: user - (earlier?.user ?? 0), system: system - (earlier?.system ?? 0) };
}

// Only Linux shows the mask to a process that does not also set it.
function umask(mask) {
  if (mask !== undefined) throwUnsupported("setting process.umask");
  if (process.platform !== "linux") throwUnsupported("process.umask here");
  const status = require("./fs").readFileSync("/proc/self/status", "latin1");
  const digits = /^Umask:\s*(\d+)/m.exec(status)?.[1] ?? throwUnsupported("process.umask here");
  return parseInt(digits, 8);
}

function getBuiltinModule(name) {
  const { createRequire, isBuiltin } = require("./module");
  return isBuiltin(errors.requireType(name, "id", "string")) ? createRequire("/")(name) : undefined;
}

const isSignalName = (event) => typeof event === "string" && event.startsWith("SIG");

function onNewListener(event) {
  if (EVENTS_NEVER_RAISED.includes(event)) throwUnsupported(`the process event '${event}'`);
  if (isSignalName(event)) require("./signals").updateSignal(event, true);
}

function onRemovedListener(event) {
  if (isSignalName(event))
    require("./signals").updateSignal(event, process.listenerCount(event) > 0);
}

const { 0: pid, 1: ppid, 2: uid, 3: gid, 4: effectiveUid, 5: effectiveGid } = engine.processIds();
Object.assign(process, {
  title: engine.commandName(),
  version: "v" + FOLLOWED_VERSIONS.node,
  versions: FOLLOWED_VERSIONS,
  arch: engine.architecture(),
  platform: engine.platform(),
  release: { name: "node", lts: "Iron" },
  domain: null,
  execArgv: [],
  pid,
  argv0: engine.commandName(),
  sourceMapsEnabled: false,
  cwd: () => require("./file-calls").callFiles("uv_cwd", "workingFolder"),
  cpuUsage,
  emitWarning,
  getBuiltinModule,
  hasUncaughtExceptionCaptureCallback: () => false,
  kill: (pid, signal) => require("./signals").kill(pid, signal),
  memoryUsage,
  umask,
});
if (uid === undefined) declareUnknown(process, "process", "ppid");
else {
  Object.assign(process, {
    ppid,
    getuid: () => uid,
    geteuid: () => effectiveUid,
    getgid: () => gid,
    getegid: () => effectiveGid,
  });
}
defineLazy(process, "env", () =>
  engine.platform() === "win32" ? ignoringCase(newEnvironment()) : newEnvironment(),
);
defineLazy(process, "mainModule", engine.mainModule);
defineLazy(process, "stdin", () => require("./standard-input").stdin);
defineLazy(process, "stdout", () => require("./standard-output").stdout);
defineLazy(process, "stderr", () => require("./standard-output").stderr);

const prototype = Object.create(EventEmitter.prototype);
Object.setPrototypeOf(process, prototype);
process.on("warning", printWarning);
process.on("newListener", onNewListener);
process.on("removeListener", onRemovedListener);
// A call of any other function that is missing names it too, as "not a function".
declareMissing(prototype, "process", "chdir resourceUsage");
declareUnknown(
  prototype,
  "process",
  "allowedNodeEnvironmentFlags config debugPort features moduleLoadList report",
);
declareUnknown(FOLLOWED_VERSIONS, "process.versions", "modules napi uv");

exports.process = process;
