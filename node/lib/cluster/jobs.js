"use strict";
// One call's chunks as BullMQ jobs. BullMQ hands them out and tries them again. This keeps their keys
// alive, and sends again what the server has lost.

const { randomUUID } = require("node:crypto");
const { ATTEMPTS, FORMAT, LEASE_MS, TICK_MS, clusterError, keys } = require("./protocol");

/** Silences are counted in ticks, so that a caller which blocks its own event loop blames no one. */
const TICKS_WITHOUT_SERVER = 8000 / TICK_MS;
const TICKS_WITHOUT_WORKERS = 4000 / TICK_MS;
/** How often a chunk is sent again after the server has lost it. */
const MAX_LOSSES = 5;
const JOB_OPTIONS = { attempts: ATTEMPTS, removeOnComplete: true, removeOnFail: true };
/** A worker's reason for a failure that another try would only repeat. */
const FINAL_ERROR = /^ERR_LATERAL_(VERSION|FORMAT|LIMIT|DEVICE): (.*)$/s;

/**
 * @typedef {object} Job
 * @property {string} id a new one each time that it is sent
 * @property {string} name its range
 * @property {Buffer} bytes
 * @property {boolean} isUrgent
 * @property {"sending" | "queued" | "fetching"} state
 * @property {boolean} hasStarted
 * @property {number} losses
 * @property {(reply: Buffer) => void} resolve
 * @property {(error: Error) => void} reject
 */

class Jobs {
  /** @type {import("../../cluster").WorkerInfo[]} */
  workers = [];
  #id = randomUUID();
  /** @type {Map<string, Job>} Those that have no reply yet. */
  #open = new Map();
  #count = 0;
  #ticks = { withoutServer: 0, withoutWorkers: 0 };
  #isSweeping = false;
  #lastTickAt = performance.now();
  /** @type {Promise<unknown> | undefined} */
  #upload;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #server;
  #closure;
  #listener;

  /**
   * @param {import("./server").Server} server
   * @param {import("./closure").Closure} closure
   * @param {{ onWorkers: () => void, onFailure: (error: unknown) => void }} listener
   */
  constructor(server, closure, listener) {
    this.#server = server;
    this.#closure = closure;
    this.#listener = listener;
  }

  get size() {
    return this.#open.size;
  }

  start() {
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#tick();
  }

  /** @param {Promise<unknown>} work */
  #watch(work) {
    work.catch((error) => this.#listener.onFailure(this.#server.failure(error)));
  }

  /**
   * @param {string} name
   * @param {Buffer} bytes
   * @param {boolean} isUrgent whether it goes before those that are waiting
   * @returns {Promise<Buffer>} the first reply. A second run's is ignored
   */
  run(name, bytes, isUrgent) {
    return new Promise((resolve, reject) => {
      const job = { name, bytes, isUrgent, resolve, reject, hasStarted: false, losses: 0 };
      this.#watch(this.#send({ ...job, id: "", state: "sending" }));
    });
  }

  /** @param {Job} job */
  async #send(job) {
    const { data, queue } = this.#server;
    const { bytes, hash, likeness } = this.#closure;
    const jobId = (job.id = `${this.#id}-${this.#count++}`);
    this.#open.set(jobId, job);
    this.#upload ??= data.set(keys.closure(this.#id), bytes, "PX", LEASE_MS);
    await Promise.all([this.#upload, data.set(keys.chunk(jobId), job.bytes, "PX", LEASE_MS)]);
    if (!this.#open.has(jobId)) return;
    /** @type {import("./protocol").Ticket} */
    const ticket = { format: FORMAT, call: this.#id, closure: hash, likeness };
    await queue.add(job.name, ticket, { ...JOB_OPTIONS, jobId, lifo: job.isUrgent });
    if (job.state === "sending") job.state = "queued";
    await (this.#open.has(jobId) ? this.#server.renew([queue.toKey(jobId)]) : queue.remove(jobId));
  }

  /** @param {Job} job A worker that is on it stops when it finds the key gone. */
  #drop({ id }) {
    this.#open.delete(id);
    return this.#server.data.del(keys.chunk(id), keys.reply(id));
  }

  /**
   * Takes one of BullMQ's events, which may be about another call's job.
   * @type {(event: string, jobId: string, reason?: string) => void}
   */
  hear(event, jobId, reason) {
    const job = this.#open.get(jobId);
    if (!job) return;
    if (event === "active") job.hasStarted = true;
    else if (event === "completed") this.#watch(this.#fetch(job));
    else {
      const [, code, message] = FINAL_ERROR.exec(String(reason)) ?? [];
      const tried = `The chunk of ${job.name} brought down each worker that tried it (${reason})`;
      this.#watch(this.#drop(job));
      job.reject(
        code ? clusterError(code, `${message} (${job.name})`) : clusterError("CHUNK", tried),
      );
    }
  }

  /**
   * Reads a job's reply, or sends the job again if there is none.
   * @param {Job} job one that BullMQ no longer has
   */
  async #fetch(job) {
    if (job.state === "fetching" || !this.#open.has(job.id)) return;
    job.state = "fetching";
    const { data, queue } = this.#server;
    const reply = await data.getBuffer(keys.reply(job.id));
    const hasClosure = reply || (await data.exists(keys.closure(this.#id)));
    if (!this.#open.has(job.id)) return;
    this.#watch(this.#drop(job));
    if (reply) return job.resolve(reply);
    if (++job.losses > MAX_LOSSES) throw new Error(`it keeps losing the chunk of ${job.name}`);
    if (!hasClosure) this.#upload = undefined;
    await Promise.all([queue.remove(job.id), this.#send({ ...job, state: "sending" })]);
  }

  #tick() {
    const now = performance.now();
    // Keys that expired while this process was held up are not the server's fault.
    if (now - this.#lastTickAt > LEASE_MS / 2) for (const it of this.#open.values()) it.losses = 0;
    this.#lastTickAt = now;
    if (++this.#ticks.withoutServer > TICKS_WITHOUT_SERVER) {
      return this.#listener.onFailure(this.#server.failure("it has stopped answering"));
    }
    if (this.#isSweeping) return;
    this.#isSweeping = true;
    this.#watch(this.#sweep().finally(() => (this.#isSweeping = false)));
  }

  async #sweep() {
    const { queue } = this.#server;
    const jobs = [...this.#open.values()];
    const names = jobs.flatMap(({ id }) => [keys.chunk(id), keys.reply(id), queue.toKey(id)]);
    // A restart may have taken the job, or the event that told of its end.
    /** @param {Job} job */
    const look = async (job) => {
      if ((await queue.getJobState(job.id)) === "unknown") this.#watch(this.#fetch(job));
    };
    const [workers] = await Promise.all([
      this.#server.workers(),
      this.#server.renew([keys.closure(this.#id), ...names]),
      ...jobs.filter((it) => it.state === "queued").map(look),
    ]);
    this.workers = workers;
    this.#ticks.withoutServer = 0;
    this.#ticks.withoutWorkers = workers.length > 0 ? 0 : this.#ticks.withoutWorkers + 1;
    this.#listener.onWorkers();
  }

  /** The error for a call that has work to do, once it has had no workers for some seconds. */
  get lackOfWorkers() {
    if (this.#ticks.withoutWorkers <= TICKS_WITHOUT_WORKERS) return undefined;
    const begun = [...this.#open.values()].filter((it) => it.hasStarted).map((it) => it.name);
    const lack = `The server at ${this.#server.name} has no worker`;
    return begun.length > 0
      ? clusterError("CHUNK", `${lack} left. They were lost while on ${begun.join(" and ")}`)
      : clusterError("NO_WORKER", `${lack}. Start one with \`lateral worker\``);
  }

  /** Stops the workers, and takes the call's keys away. Those that it cannot reach expire. */
  async close() {
    clearInterval(this.#timer);
    const { data, queue } = this.#server;
    const jobs = [...this.#open.values()];
    const removals = jobs.flatMap((job) => [this.#drop(job), queue.remove(job.id)]);
    if (this.#count > 0) removals.push(data.del(keys.closure(this.#id)));
    // A removal may make one of the queue's own keys, which then needs a lease too.
    const leaving = Promise.all(removals).then(() => this.#server.renew([]));
    await this.#server.promptly(leaving, 2 * TICK_MS).catch(() => {});
  }
}

module.exports = { Jobs };
