// What node has and Lateral lacks. Any use fails with the name. The globals are absent, so that a
// script which tests `typeof` first takes its other way.

const MISSING_GLOBALS =
  " AbortController AbortSignal Atomics Blob BroadcastChannel CompressionStream" +
  " CustomEvent DOMException DecompressionStream Event EventTarget File FinalizationRegistry" +
  " FormData Headers Intl MessageChannel PerformanceObserver ReadableStream Request Response" +
  " SharedArrayBuffer TransformStream URLSearchParams WeakRef" +
  " WebAssembly WritableStream crypto fetch ";

// For reading a name that nothing declares.
function throwMissingGlobal(name) {
  if (listHasWord(MISSING_GLOBALS, name)) throwUnsupported(name);
  throwReferenceError(name + " is not defined");
}

// Reading one of the properties fails.
function declareMissing(holder, owner, names) {
  for (let k = 0; k < names.length; k++) {
    const name = names[k];
    const accessor = newAccessor(() => throwUnsupported(`${owner}.${name}`), undefined);
    defineData(holder, name, accessor, PROPERTY_ACCESSOR | PROPERTY_CONFIGURABLE);
  }
}

declareMissing(processObject, "process", ["chdir", "cpuUsage", "kill", "resourceUsage"]);
declareMissing(standardOutput, "process.stdout", ["end", "on", "once"]);

// Remembering the last match would make every match a write to shared state, and so every loop
// that matches serial.
declareMissing(RegExp, "RegExp", ["$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", "$&"]);
declareMissing(RegExp, "RegExp", ["lastMatch", "lastParen", "leftContext", "rightContext"]);
