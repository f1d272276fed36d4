"use strict";
// What `explain` and `stats` tell.

const statistics = {
  calls: { v8: 0, cpu: 0, gpu: 0 },
  iterations: { serial: 0, cpu: 0, gpu: 0 },
  bytesIn: 0,
  bytesOut: 0,
  /** @type {string | null} */
  adapter: null,
  gpuBytes: 0,
};

const PLACES = { v8: "in V8", cpu: "in Lateral on the CPU", gpu: "in Lateral on the GPU" };

class Explanation {
  /**
   * @param {"v8" | "cpu" | "gpu" | null} device
   * @param {string} reason
   * @param {import("../index").Loop[]} loops
   */
  constructor(device, reason, loops = []) {
    this.device = device;
    this.reason = reason;
    this.iterations = { serial: 0, cpu: 0, gpu: 0 };
    for (const loop of loops) addIterations(this.iterations, loop.iterations);
    this.loops = loops;
  }

  toString() {
    const loops = this.loops.map(({ name, line, iterations: { serial, cpu, gpu }, reason }) => {
      const counts = `${gpu} on the GPU, ${cpu} on CPU lanes, ${serial} serial`;
      return `\n  ${name}:${line}: ${counts}${reason ? `; ${reason}` : ""}`;
    });
    const start = this.device ? `Runs ${PLACES[this.device]}` : "Has not run";
    return `${start}: ${this.reason}${loops.join("")}`;
  }
}

/** @type {(total: import("./addon").Iterations, more: import("./addon").Iterations) => void} */
function addIterations(total, more) {
  total.serial += more.serial;
  total.cpu += more.cpu;
  total.gpu += more.gpu;
}

/** @param {import("./addon").Report} report Gives those of the program's loops that have run. */
const loopsOf = (report) =>
  report.loops
    .filter(
      ({ file, iterations: { serial, cpu, gpu } }) =>
        file !== "lateral-js" && serial + cpu + gpu > 0,
    )
    .map(({ file, line, tier, iterations, reason }) => ({
      name: file,
      line,
      tier,
      iterations,
      reason,
    }));

/**
 * @param {import("./addon").Report} report
 * @param {string} reason
 */
function explainRun(report, reason) {
  const loops = loopsOf(report);
  statistics.adapter = report.adapter;
  statistics.gpuBytes = report.gpu_bytes;
  return new Explanation(
    loops.some((loop) => loop.iterations.gpu > 0) ? "gpu" : "cpu",
    reason,
    loops,
  );
}

/**
 * The report of a call's slices so far, with one more.
 * @param {import("./addon").Report | undefined} earlier
 * @param {import("./addon").Report} later
 */
function mergeReports(earlier, later) {
  for (const loop of earlier?.loops ?? []) {
    const same = later.loops.find((it) => it.file === loop.file && it.line === loop.line);
    if (same) addIterations(same.iterations, loop.iterations);
    else later.loops.push(loop);
  }
  return later;
}

/** @param {Explanation} explanation */
function countCall({ device, iterations }) {
  if (device) statistics.calls[device]++;
  addIterations(statistics.iterations, iterations);
}

module.exports = { Explanation, countCall, explainRun, loopsOf, mergeReports, statistics };
