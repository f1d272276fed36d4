"use strict";
// What the cluster's benchmarks share. They need Linux, and `valkey-server` on the PATH.

const { readFileSync } = require("node:fs");
const { cpus } = require("node:os");
const { connect } = require("../../node/cluster");
const { startServer, startWorker, stop } = require("../../node/lib/cluster/local");
const { Server } = require("../../node/lib/cluster/server");

/** These measure the cluster, so workers keep to their cores. */
const NO_GPU = { VK_DRIVER_FILES: "/dev/null" };

/** @param {string} list such as "0-3,8" */
const numbersIn = (list) =>
  list.split(",").flatMap((part) => {
    const [first, last = first] = part.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });

/** @type {(pid: number | "self", name: string) => string} */
const statusOf = (pid, name) =>
  RegExp(`${name}:\\s*(\\S+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

/** The hardware threads that this process may use, with those of one core side by side. */
function threads() {
  /** @param {number} thread */
  const coreOf = (thread) => {
    try {
      const path = `/sys/devices/system/cpu/cpu${thread}/topology/thread_siblings_list`;
      return parseInt(readFileSync(path, "utf8"));
    } catch {
      // Some sandboxes do not show it.
      return thread;
    }
  };
  return numbersIn(statusOf("self", "Cpus_allowed_list")).sort((a, b) => coreOf(a) - coreOf(b));
}

/** @param {number[]} list Gives the command that runs a script on those threads. */
const pinnedTo = (list) => ["taskset", "--cpu-list", list.join(","), process.execPath];

/**
 * @template T
 * @param {string[][]} launchers one for each worker
 * @param {(cluster: import("../../node/cluster").Cluster, server: Awaited<ReturnType<typeof startServer>>) => Promise<T>} work
 * @param {(server: any, worker: number) => Promise<string> | string} [urlFor]
 */
async function withCluster(launchers, work, urlFor = (server) => server.url) {
  const server = await startServer();
  const starts = launchers.map(async (launcher, i) =>
    startWorker(await urlFor(server, i), ["--name", `w${i}`], { launcher, env: NO_GPU }),
  );
  try {
    await Promise.all(starts);
    const cluster = await connect(server.url);
    return await work(cluster, server).finally(cluster.close);
  } finally {
    await Promise.allSettled(starts.map(async (worker) => stop(await worker, "SIGKILL")));
    await stop(server.child);
  }
}

/** @type {(server: { url: string }, name: string) => Promise<number>} A figure from `INFO`. */
async function infoOf({ url }, name) {
  const server = await new Server(url).connect();
  const info = await server.control.info().finally(() => server.close());
  return Number(RegExp(`^${name}:(.*)`, "m").exec(info)[1]);
}

/** @type {<T>(work: () => Promise<T>) => Promise<{ value: T, seconds: number }>} */
async function timed(work) {
  const start = performance.now();
  return { value: await work(), seconds: (performance.now() - start) / 1000 };
}

const machine = () => `${cpus()[0].model}, ${threads().length} threads, node ${process.version}`;

module.exports = { infoOf, machine, pinnedTo, statusOf, threads, timed, withCluster };
