"use strict";
// What a cluster's callers and workers accept from each other, and what they keep to themselves.

const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { existsSync, mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { after, before, describe, it } = require("node:test");
const { inspect } = require("node:util");
const { connect } = require("../cluster");
const { realm } = require("../lib/capture/realm");
const { Chunk } = require("../lib/cluster/chunk");
const { Closure } = require("../lib/cluster/closure");
const { EngineProcess } = require("../lib/cluster/engine-process");
const { freePort } = require("../lib/cluster/local");
const { FORMAT, hashOf, keys, pack, unpack } = require("../lib/cluster/protocol");
const { Sizer, shareOf } = require("../lib/cluster/sizing");
const { sourceOver } = require("../lib/cluster/sources");
const { Encoder } = require("../lib/graph/encoder");
const { COMMAND, NO_GPU, Rig, WITH_SERVER, callerOf, runNode, until } = require("./cluster-common");

const MALFORMED = { code: "ERR_LATERAL_FORMAT" };

function messagesOf(callback, items = [1]) {
  const closure = new Closure({ callback, device: "auto" }, sourceOver(items));
  return { closure, chunk: new Chunk(closure, { from: 0, count: items.length, items }, 100) };
}

/** @param {(message: any, header: any) => void} [spoil] */
function replyOf(chunk, value, spoil) {
  const encoder = new Encoder(realm);
  encoder.follow(chunk);
  const message = encoder.encode([undefined, [value]]);
  const header = {
    outcome: 0,
    worker: "w",
    timing: { count: 1, loopMs: 1, otherMs: 1 },
    loops: [],
  };
  spoil?.(message, header);
  return pack(header, message, chunk.nodes.length);
}

it("a spoilt reply is refused, and never hangs or crashes its reader", async () => {
  const { chunk } = messagesOf((x) => x);
  const value = { a: [1, "é", 2n], map: new Map([[1, new Date(0)]]), view: new Int8Array(2) };
  const whole = replyOf(chunk, value);
  assert.deepEqual((await chunk.readReply(whole)).values, [value]);
  await assert.rejects(chunk.readReply(whole.subarray(0, -1)), MALFORMED);
  await assert.rejects(chunk.readReply(replyOf(chunk, Function)), MALFORMED);
  await assert.rejects(
    chunk.readReply(replyOf(chunk, 1, (_, it) => (it.timing.count = 2))),
    MALFORMED,
  );
  let refused = 0;
  for (const part of ["tape", "bounds", "shapes", "stringEnds"]) {
    const { length } = unpack(whole, chunk.nodes.length).message[part];
    for (let at = 0; at < length; at++) {
      for (const number of [-1, 7, 2 ** 30, NaN, 2 ** 1001]) {
        const reply = replyOf(chunk, value, (message) => (message[part][at] = number));
        await chunk.readReply(reply).catch((error) => {
          assert.equal(error.code, MALFORMED.code);
          refused++;
        });
      }
    }
  }
  assert.ok(refused > 200);
});

it("a reply with fewer results than it counts is refused, since it would leave a gap", async () => {
  const { chunk } = messagesOf((x) => x, [1, 2]);
  const short = replyOf(chunk, 1, (_, header) => (header.timing.count = 2));
  await assert.rejects(chunk.readReply(short), MALFORMED);
});

it("callers on different processors do not share an engine", (t) => {
  const { likeness } = messagesOf(Math.abs).closure;
  const { arch } = process;
  t.after(() => Object.defineProperty(process, "arch", { value: arch }));
  assert.equal(messagesOf((x) => x).closure.likeness, likeness);
  Object.defineProperty(process, "arch", { value: "other" });
  assert.notEqual(messagesOf(Math.abs).closure.likeness, likeness);
});

it("a small Buffer goes without the rest of node's pool", () => {
  let [secret, key, item] = [];
  do [secret, key, item] = ["a secret", "the key", "an item"].map((it) => Buffer.from(it));
  while (secret.buffer !== item.buffer);
  const { closure, chunk } = messagesOf((it) => key[0] + it[0], [item]);
  assert.ok(closure.bytes.includes(key) && chunk.pack().includes(item));
  assert.ok(!closure.bytes.includes(secret) && !chunk.pack().includes(secret));
});

it("workers whose rates differ fiftyfold finish together", () => {
  const sizer = new Sizer(false);
  const workers = [100, 20, 2].map((rate, i) => ({
    name: `${i}`,
    cores: 8,
    gpus: [],
    rate,
    freeAt: 0,
  }));
  for (let left = 3e6; left > 0;) {
    const worker = workers.reduce((a, b) => (b.freeAt < a.freeAt ? b : a));
    if (worker.last) sizer.noteReply(worker.name, worker.last, 0);
    const count = Math.min(left, shareOf(sizer.next(workers, left), worker.last, true));
    worker.last = { count, loopMs: count / worker.rate, otherMs: 1 };
    worker.freeAt += worker.last.loopMs + 1;
    left -= count;
  }
  for (const { freeAt } of workers) assert.ok(Math.abs(freeAt / (3e6 / 122) - 1) < 0.02, freeAt);
});

it("long items that are too few to split across cores are shared among the workers", () => {
  const sizer = new Sizer(false);
  const workers = ["a", "b"].map((name) => ({ name, cores: 16, gpus: [] }));
  sizer.noteReply("a", { count: 1, loopMs: 10_000, otherMs: 1 }, 8);
  assert.equal(sizer.next(workers, 50).count, 1);
  assert.equal(sizer.next(workers, 500).count, 128);
});

it("an engine that never starts is given up", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const engine = new EngineProcess("w", 64, { ...process.env, ...NO_GPU });
  t.after(() => engine.kill("the test ended"));
  t.mock.timers.tick(59_000);
  assert.ok(!engine.hasEnded);
  t.mock.timers.tick(2000);
  await assert.rejects(engine.devices, /frozen/);
});

it("the peers are loaded only for a cluster, and their absence is explained", async () => {
  const { output } = await runNode([
    "--eval",
    `const Module = require("node:module"), load = Module._load;
    Module._load = (name, ...rest) => load(/^(bullmq|ioredis)$/.test(name) ? "./absent" : name, ...rest);
    require(${JSON.stringify(require.resolve("../cluster"))}).connect("redis://127.0.0.1:1").catch(console.log);`,
  ]);
  assert.match(output, /npm install bullmq ioredis/);
});

describe("a cluster's messages", WITH_SERVER, () => {
  const folder = mkdtempSync(join(tmpdir(), "lateral-cluster-"));
  const [certificate, key] = [join(folder, "certificate.pem"), join(folder, "key.pem")];
  let rig;
  let tlsPort;
  before(async () => {
    const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test
      -addext subjectAltName=IP:127.0.0.1`.split(/\s+/);
    assert.equal(spawnSync("openssl", [...words, "-keyout", key, "-out", certificate]).status, 0);
    tlsPort = await freePort();
    const settings = [`tls-port ${tlsPort}`, `tls-cert-file ${certificate}`, `tls-key-file ${key}`];
    rig = await Rig.start(undefined, [], { settings: [...settings, "tls-auth-clients no"] });
  });
  after(async () => {
    await rig.stop();
    rmSync(folder, { recursive: true });
  });

  it("a caller names a worker's other format, and refuses a malformed reply", async () => {
    const { control } = rig.onlooker;
    const card = { format: "0/0", cores: 1, gpus: [], chunks: 0, closures: 0, isBusy: false };
    await control.set(keys.worker("mock"), JSON.stringify(card));
    let reply = '{"format":"0/0"}\n';
    const mock = rig.onlooker.newWorker((job) => control.set(keys.reply(job.id), reply), {
      name: "mock",
    });
    try {
      await assert.rejects(rig.cluster.sum([1]), { code: "ERR_LATERAL_VERSION", message: /0\/0/ });
      reply = "nonsense";
      await assert.rejects(rig.cluster.sum([1]), MALFORMED);
    } finally {
      await mock.close();
    }
  });

  it("passwords and TLS come through the URL or the environment, and are never shown", async () => {
    const { password, port } = rig.server;
    const url = `rediss://:${password}@127.0.0.1:${tlsPort}`;
    const trust = { NODE_EXTRA_CA_CERTS: certificate };
    const env = { ...process.env, ...NO_GPU, ...trust, REDIS_URL: url, REDIS_PASSWORD: password };
    const worker = spawn(process.execPath, [COMMAND, "worker", url, "--name", "tls"], { env });
    rig.children.set("tls", worker);
    let shown = String(await once(worker.stdout, "data"));
    assert.match(shown, /is ready/);
    shown += spawnSync("ps", ["-ww", "-o", "args", "-p", worker.pid]).stdout;
    shown += spawnSync("ps", ["-ww", "e", "-p", rig.engineOf("tls")]).stdout;
    assert.match(shown, /lateral worker[^]*engine-main/);

    const caller = callerOf(
      "console.log(await cluster.sum([1, 2]), await cluster.workers(), cluster)",
    );
    const variables = {
      LATERAL_CLUSTER_URL: `rediss://127.0.0.1:${tlsPort}`,
      LATERAL_CLUSTER_PASSWORD: password,
    };
    const { output } = await runNode(["--eval", caller], { ...trust, ...variables });
    assert.match(output, /^3 /);
    for (const [wrong, message] of [
      [url, /self.signed/],
      [`redis://:${password}x@127.0.0.1:${port}`, /WRONGPASS/],
      [`redis://127.0.0.1:${port}`, /NOAUTH/],
      [`redis://:${password}/x@127.0.0.1:${port}`, /percent-encoded/],
    ]) {
      const error = await connect(wrong).catch((it) => it);
      assert.match(error.message, message);
      shown += inspect(error, { depth: null, showHidden: true });
    }
    assert.ok(!(shown + output).includes(password));
  });

  it("a worker refuses what is malformed, and gives code no files", async () => {
    const { control, queue } = rig.onlooker;
    const { closure, chunk } = messagesOf((x) => x);
    let count = 0;
    async function failureOf({ bytes = closure.bytes, chunkBytes = chunk.pack(), ...changes }) {
      const jobId = `test-${count++}`;
      await control.mset(keys.closure(jobId), bytes, keys.chunk(jobId), chunkBytes);
      const ticket = {
        format: FORMAT,
        call: jobId,
        closure: hashOf(bytes),
        likeness: closure.likeness,
      };
      await queue.add("test", { ...ticket, ...changes }, { jobId, removeOnFail: false });
      return until(async () => (await queue.getJob(jobId)).failedReason);
    }
    function spoilt(spoil) {
      const { header, message } = unpack(closure.bytes, 0);
      spoil(header, message);
      return { bytes: pack(header, message, 0) };
    }
    assert.match(await failureOf({ format: "0/0" }), /^ERR_LATERAL_VERSION.*0\/0/);
    assert.match(await failureOf({ closure: hashOf("other") }), /its hash/);
    assert.match(await failureOf({ chunkBytes: "nonsense" }), /no header/);
    assert.match(await failureOf(spoilt((_, { tape }) => (tape[2] = -1))), /malformed/);
    assert.match(
      await failureOf(spoilt((it) => it.agreement.setUp.push(["../addon"]))),
      /"agreement"/,
    );
    const file = join(folder, "written");
    const text = `require("node:fs").writeFileSync(${JSON.stringify(file)}, "")`;
    assert.match(
      await failureOf(spoilt((it) => (it.scripts[0].text = text))),
      /EACCES|EPERM|access/i,
    );
    assert.ok(!existsSync(file));
    assert.equal(await rig.cluster.sum([1, 2]), 3);
  });

  it("`lateral cluster` stops its server when its terminal is closed", async () => {
    const script = join(folder, "waits.js");
    writeFileSync(script, `console.log("started"); setInterval(() => {}, 1000);`);
    const command = spawn(process.execPath, [COMMAND, "cluster", script, "--workers", "1"], {
      env: { ...process.env, ...NO_GPU },
      stdio: ["ignore", "pipe", "inherit"],
      detached: true,
    });
    await once(command.stdout, "data");
    const group = String(command.pid);
    try {
      // A terminal signals the whole group, and the server ignores it.
      process.kill(-group, "SIGHUP");
      await once(command, "exit");
      assert.doesNotMatch(String(spawnSync("pgrep", ["-l", "-g", group]).stdout), /valkey/);
    } finally {
      spawnSync("pkill", ["-KILL", "-g", group]);
    }
  });

  it("one command runs the example sweep on a server and two workers", async () => {
    const example = join(__dirname, "../../examples/cluster/sweep.js");
    const { status, output } = await runNode([COMMAND, "cluster", example, "--", "20"]);
    assert.equal(status, 0, output);
    assert.match(output, /the same as node's own[^]*local-\w+: \d+ items/);
  });
});
