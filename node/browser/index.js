// The package's public face in a page. `index.d.ts` and docs/browser.md describe it.

import { keptInV8 } from "../lib/capture/opaque.js";
import { DeviceArray, upload } from "../lib/device-array.js";
import { historyOf } from "../lib/history.js";
import {
  auto as wrap,
  checkFunction,
  checkOptions,
  operations,
  wrapped,
} from "../lib/operations.js";
import { Explanation, statistics } from "../lib/reports.js";
import { withScope } from "../lib/scope.js";
import { finishAsync } from "../lib/steps.js";
import { captureCall, refusalOf } from "./call.js";

const auto = wrap.bind(undefined, finishAsync, true);
/** @type {Record<string, Function>} */
const promises = { auto };
/** @type {Record<string, Function>} */
const blocking = {};
for (const [name, steps] of Object.entries(operations)) {
  promises[name] = (/** @type {unknown[]} */ ...args) =>
    finishAsync(Reflect.apply(steps, undefined, [true, ...args]));
  blocking[name] = () => {
    throw new TypeError(`A page cannot wait for ${name}(). Use promises.${name}()`);
  };
}

/**
 * @param {Function} subject
 * @param {import("../index").Options} [given]
 */
function explain(subject, given) {
  checkFunction(subject);
  const { fn, options = given } = wrapped.get(subject) ?? { fn: subject };
  const { scope } = checkOptions(options);
  const { last } = historyOf(fn);
  if (last) return last;
  try {
    captureCall([withScope(fn, scope)], scope);
    return new Explanation(null, "nothing in its text keeps it out of Lateral");
  } catch (error) {
    return new Explanation(null, refusalOf(/** @type {Error} */ (error)));
  }
}

const stats = () => structuredClone(statistics);

async function devices() {
  const info = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
  if (!info) return [];
  return [info.description || `${info.vendor} ${info.architecture}`.trim() || "WebGPU"];
}

const others = { explain, upload, stats, devices };
for (const fn of [blocking, promises, others].flatMap(Object.values)) {
  keptInV8.set(fn, "a function of lateral-js");
}

export const { map, filter, reduce, mapReduce, sum, avg, min, max } = blocking;
export { DeviceArray, auto, devices, explain, promises, stats, upload };
export default { ...blocking, ...others, auto, promises, DeviceArray };
