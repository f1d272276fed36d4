// The worker in which the browser's own engine runs a script, inside `runners/sandbox.js`'s frame.
// Its first message brings the port that leads to the page.

import { consoleOf } from "./node-console.js";
import { requireFrom } from "./node-modules.js";
import { Process } from "./node-process.js";
import { Outlet } from "./outlet.js";

/** What Lateral has too, and what reaches nothing outside the worker. */
const KEPT_GLOBALS = new Set(
  `AbortController AbortSignal AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt
  BigInt64Array BigUint64Array Boolean CustomEvent DOMException DataView Date DisposableStack Error
  EvalError Event EventTarget FinalizationRegistry Float16Array Float32Array Float64Array Function
  Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map Math NaN Number Object Promise
  Proxy RangeError ReferenceError Reflect RegExp Set String SuppressedError Symbol SyntaxError
  TextDecoder TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array
  Uint8ClampedArray WeakMap WeakRef WeakSet atob btoa crypto decodeURI decodeURIComponent encodeURI
  encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt performance
  queueMicrotask structuredClone undefined unescape`.split(/\s+/),
);

/** @type {Process | undefined} */
let running;

/** The frame's policy is what stops requests. This leaves a script no way to flood the page either. */
function removeWebGlobals() {
  for (let it = globalThis; it !== EventTarget.prototype; it = Object.getPrototypeOf(it)) {
    const names = Object.getOwnPropertyNames(it).filter((name) => !KEPT_GLOBALS.has(name));
    for (const name of names) Reflect.deleteProperty(it, name);
  }
}

/** @type {(job: Job, send: (message: WorkerMessage) => void) => void} */
function run({ path, text, args, files }, send) {
  const outlet = new Outlet(send);
  const encoder = new TextEncoder();
  /** @type {(descriptor: number, data: string | Uint8Array) => void} */
  function print(descriptor, data) {
    if (process.hasEnded) return;
    outlet.write(descriptor, data instanceof Uint8Array ? data : encoder.encode(data));
  }
  const process = new Process(["lateral", path, ...args], print, (status) => {
    send({ type: "answer", value: outlet.finish(status) });
  });
  running = process;
  Object.assign(globalThis, process.globals, { console: consoleOf(print), global: globalThis });
  files.set(path, encoder.encode(text));
  process.run(() => requireFrom(files, (path, bytes) => outlet.writeFile(path, bytes))(path));
}

onmessage = ({ ports: [port] }) => {
  // A script may replace `postMessage` on the prototype, and must not be given the port that way.
  const send = port.postMessage.bind(port);
  port.onmessage = ({ data }) => run(data.job, send);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    running?.fail(event.reason);
  });
  addEventListener("error", (event) => {
    event.preventDefault();
    running?.fail(event.error);
  });
  removeWebGlobals();
  send({ type: "answer" });
};
