"use strict";
// How much faster more workers are, and what one chunk costs.
// Usage: node benches/cluster/scaling.js [seconds that a job takes on one worker, by default 20]

const assert = require("node:assert/strict");
const { range } = require("../../node/cluster");
const { Sizer } = require("../../node/lib/cluster/sizing");
const { infoOf, machine, pinnedTo, threads, timed, withCluster } = require("./common");

const JOB_SECONDS = Number(process.argv[2] ?? 20);
const WARM_SECONDS = JOB_SECONDS / 20;

/** @param {number} seed A figure from a random walk. */
function walk(seed) {
  let [state, place, total] = [seed | 0, 0, 0];
  for (let step = 0; step < 50_000; step++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    place = 0.999 * place + state / 2 ** 31;
    total += Math.sqrt(1 + place * place);
  }
  return total / 50_000;
}

/** @param {import("../../node/cluster").Cluster} cluster Compiles the code, and gives items a second. */
async function warmUp(cluster) {
  await cluster.sum(range(500), walk);
  for (let count = 500; ; count *= 2) {
    const { seconds } = await timed(() => cluster.sum(range(count), walk));
    if (seconds > WARM_SECONDS) return count / seconds;
  }
}

/** @type {(workers: number, cores: number) => Promise<void>} */
async function compare(workers, cores) {
  const all = threads();
  const title = `${workers} workers of ${cores} ${cores === 1 ? "core" : "cores"}`;
  if (all.length < workers * cores) return console.log(`${title}: too few threads here`);
  // A worker with one thread leaves the other thread of its core alone, if it can.
  const stride = Math.min(2, Math.floor(all.length / workers));
  const launchers = [...range(workers)].map((i) => pinnedTo(all.slice(stride * i).slice(0, cores)));
  let count;
  const runs = [];
  for (const some of [launchers.slice(0, 1), launchers]) {
    await withCluster(some, async (cluster) => {
      const rate = await warmUp(cluster);
      count ??= Math.round(rate * JOB_SECONDS);
      runs.push(await timed(() => cluster.sum(range(count), walk)));
      console.log(String(cluster.explain(walk)).replace(/^/gm, "    "));
    });
  }
  const [one, many] = runs;
  assert.equal(many.value, one.value);
  const times = `${one.seconds.toFixed(1)} s on one, ${many.seconds.toFixed(2)} s on all`;
  console.log(`${title}: ${times}, ${(one.seconds / many.seconds).toFixed(2)}x (${count} items)`);
}

/** @type {Parameters<typeof withCluster>[1]} */
async function measureChunks(cluster, server) {
  Sizer.prototype.next = () => ({ count: 1, budgetMs: 100 });
  const serverSeconds = async () =>
    (await infoOf(server, "used_cpu_user")) + (await infoOf(server, "used_cpu_sys"));
  for (const [bytes, count] of [
    [8, 30 * JOB_SECONDS],
    [2 ** 20, 6 * JOB_SECONDS],
  ]) {
    const run = async () => {
      const chunks = (function* () {
        for (let i = 0; i < count; i++) yield new Uint8Array(bytes);
      })();
      for await (const it of cluster.stream.map(chunks, (x) => new Uint8Array(x.length)))
        assert.equal(it.length, bytes);
    };
    await run();
    const [serverBefore, callerBefore] = [await serverSeconds(), process.cpuUsage()];
    const { seconds } = await timed(run);
    const { user, system } = process.cpuUsage(callerBefore);
    const costs = [(await serverSeconds()) - serverBefore, (user + system) / 1e6, seconds];
    const [inServer, inCaller, inWorker] = costs.map((it) => ((1000 * it) / count).toFixed(2));
    console.log(
      `a chunk of ${bytes} bytes each way: ${inServer} ms of the server's CPU, ` +
        `${inCaller} ms of the caller's, ${inWorker} ms of a worker's time`,
    );
  }
}

async function main() {
  console.log(machine());
  await compare(2, 1);
  await compare(8, 2);
  await withCluster([pinnedTo(threads().slice(0, 2))], measureChunks);
}

main();
