// What the measured processes share.

"use strict";

const TIMED_CALLS = 7;
const LEAST_WARM_MS = 1000;

const name = process.argv[2];
const options = JSON.parse(process.argv[3] ?? "{}");

async function time(call) {
  const start = performance.now();
  const result = await call();
  return { ms: performance.now() - start, result };
}

/** Calls until `isWarm` or `--warm` says to stop, and then takes the median of some more calls. */
async function timeWarm(call, isWarm = () => true) {
  const start = performance.now();
  const first = await time(call);
  const elapsed = () => performance.now() - start;
  while (elapsed() < LEAST_WARM_MS || (!isWarm() && elapsed() < 1000 * options.warm)) await call();
  const runs = [];
  while (runs.length < TIMED_CALLS) runs.push(await time(call));
  return { firstMs: first.ms, ...runs.sort((a, b) => a.ms - b.ms)[TIMED_CALLS >> 1] };
}

/** Times a call of `fn`, which is from lateral-js, and says where it ran. */
async function timeLateral(fn, call) {
  const lateral = require("../../node");
  const tiers = () => {
    const split = lateral.explain(fn).loops.filter(({ iterations: { cpu, gpu } }) => cpu + gpu > 0);
    return [...new Set(split.map((loop) => loop.tier))].join(" and ");
  };
  const wantsGpu = options.device !== "cpu" && lateral.devices().length > 0;
  const isWarm = () =>
    tiers() === "compiled" && (!wantsGpu || lateral.explain(fn).device === "gpu");
  const timed = await timeWarm(call, isWarm);
  const { device } = lateral.explain(fn);
  return { ...timed, note: `${device === "gpu" ? lateral.stats().adapter : device} ${tiers()}` };
}

function report(measure) {
  measure().then((result) => process.send(result, () => process.exit()));
}

module.exports = { name, options, report, time, timeLateral, timeWarm };
