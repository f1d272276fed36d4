"use strict";

const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { setTimeout: sleep } = require("node:timers/promises");
const { connect } = require("../cluster");
const { startServer, startWorker, stop } = require("../lib/cluster/local");
const { Server } = require("../lib/cluster/server");

function whatIsMissing() {
  if (spawnSync("valkey-server", ["--version"]).error) return "valkey-server is not on the PATH";
  try {
    return void require.resolve("bullmq");
  } catch {
    return "bullmq is not installed";
  }
}

/** The options of a suite that needs a server. */
const WITH_SERVER = {
  skip: !process.env.LATERAL_REQUIRE_VALKEY && whatIsMissing(),
  timeout: 600_000,
};
/** A software GPU would spend minutes on its kernel. */
const NO_GPU = { VK_DRIVER_FILES: "/dev/null" };
const COMMAND = require.resolve("../lib/cluster/command");

async function until(condition) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(30)) {
    const found = await condition();
    if (found) return found;
  }
  assert.fail(`This never came about: ${condition}`);
}

/** A server with its workers, a caller's connection, and another from which to look on. */
class Rig {
  children = new Map();

  static async start(t, workers, serverOptions) {
    const rig = new Rig();
    t?.after(() => rig.stop());
    rig.server = await startServer(serverOptions);
    rig.url = rig.server.url;
    await Promise.all(workers.map((it) => rig.addWorker(it)));
    [rig.cluster, rig.onlooker] = await Promise.all([
      connect(rig.url),
      new Server(rig.url).connect(),
    ]);
    return rig;
  }

  async addWorker({ name, args = [], env = NO_GPU, launcher }) {
    this.children.set(
      name,
      await startWorker(this.url, ["--name", name, ...args], { env, launcher }),
    );
  }

  childOf(workerName) {
    return this.children.get(workerName.split("-")[0]);
  }

  /** The process in which that worker's engine runs, if there is one. */
  engineOf(workerName) {
    const parent = String(this.childOf(workerName).pid);
    return Number(spawnSync("pgrep", ["-n", "-P", parent]).stdout);
  }

  /** The name of a worker that has a chunk. */
  busyWorker() {
    return until(async () => (await this.onlooker.queue.getActive())[0]?.processedBy);
  }

  /** Those that are neither the queue's own nor a worker's card. */
  async keysOfCalls() {
    const standing =
      /^(lateral:worker:|bull:lateral:(events|id|marker|meta|stalled|stalled-check)$)/;
    return (await this.onlooker.control.keys("*")).filter((key) => !standing.test(key));
  }

  whenClean() {
    return until(async () => (await this.keysOfCalls()).length === 0);
  }

  async stop() {
    await this.cluster?.close();
    this.onlooker?.close();
    const children = [...this.children.values(), this.server.child];
    await Promise.all(children.map((it) => stop(it, "SIGKILL")));
  }
}

/** Keeps a core busy by the clock, so it takes no longer on a loaded machine. */
function spin(ms) {
  for (const end = Date.now() + ms; Date.now() < end;);
}

/** The text of a caller, in which `cluster` and `range` are at hand. */
const callerOf = (
  body,
) => `const { connect, range } = require(${JSON.stringify(require.resolve("../cluster"))});
  connect().then(async (cluster) => { try { ${body} } finally { await cluster.close(); } });`;

async function runNode(args, env = {}, program = process.execPath) {
  const child = spawn(program, args, { env: { ...process.env, ...NO_GPU, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [status] = await once(child, "close");
  return { status, output };
}

async function collect(iterable, into = []) {
  for await (const item of iterable) into.push(item);
  return into;
}

async function* streamOf(items) {
  yield* items;
}

module.exports = {
  COMMAND,
  NO_GPU,
  Rig,
  WITH_SERVER,
  callerOf,
  collect,
  runNode,
  spin,
  streamOf,
  until,
};
