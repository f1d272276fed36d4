"use strict";
// The peak memory of the caller and the server, for a streamed job and for one ten times as large.
// Usage: node benches/cluster/memory.js [items of the smaller job]

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { infoOf, machine, statusOf, withCluster } = require("./common");

const ITEMS = 40_000;
const NUMBERS_PER_ITEM = 512;

/** @param {number} count */
async function* rows(count) {
  for (let i = 0; i < count; i++) yield new Float64Array(NUMBERS_PER_ITEM).fill(i);
}

/** @param {number} count */
const measure = (count) =>
  withCluster([[process.execPath], [process.execPath]], async (cluster, server) => {
    let seen = 0;
    for await (const row of cluster.stream.map(rows(count), (row) => new Float64Array(row))) {
      assert.equal(row[NUMBERS_PER_ITEM - 1], seen++);
    }
    assert.equal(seen, count);
    const peakOf = (pid) => (Number(statusOf(pid, "VmHWM")) / 1024).toFixed(0);
    const data = ((await infoOf(server, "used_memory_peak")) / 2 ** 20).toFixed(1);
    console.log(
      `${((8 * NUMBERS_PER_ITEM * count) / 2 ** 20).toFixed(0)} MiB each way: the caller peaks at ` +
        `${peakOf("self")} MiB, and the server at ${peakOf(server.child.pid)} MiB, with ${data} MiB allocated`,
    );
  });

const count = Number(process.argv[2] ?? ITEMS);
if (process.argv[3] === "once") measure(count);
else {
  console.log(machine());
  // Each size has a caller and a server of its own.
  for (const size of [count, 10 * count]) {
    execFileSync(process.execPath, [__filename, String(size), "once"], { stdio: "inherit" });
  }
}
