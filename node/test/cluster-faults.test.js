"use strict";
// Workers, servers and callers that die. The tests mostly wait, so they run side by side.

const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { describe, it } = require("node:test");
const { connect, range } = require("../cluster");
const { freePort, startServer, stop } = require("../lib/cluster/local");
const { NO_GPU, Rig, WITH_SERVER, callerOf, spin, until } = require("./cluster-common");

const TWO = [{ name: "a" }, { name: "b" }];
const slowly = (x) => (spin(1500), x + 1);
const forever = () => spin(Infinity);

describe("a cluster in trouble", { ...WITH_SERVER, concurrency: true }, () => {
  it("redoes the chunk of a frozen worker, counts it once, and redoes that of a killed one", async (t) => {
    const rig = await Rig.start(t, TWO);
    let frozen;
    let done = 0;
    async function* items() {
      yield 1;
      frozen = await rig.busyWorker();
      rig.childOf(frozen).kill("SIGSTOP");
      await until(() => done === 1);
      rig.childOf(frozen).kill("SIGCONT");
      // The call is still open when that worker ends its own run of the chunk.
      await until(async () =>
        (await rig.cluster.workers()).some((it) => it.name === frozen && !it.isBusy),
      );
    }
    const onProgress = (progress) => ({ done } = progress);
    assert.deepEqual([await rig.cluster.sum(items(), slowly, { onProgress }), done], [2, 1]);
    assert.notEqual(rig.cluster.explain(slowly).workers[0].name, frozen);
    await rig.whenClean();

    const call = rig.cluster.map([5], slowly);
    const killed = await rig.busyWorker();
    await stop(rig.childOf(killed), "SIGKILL");
    assert.deepEqual(await call, [6]);
    assert.notEqual(rig.cluster.explain(slowly).workers[0].name, killed);
    await rig.whenClean();
  });

  it("gives the right result across a restart of the server, and an error if it stays away", async (t) => {
    const rig = await Rig.start(t, [{ name: "a" }]);
    const f = (x) => (spin(2), Math.sqrt(x));
    let done = 0;
    async function* items() {
      yield* range(200);
      await until(() => done > 0);
      // The call may stop taking items while the server is away, so the restart cannot wait for it.
      const restarted = stop(rig.server.child, "SIGKILL").then(async () => {
        rig.server = await startServer(rig.server);
      });
      yield* range(200, 300);
      await restarted;
      yield* range(300, 400);
    }
    const onProgress = (progress) => ({ done } = progress);
    const roots = [...range(400)].map(Math.sqrt);
    assert.deepEqual(await rig.cluster.map(items(), f, { onProgress }), roots);
    await rig.whenClean();

    await stop(rig.server.child, "SIGKILL");
    await assert.rejects(rig.cluster.map([1], f), { code: "ERR_LATERAL_SERVER" });
  });

  it("stops the workers of a killed caller, and is left with no keys", async (t) => {
    const rig = await Rig.start(t, [{ name: "a" }]);
    const text = callerOf(`await cluster.map(range(1e6), (x) => { for (;;); });`);
    const env = { ...process.env, LATERAL_CLUSTER_URL: rig.url };
    const caller = spawn(process.execPath, ["--eval", text], { env, stdio: "inherit" });
    rig.children.set("caller", caller);
    await rig.busyWorker();
    await stop(caller, "SIGKILL");
    await rig.whenClean();
    assert.deepEqual(await rig.cluster.map([-1], Math.abs), [1]);
    await stop(rig.children.get("a"));
    // The keys of the queue itself go too, now that no one renews them.
    const { control } = rig.onlooker;
    for (const key of await control.keys("*")) assert.notEqual(await control.pttl(key), -1, key);
  });

  it("fails with the range of a chunk that kills every engine, or every worker", async (t) => {
    const rig = await Rig.start(t, [{ name: "a" }]);
    const failure = { code: "ERR_LATERAL_CHUNK", message: /items 0 to 0/ };
    let isSettled = false;
    const call = assert
      .rejects(rig.cluster.map([1], forever), failure)
      .finally(() => (isSettled = true));
    await until(async () => {
      const [worker] = await rig.cluster.workers();
      if (worker?.isBusy) spawnSync("pkill", ["-KILL", "-P", rig.childOf(worker.name).pid]);
      return isSettled;
    });
    await call;
    await rig.whenClean();

    const last = assert.rejects(rig.cluster.map([1], forever), failure);
    await stop(rig.childOf(await rig.busyWorker()), "SIGKILL");
    await last;
  });

  it("replaces an engine that is frozen", async (t) => {
    const rig = await Rig.start(t, [{ name: "a" }]);
    const engine = rig.engineOf("a");
    process.kill(engine, "SIGSTOP");
    assert.deepEqual(await rig.cluster.map([-1], Math.abs), [1]);
    assert.notEqual(rig.engineOf("a"), engine);
  });

  it("tells a caller that there is no worker, or no server", async (t) => {
    const rig = await Rig.start(t, []);
    await assert.rejects(rig.cluster.map([1], Math.abs), { code: "ERR_LATERAL_NO_WORKER" });
    assert.deepEqual(await rig.keysOfCalls(), []);
    const pending = assert.rejects(rig.cluster.map([1], Math.abs), /has been closed/);
    await rig.cluster.close();
    await pending;
    rig.server.child.kill("SIGSTOP");
    await assert.rejects(connect(rig.url), {
      code: "ERR_LATERAL_SERVER",
      message: /does not answer/,
    });
    const absent = `redis://127.0.0.1:${await freePort()}`;
    await assert.rejects(connect(absent), { code: "ERR_LATERAL_SERVER", message: /ECONNREFUSED/ });
  });

  it("keeps a chunk to the worker's limits of time and memory", async (t) => {
    const rig = await Rig.start(t, [{ name: "brief", args: ["--max-seconds", "1"] }]);
    const late = { code: "ERR_LATERAL_LIMIT", message: /1 s.*items 0 to 0/ };
    await assert.rejects(rig.cluster.map([1], forever), late);
    await stop(rig.childOf("brief"));
    await rig.addWorker({ name: "small", args: ["--max-memory", "64"] });
    const allocate = (length) => new Float64Array(length).length;
    await assert.rejects(rig.cluster.map([2e7], allocate), RangeError);
    assert.deepEqual(await rig.cluster.map([1e6], allocate), [1e6]);
  });

  it("spares the other workers a chunk that has killed three", async (t) => {
    const rig = await Rig.start(t, [...TWO, { name: "c" }, { name: "d" }]);
    const failure = { code: "ERR_LATERAL_CHUNK", message: /items 0 to 0.*stalled/ };
    const call = assert.rejects(rig.cluster.map([1], forever), failure);
    for (const killed = new Set(); killed.size < 3;) {
      await until(async () => !killed.has(await rig.busyWorker()));
      const name = await rig.busyWorker();
      killed.add(name);
      await stop(rig.childOf(name), "SIGKILL");
    }
    await call;
    assert.equal((await rig.cluster.workers()).length, 1);
    await rig.whenClean();
  });

  it("gives a slow worker fewer items at a time", async (t) => {
    // By its own clock this one is 1,000 times as slow.
    const slowClock = "const n=performance.now.bind(performance);performance.now=()=>1000*n()";
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(slowClock)}`;
    const rig = await Rig.start(t, [
      { name: "fast" },
      { name: "slow", env: { ...NO_GPU, NODE_OPTIONS } },
    ]);
    const f = (x) => {
      let sum = 0;
      for (let i = 0; i < 2000; i++) sum += i % (x + 1);
      return sum;
    };
    await until(async () => {
      assert.deepEqual(await rig.cluster.map(range(8000), f), [...range(8000)].map(f));
      const shares = rig.cluster.explain(f).workers.sort((a, b) => a.name.localeCompare(b.name));
      const [fast, slow] = shares.map((it) => it.items / it.chunks);
      return fast > 2 * slow;
    });
  });
});
