"use strict";
// Runs chunks in Lateral. What a caller has sent is only ever checked and copied here, in V8.

const { availableParallelism } = require("node:os");
const { loadAddon } = require("../addon");
const { haveSameBytes } = require("../bytes");
const { Engine } = require("../engine");
const { ChunkStep, Outcome } = require("../graph/format");
const { Delivery, Request } = require("../request");
const { LaneTrial } = require("./lane-trial");
const { clusterError, expect, hashOf, pack, unpack } = require("./protocol");
const { shareOf } = require("./sizing");
const { validate } = require("./validate");
const { validateGraph } = require("./validate-graph");

/**
 * A closure that a worker has been sent.
 * @typedef {object} Kept
 * @property {import("./validate").ClosureHeader} header
 * @property {import("../graph/format").Message} message
 * @property {import("./validate-graph").Counts} counts
 * @property {number} size
 * @property {LaneTrial} [trial] if the worker has several cores, and the choice of device
 * @property {{ delivery: Delivery, handle: number }} [opened] its copy in Lateral
 * @property {import("./sizing").Timing} [timing] that of its last chunk
 */

const KEPT_CLOSURES = 16;
/** The closures of other calls may have this share of the engine's memory. */
const KEPT_SHARE = 1 / 16;
/** An engine never frees code, so one that has been given this much is replaced. */
const MAX_CODE_LENGTH = 2 ** 24;

/** @type {(message: import("../graph/format").Message, scripts: import("../addon").Script[], agreement: import("./validate").Agreement) => Request} */
const requestOf = (message, scripts, agreement) =>
  new Request({ ...agreement, message, inputs: message.buffers, scripts, mayWrite: false });

/** @param {string} description */
const nameOfGpu = (description) => description.split("\n")[0].replace(/^\d+: /, "");

class Executor {
  devices = { cores: availableParallelism(), gpus: loadAddon().devices().map(nameOfGpu) };
  /** @type {Engine | undefined} It takes on the built-ins of its first caller's node. */
  #engine;
  /** @type {Map<string, Kept>} The one that was used last comes last. */
  #closures = new Map();
  /** @type {import("../addon").Run | undefined} */
  #run;
  #isStopped = false;
  /** @type {Set<string>} */
  #texts = new Set();
  #codeLength = 0;
  #name;
  #maxMebibytes;

  /**
   * @param {string} name
   * @param {number} maxMebibytes
   */
  constructor(name, maxMebibytes) {
    this.#name = name;
    this.#maxMebibytes = maxMebibytes;
  }

  get isWorn() {
    return this.#codeLength > MAX_CODE_LENGTH;
  }

  /** The hashes of the closures that need not be sent again. */
  get hashes() {
    return [...this.#closures.keys()];
  }

  /** @type {(hash: string, bytes: Buffer) => void} */
  keep(hash, bytes) {
    expect(hashOf(bytes) === hash, "a closure does not have its hash");
    const { header, message } = unpack(bytes, 0);
    validate("closure", header);
    const counts = validateGraph(message);
    let size = [...this.#closures.values()].reduce((sum, it) => sum + it.size, 0);
    for (const [other, kept] of this.#closures) {
      const hasRoom = size < KEPT_SHARE * this.#maxMebibytes * 2 ** 20;
      if (hasRoom && this.#closures.size < KEPT_CLOSURES) break;
      kept.opened?.delivery.close();
      this.#closures.delete(other);
      size -= kept.size;
    }
    const trial = header.device === "auto" && this.devices.cores > 1 ? new LaneTrial() : undefined;
    this.#closures.set(hash, { header, message, counts, size: bytes.length, trial });
  }

  stop() {
    this.#isStopped = true;
    this.#run?.stop();
  }

  /** @param {import("./validate").ClosureHeader} closure */
  #engineFor({ owners, device }) {
    if (device === "gpu" && this.devices.gpus.length === 0) {
      throw clusterError("DEVICE", `Cannot run on the GPU: the worker ${this.#name} has none`);
    }
    if (!this.#engine) {
      this.#engine = new Engine(owners, this.#maxMebibytes);
      this.#engine.setUp("state-watch");
      this.#engine.setUp("chunk-guest");
    }
    return this.#engine;
  }

  /**
   * Takes a step of `graph/chunk-guest.js`.
   * @param {string} device
   * @param {number} requests
   * @param {number[]} numbers
   * @param {import("../addon").Script[]} scripts
   */
  async #step(device, requests, numbers, scripts = []) {
    if (this.#isStopped) throw new Error("the chunk was stopped");
    for (const { text } of scripts) {
      if (!this.#texts.has(text)) this.#codeLength += text.length;
      this.#texts.add(text);
    }
    const engine = /** @type {Engine} */ (this.#engine);
    const run = (this.#run = engine.serve(device, requests, numbers, scripts, true, "chunk-guest"));
    while (!(await run.waitAsync()));
    return run.outcome();
  }

  /** @type {(engine: Engine, closure: Kept) => Promise<NonNullable<Kept["opened"]>>} */
  async #open(engine, closure) {
    if (closure.opened) return closure.opened;
    const { scripts, agreement } = closure.header;
    const request = requestOf(closure.message, scripts, agreement);
    const delivery = new Delivery(engine);
    const opened = (closure.opened = { delivery, handle: request.send(delivery) });
    const requests = delivery.hold(engine.list([opened.handle]));
    await this.#step(closure.header.device, requests, [ChunkStep.OPEN_CLOSURE, 0], request.opening);
    return opened;
  }

  /**
   * @param {string} hash of a closure that is kept
   * @param {Buffer} bytes the chunk
   * @returns {Promise<{ reply: Buffer, timing: import("./sizing").Timing }>}
   */
  async run(hash, bytes) {
    this.#isStopped = false;
    const closure = /** @type {Kept} */ (this.#closures.get(hash));
    this.#closures.delete(hash);
    this.#closures.set(hash, closure);
    const { header, message } = unpack(bytes, closure.counts.nodes);
    validate("chunk", header);
    const { nodes } = validateGraph(message, closure.counts);
    const request = requestOf(
      message,
      header.scripts,
      header.agreement ?? closure.header.agreement,
    );
    const engine = this.#engineFor(closure.header);
    for (const step of request.setUp) engine.setUp(...step);

    const delivery = new Delivery(engine);
    let isIntact = false;
    try {
      await this.#open(engine, closure);
      const { reply, ...rest } = await this.#serve(closure, header, request, delivery);
      isIntact = rest.outcome !== Outcome.GAVE_UP;
      const packed = pack({ ...rest, worker: this.#name }, reply, isIntact ? nodes : 0);
      return { reply: packed, timing: (closure.timing = rest.timing) };
    } finally {
      delivery.close();
      // The chunk may have written to the copy, so the next one gets another.
      if (!isIntact) closure.opened?.delivery.close();
      if (!isIntact) closure.opened = undefined;
    }
  }

  /**
   * @param {Kept} closure
   * @param {import("./validate").ChunkHeader} chunk
   * @param {Request} request
   * @param {Delivery} delivery
   */
  async #serve(closure, chunk, request, delivery) {
    const start = performance.now();
    const { engine } = delivery;
    const { device } = closure.header;
    const opened = /** @type {NonNullable<Kept["opened"]>} */ (closure.opened);
    const handle = request.send(delivery);
    const requests = delivery.hold(engine.list([opened.handle, handle]));
    await this.#step(device, requests, [ChunkStep.OPEN, Number(chunk.mayWrite)], request.opening);

    const { cores, gpus } = this.devices;
    const count = shareOf(chunk, closure.timing, device !== "auto" || cores + gpus.length > 1);
    const tried = closure.trial?.deviceFor(count);
    const loopStart = performance.now();
    const { report } = await this.#step(tried ?? device, requests, [ChunkStep.RUN, count]);
    const loopMs = performance.now() - loopStart;

    const buffers = [...closure.message.buffers, ...request.inputs];
    const changed = (chunk.mayWrite ? [...opened.delivery.sent, ...delivery.sent] : []).findIndex(
      (id, i) => !haveSameBytes(engine.download(id), buffers[i]),
    );
    const { status: outcome } = await this.#step(device, requests, [ChunkStep.REPLY, changed]);
    const reply = delivery.open(handle);
    reply.buffers = reply.buffers.map((id) => engine.download(id));
    const timing = { count, loopMs, otherMs: performance.now() - start - loopMs };
    /** @type {import("../addon").LoopReport[]} */
    const loops = JSON.parse(report).loops.filter(
      (/** @type {any} */ it) => it.file !== "lateral-js",
    );
    if (tried) closure.trial?.note(tried, timing, loops);
    return { reply, outcome, timing, loops };
  }
}

module.exports = { Executor };
