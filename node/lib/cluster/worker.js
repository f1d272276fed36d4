"use strict";
// A worker takes one chunk at a time from BullMQ, and has its engine run it on all its devices.

const { randomBytes } = require("node:crypto");
const { hostname } = require("node:os");
const { EngineProcess } = require("./engine-process");
const { ATTEMPTS, FORMAT, LEASE_MS, TICK_MS, clusterError, keys } = require("./protocol");
const { validate } = require("./validate");

/** @typedef {{ name?: string, maxMebibytes: number, maxSeconds: number }} Settings */

/** A worker that is silent for this long has lost its chunk, and is no longer listed. */
const LOCK_MS = 3000;
const BULLMQ_OPTIONS = {
  lockDuration: LOCK_MS,
  lockRenewTime: TICK_MS,
  stalledInterval: TICK_MS,
  maxStalledCount: ATTEMPTS - 1,
  drainDelay: 1,
  runRetryDelay: TICK_MS,
  removeOnComplete: { count: 0 },
  removeOnFail: { count: 0 },
};
/** A worker keeps an engine for each of this many builds of node. */
const MAX_ENGINES = 2;
/** Stores a reply only while its chunk is wanted, so that a late one leaves no key behind. */
const STORE_REPLY = `if redis.call("EXISTS", KEYS[1]) == 1 then
  redis.call("SET", KEYS[2], ARGV[1], "PX", ARGV[2], "NX")
end`;

class Worker {
  /** @type {Map<string, EngineProcess>} By likeness. The one that was used last comes last. */
  #engines = new Map();
  /** @type {EngineProcess | undefined} The engine that it starts with, until a caller uses it. */
  #spare;
  /** @type {{ id: string, engine: EngineProcess, isUnwanted: boolean } | undefined} */
  #current;
  /** @type {import("bullmq").Worker | undefined} */
  #consumer;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #isTicking = false;
  #card = { chunks: 0, closures: 0, itemsPerSecond: /** @type {number | null} */ (null) };
  #lastComplaint = "";
  #server;
  #settings;
  #log;

  /**
   * @param {import("./server").Server} server
   * @param {Settings} settings
   * @param {(line: string) => void} log
   */
  constructor(server, settings, log) {
    this.#server = server;
    this.#settings = settings;
    this.#log = log;
    const name = (settings.name ?? hostname()).replace(/[^\w.-]/g, "-").slice(0, 64);
    this.name = `${name}-${randomBytes(3).toString("hex")}`;
  }

  async start() {
    this.#spare = this.#newEngine();
    const devices = await this.#spare.devices;
    Object.assign(this.#card, { format: FORMAT, ...devices });
    await this.#server.promptly(this.#announce());
    const options = { ...BULLMQ_OPTIONS, name: this.name };
    this.#consumer = this.#server.newWorker((job) => this.#process(job), options);
    this.#consumer.on("error", (error) => this.#complain(error));
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    await this.#server.promptly(this.#consumer.waitUntilReady());
    return devices;
  }

  /** @param {unknown} error One that repeats, as while the server is away, is told once. */
  #complain(error) {
    const text = this.#server.describe(error);
    if (text !== this.#lastComplaint) this.#log((this.#lastComplaint = text));
  }

  async #announce() {
    const card = JSON.stringify({ ...this.#card, isBusy: this.#current !== undefined });
    const stored = this.#server.control.set(keys.worker(this.name), card, "PX", LOCK_MS);
    await Promise.all([stored, this.#server.renew([])]);
  }

  async #tick() {
    if (this.#isTicking) return;
    this.#isTicking = true;
    try {
      const job = this.#current;
      const isWanted = job && this.#server.control.exists(keys.chunk(job.id));
      const [count] = await Promise.all([isWanted, this.#announce()]);
      // Its call has ended, its caller has died, or another worker has done it.
      if (job && count === 0 && job === this.#current) {
        job.isUnwanted = true;
        job.engine.stop();
      }
    } catch (error) {
      this.#complain(error);
    }
    this.#isTicking = false;
  }

  #newEngine() {
    const env = this.#server.environmentWithoutPassword();
    return new EngineProcess(this.name, this.#settings.maxMebibytes, env);
  }

  /** @param {string} likeness */
  #engineFor(likeness) {
    let engine = this.#engines.get(likeness) ?? this.#spare;
    if (!engine || engine.hasEnded) engine = this.#newEngine();
    this.#spare = undefined;
    this.#engines.delete(likeness);
    this.#engines.set(likeness, engine);
    for (const [other, unused] of [...this.#engines].slice(0, -MAX_ENGINES)) {
      unused.kill("it was not used");
      this.#engines.delete(other);
    }
    return engine;
  }

  /** @param {import("bullmq").Job} job BullMQ tries it again, unless the error is final. */
  async #process(job) {
    try {
      await this.#run(String(job.id), job.data);
    } catch (error) {
      const { code, message } = Object(error);
      const reason = this.#server.describe(message);
      this.#log(`A chunk failed: ${reason}`);
      const isFinal = /^ERR_LATERAL_/.test(code);
      throw isFinal ? this.#server.finalError(`${code}: ${reason}`) : new Error(reason);
    }
  }

  /**
   * A chunk whose keys are gone gets no reply. Its caller, if there still is one, sends it again.
   * @type {(id: string, ticket: import("./protocol").Ticket) => Promise<void>}
   */
  async #run(id, ticket) {
    const { data } = this.#server;
    const chunk = await data.getBuffer(keys.chunk(id));
    // A job's own data may have expired too.
    if (!chunk && (ticket?.format ?? FORMAT) === FORMAT) return;
    const { call, closure: hash, likeness } = validate("ticket", ticket);
    const engine = this.#engineFor(likeness);
    await engine.devices;
    const closure = engine.hashes.includes(hash)
      ? undefined
      : await data.getBuffer(keys.closure(call));
    if (!chunk || closure === null) return;
    if (closure) this.#card.closures++;
    const reply = await this.#runInEngine(id, engine, { hash, closure, chunk });
    if (reply) await data.eval(STORE_REPLY, 2, keys.chunk(id), keys.reply(id), reply, LEASE_MS);
  }

  /**
   * @param {string} id
   * @param {EngineProcess} engine
   * @param {Parameters<EngineProcess["run"]>[0]} order
   */
  async #runInEngine(id, engine, order) {
    const { maxSeconds, maxMebibytes } = this.#settings;
    const job = (this.#current = { id, engine, isUnwanted: false });
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      engine.stop();
    }, maxSeconds * 1000);
    const answer = await engine.run(order).catch((error) => ({ error }));
    clearTimeout(timer);
    this.#current = undefined;
    const { reply, timing, isWorn, error } = /** @type {import("./engine-main").Answer} */ (answer);
    if (isWorn) engine.kill("it was full of code");
    if (job.isUnwanted) return undefined;
    if (reply && timing) {
      this.#card.chunks++;
      this.#card.itemsPerSecond = (1000 * timing.count) / (timing.loopMs + timing.otherMs);
      return reply;
    }
    /** @param {string} limit */
    const overLimit = (limit) =>
      clusterError("LIMIT", `A chunk needs more than the ${limit} that ${this.name} allows`);
    if (isLate) throw overLimit(`${maxSeconds} s`);
    if (!error?.code?.startsWith("ERR_LATERAL_")) engine.kill("it failed");
    if (/out of memory/i.test(String(error?.message))) throw overLimit(`${maxMebibytes} MiB`);
    throw error;
  }

  /** Finishes the chunk that it is on, if that is quick. Otherwise another worker does it again. */
  async close() {
    const server = this.#server;
    if (this.#consumer) await server.promptly(this.#consumer.close()).catch(() => {});
    clearInterval(this.#timer);
    for (const engine of [this.#spare, ...this.#engines.values()]) engine?.kill("the worker ended");
    const leaving = Promise.all([server.control.del(keys.worker(this.name)), server.renew([])]);
    await server.promptly(leaving, 2 * TICK_MS).catch(() => {});
  }
}

module.exports = { Worker };
