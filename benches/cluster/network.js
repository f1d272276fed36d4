"use strict";
// What delay and a partition cost, with each worker in a network namespace of its own. A proxy adds
// the delay, since not every kernel has netem. It needs root, and leaves the machine's network alone.
// Usage: node benches/cluster/network.js

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { connect, createServer } = require("node:net");
const { setTimeout: sleep } = require("node:timers/promises");
const { range } = require("../../node/cluster");
const { machine, pinnedTo, threads, timed, withCluster } = require("./common");

const ITEMS = 600;
const PARTITION = { afterMs: 3000, ms: 6000 };

/** @param {string} line */
const run = (line) => execFileSync(line.split(" ")[0], line.split(" ").slice(1));
/** @param {number} x */
const answer = (x) => Math.sin(x) / 3;

/** @param {number} x It waits by the clock, so that only the network changes the time. */
function simulate(x) {
  for (const end = Date.now() + 50; Date.now() < end;);
  return answer(x);
}

/** @param {number} i Gives the command that enters that worker's namespace. */
async function makeNamespace(i) {
  // It lives until this process closes the pipe.
  const holder = spawn("unshare", ["--net", "cat"]);
  holder.stdin.write("\n");
  await once(holder.stdout, "data");
  const enter = `nsenter --target ${holder.pid} --net`;
  run(`ip link add name hub${i} type veth peer name worker netns ${holder.pid}`);
  run(`ip address add 10.0.${i}.1/24 dev hub${i}`);
  run(`ip link set hub${i} up`);
  run(`${enter} ip address add 10.0.${i}.2/24 dev worker`);
  run(`${enter} ip link set worker up`);
  return enter.split(" ");
}

/** @type {(host: string, port: number, roundTripMs: number) => Promise<number>} Gives its own port. */
async function startProxy(host, port, roundTripMs) {
  const later = (work) => (roundTripMs > 0 ? setTimeout(work, roundTripMs / 2) : work());
  const forward = (from, to) => {
    from.on("data", (bytes) => later(() => to.write(bytes)));
    from.on("close", () => later(() => to.destroy())).on("error", () => {});
  };
  const proxy = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port, noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  await once(proxy.listen(0, host), "listening");
  return proxy.address().port;
}

async function partition() {
  await sleep(PARTITION.afterMs);
  run("ip link set hub1 down");
  await sleep(PARTITION.ms);
  run("ip link set hub1 up");
}

async function main() {
  console.log(machine());
  run("ip link set lo up");
  const launchers = [];
  for (const i of [0, 1])
    launchers.push([...(await makeNamespace(i)), ...pinnedTo([threads()[i]])]);
  const wanted = [...range(ITEMS)].map(answer);
  for (const [title, roundTripMs, fault] of [
    ["no delay", 0],
    ["20 ms a round trip", 20],
    [`20 ms, and one worker cut off for ${PARTITION.ms / 1000} s`, 20, partition],
  ]) {
    const urlFor = async ({ port, password }, i) =>
      `redis://:${password}@10.0.${i}.1:${await startProxy(`10.0.${i}.1`, port, roundTripMs)}`;
    const work = async (cluster) => {
      await cluster.map(range(20), simulate);
      const job = timed(() => cluster.map(range(ITEMS), simulate));
      const [{ value, seconds }] = await Promise.all([job, fault?.()]);
      assert.deepEqual(value, wanted);
      const shares = cluster.explain(simulate).workers.map((it) => it.items);
      console.log(
        `${title}: right, in ${seconds.toFixed(1)} s, with ${shares.join(" and ")} items`,
      );
    };
    await withCluster(launchers, work, urlFor);
  }
  process.exit();
}

if (process.argv[2] === "inside") main();
else
  execFileSync("unshare", ["--net", process.execPath, __filename, "inside"], { stdio: "inherit" });
