// The signals that `process` raises as events, and `process.kill`.
"use strict";

const engine = require("./engine");
const { throwArgumentType, throwCoded, throwUnsupported } = require("./errors");

const { processObject: process } = engine;

const signalNumbers = { __proto__: null, ...Object.fromEntries(engine.signalNames()) };

// Follows a change in the listeners of an event.
function updateSignal(name, hasListeners) {
  const number = signalNumbers[name];
  if (number === undefined) return;
  const listener = hasListeners ? () => process.emit(name, name, number) : undefined;
  if (require("./outside").setSignalListener(number, listener) || !hasListeners) return;
  if (name !== "SIGKILL" && name !== "SIGSTOP") throwUnsupported(`listening for ${name} here`);
  const details = { errno: -22, code: "EINVAL", syscall: "uv_signal_start" };
  throw Object.assign(new Error("uv_signal_start EINVAL"), details);
}

function kill(pid, signal = "SIGTERM") {
  if (`${pid | 0}` !== `${pid}`) throwArgumentType("pid", "of type number", pid);
  const number = Number.isInteger(signal) ? signal : signalNumbers[signal];
  if (number === undefined)
    throwCoded(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  if (Number(pid) !== process.pid) throwUnsupported("process.kill for another process");
  return number === 0 || engine.raiseSignal(number) || throwUnsupported(`sending ${signal} here`);
}

module.exports = { kill, signalNumbers, updateSignal };
