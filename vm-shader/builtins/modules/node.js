// Loads node's own modules. They are the CommonJS files of `../node/`, and cost nothing until a
// script uses one. The file of `fs/promises` is `fs-promises.js`.

const NODE_MODULE_NAMES =
  " assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram" +
  " diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector" +
  " inspector/promises module net os path path/posix path/win32 perf_hooks process punycode" +
  " querystring readline readline/promises repl stream stream/consumers stream/promises stream/web" +
  " string_decoder timers timers/promises tls trace_events tty url util util/types v8 vm wasi" +
  " worker_threads zlib ";
// These need their `node:`.
const PREFIXED_MODULE_NAMES = " sea test test/reporters ";

// Each file's `module` by its name, once there are any.
let nodeFiles = undefined;

// The exports of a file, or `undefined` if there is none of that name.
function loadNodeFile(name) {
  const known = nodeFiles?.[name];
  if (known !== undefined) return known.exports;
  const topLevel = __host.loadNodeModule(flatten(name));
  if (topLevel === undefined) return undefined;
  nodeFiles ??= { __proto__: null, engine: { exports: newEngineBindings() } };
  const module = { exports: {} };
  const require = (path) => loadNodeFile(substring(path, "./".length, path.length));
  nodeFiles[name] = module;
  try {
    __call(topLevel, undefined, module.exports, require, module);
  } catch (error) {
    delete nodeFiles[name];
    throw error;
  }
  return module.exports;
}

function requireNodeModule(path) {
  const name = substring(path, "node:".length, path.length);
  switch (name) {
    case "console":
      return consoleObject;
    case "process":
      return loadNodeFile("process").process;
    case "assert/strict":
      return loadNodeFile("assert").strict;
  }
  if (!listHasWord(NODE_MODULE_NAMES, name) && !listHasWord(PREFIXED_MODULE_NAMES, name)) {
    throw codedError("ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: " + path);
  }
  const slash = stringIndexOf(name, "/", 0);
  const file =
    slash < 0 ? name : `${substring(name, 0, slash)}-${substring(name, slash + 1, name.length)}`;
  const found = loadNodeFile(file) ?? loadNodeFile("absent-modules").absentModule(name);
  return found ?? throwUnsupported("the module " + path);
}

// Its first use makes it a plain property. `listing` is `PROPERTY_ENUMERABLE` or 0.
function defineLazy(holder, name, make, listing) {
  const attributes = PROPERTY_HIDDEN | listing;
  // An assignment to an heir, such as a subclass, must leave the holder as it is.
  const set = function (value) {
    if (this === holder || !__hasTag(this, TAG_OBJECT)) defineData(holder, name, value, attributes);
    else __define(this, name, value);
  };
  const get = () => {
    const value = make();
    if (isExtensible(holder)) defineData(holder, name, value, attributes);
    return value;
  };
  defineData(
    holder,
    name,
    newAccessor(get, set),
    PROPERTY_ACCESSOR | PROPERTY_CONFIGURABLE | listing,
  );
}

// A global that one of the files exports.
function defineNodeGlobal(name, file) {
  defineLazy(globalObject, name, () => loadNodeFile(file)[name], 0);
}

defineLazy(
  consoleObject,
  "Console",
  () => loadNodeFile("console-class").Console,
  PROPERTY_ENUMERABLE,
);
defineNodeGlobal("PerformanceEntry", "user-timing");
defineNodeGlobal("PerformanceMark", "user-timing");
defineNodeGlobal("PerformanceMeasure", "user-timing");
defineNodeGlobal("process", "process");
defineNodeGlobal("Intl", "intl");
defineNodeGlobal("Buffer", "buffer");
defineNodeGlobal("atob", "buffer");
defineNodeGlobal("btoa", "buffer");
defineNodeGlobal("TextDecoder", "text-codecs");
defineNodeGlobal("TextEncoder", "text-codecs");
defineNodeGlobal("URL", "url");
defineNodeGlobal("structuredClone", "structured-clone");
defineNodeGlobal("AbortController", "abort");
defineNodeGlobal("AbortSignal", "abort");
defineNodeGlobal("CustomEvent", "event-target");
defineNodeGlobal("Event", "event-target");
defineNodeGlobal("EventTarget", "event-target");
defineNodeGlobal("DOMException", "errors");
