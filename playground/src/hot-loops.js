// Ranks the loops of a run's report, for the margin and for the Loops pane.

import { sentence } from "./wording.js";

/** A loop that was not launched is hot if it took this much of the run. */
const HOT_SHARE = 0.01;

export const PLACE_NAMES = { gpu: "GPU", cpu: "CPU", serial: "Serial", blocked: "Blocked" };

/**
 * @typedef {object} HotLoop
 * @property {keyof typeof PLACE_NAMES} place where most of its iterations ran
 * @property {number} share
 * @property {number} milliseconds with the loops and the calls inside it
 * @property {string} why what kept it serial or off the GPU, if anything did
 * @property {LoopReport} report
 */

/** @type {(loop: LoopReport) => HotLoop["place"]} */
function placeOf({ iterations: { serial, cpu, gpu }, blocker }) {
  if (serial >= cpu + gpu) return blocker ? "blocked" : "serial";
  return gpu >= cpu ? "gpu" : "cpu";
}

/** @type {(outcome: Outcome) => HotLoop[]} */
export function hotLoopsOf({ report, milliseconds }) {
  const loops = (report?.loops ?? []).map((loop) => ({
    place: placeOf(loop),
    share: loop.time_share ?? 0,
    milliseconds: (loop.time_share ?? 0) * milliseconds,
    why: loop.reason ? sentence(loop.reason) : "",
    report: loop,
  }));
  const hot = loops.filter((loop) => loop.share >= HOT_SHARE || loop.report.launches > 0);
  return hot.sort((a, b) => b.share - a.share);
}
