// A page has no race between engines: every call goes to the worker, or is an error.

import { storageOf } from "../../lib/device-array.js";
import { Obstacle } from "../../lib/graph/format.js";
import { Explanation } from "../../lib/reports.js";
import { Call, refusalOf } from "../call.js";
import { inTurn, stopEngine } from "./engine.js";

/** @typedef {import("../../lib/job").Job} Job */
/** @typedef {import("../../lib/steps").Steps<any>} Steps */

/** @type {Record<string, string>} */
const PLACES = { auto: "in Lateral", cpu: "on the CPU", gpu: "on the GPU" };

/** @type {(job: Job, call: import("../../lib/job").Call) => ReturnType<Call["make"]>} */
async function callInWorker(job, parts) {
  const { limit } = job;
  limit?.check();
  const call = new Call(job, parts);
  let stage = "waiting";
  const outcome = inTurn(async () => {
    try {
      limit?.check();
      stage = "running";
      return await call.make();
    } finally {
      stage = "ended";
      call.end();
    }
  });
  if (!limit) return outcome;
  await limit.race(outcome.catch(() => {}));
  if (stage === "ended") return outcome;
  if (stage === "running") stopEngine();
  limit.check();
  return outcome;
}

/** @type {(job: Job, call: import("../../lib/job").Call) => Steps} Only `device: "v8"` leads here. */
function* callInPage({ history, limit }, [fn, receiver, given]) {
  const args = [...given];
  const storages = [...new Set(given.map(storageOf))].filter((it) => it !== undefined);
  const arrays = [];
  for (const storage of storages) arrays.push(yield Promise.resolve(storage.current().copy()));
  for (const [i, it] of given.entries()) {
    const storage = storageOf(it);
    if (storage) args[i] = arrays[storages.indexOf(storage)];
  }
  limit?.check();
  const value = Reflect.apply(fn, receiver, args);
  for (const [i, storage] of storages.entries()) if (storage.version) storage.replace(arrays[i]);
  history.note(new Explanation("v8", "`device` asks for it"));
  return args.includes(value) ? given[args.indexOf(value)] : value;
}

/** @type {(job: Job, call: import("../../lib/job").Call) => Steps} */
function* run(job, call) {
  if (job.device === "v8") return yield* callInPage(job, call);
  let outcome;
  try {
    outcome = yield callInWorker(job, call);
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    job.history.last = new Explanation(null, refusalOf(error));
    const message = `Cannot run ${PLACES[job.device]}: ${refusalOf(error)}`;
    throw Object.assign(new Error(message), { code: "ERR_LATERAL_DEVICE" });
  }
  if (outcome.hasThrown) throw outcome.value;
  return outcome.value;
}

/** @type {typeof import("../../lib/schedule").runRange} */
export const runRange = (job, { part, from, to, state }) =>
  run(job, [part, undefined, [from, to, state, ...job.args]]);

/** @type {typeof import("../../lib/schedule").runWhole} */
export const runWhole = (job, fn, receiver) => run(job, [fn, receiver, job.args]);
