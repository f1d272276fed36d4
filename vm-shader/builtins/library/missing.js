// What node has and Lateral lacks. `typeof` answers as in node, so that a script which only looks
// still runs, and any use fails with the name.

function missingFeature(name, isFunction) {
  const fail = () => throwUnsupported(name);
  const traps = {
    __proto__: null,
    apply: fail,
    construct: fail,
    get: fail,
    has: fail,
    ownKeys: fail,
  };
  return new Proxy(isFunction ? missingFunction : {}, traps);
}

function missingFunction() {}
defineConstructor(missingFunction, {});

function declareMissing(holder, prefix, isFunction, names) {
  for (let k = 0; k < names.length; k++) {
    const name = names[k];
    if (hasOwn(holder, name)) continue;
    defineData(
      holder,
      name,
      missingFeature(prefix + name, isFunction),
      PROPERTY_WRITABLE | PROPERTY_CONFIGURABLE,
    );
  }
}

declareMissing(globalObject, "", false, ["Atomics", "Intl", "WebAssembly", "crypto"]);
declareMissing(globalObject, "", true, [
  "AbortController",
  "AbortSignal",
  "Blob",
  "BroadcastChannel",
  "Buffer",
  "CompressionStream",
  "CustomEvent",
  "DOMException",
  "DecompressionStream",
  "Event",
  "EventTarget",
  "File",
  "FinalizationRegistry",
  "FormData",
  "Headers",
  "MessageChannel",
  "PerformanceObserver",
  "ReadableStream",
  "Request",
  "Response",
  "SharedArrayBuffer",
  "TextDecoder",
  "TextEncoder",
  "TransformStream",
  "URL",
  "URLSearchParams",
  "WeakRef",
  "WritableStream",
  "atob",
  "btoa",
  "eval",
  "fetch",
  "structuredClone",
]);
declareMissing(processObject, "process.", false, ["stdin", "versions"]);
declareMissing(processObject, "process.", true, [
  "chdir",
  "cpuUsage",
  "cwd",
  "emit",
  "emitWarning",
  "kill",
  "memoryUsage",
]);
declareMissing(performanceObject, "performance.", true, ["mark", "measure"]);
