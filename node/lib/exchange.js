"use strict";
// Makes one call in Lateral. It works on copies, and nothing in V8 changes until `commit`.

const { requireAgreement } = require("./agreement");
const { zoneFor } = require("./agreement/zone");
const { changedKeysOfBuiltIns } = require("./capture/built-ins");
const { Capture, Resident } = require("./capture/capture");
const { requireLikelyRun } = require("./capture/reasons");
const { Rows, Storage, storageOf } = require("./device-array");
const { getEngine } = require("./engine");
const { Obstacle, Outcome } = require("./graph/format");
const { keepingLastMatch } = require("./last-match");
const { PendingCall, writersFor } = require("./pending/pending-call");
const { decodeReply, writesOf } = require("./reply");
const { mergeReports } = require("./reports");
const { Delivery, Request } = require("./request");
const { Rival } = require("./rival");
const { Version, insure } = require("./version");

/** @typedef {import("./reply").Reply} Reply */
/** @typedef {{ delivery: Delivery, handle: number, startMs: number }} Sent */

const LEAST_SPARE_TAPE = 2 ** 16;

/** @type {WeakRef<Float64Array<ArrayBuffer>> | undefined} New pages cost more than filling them. */
let spareTape;

class Exchange {
  /** @type {Sent | undefined} */
  #sent;
  /** @type {import("./addon").Report | undefined} */
  #report;
  /** @type {Map<unknown, Resident>} */
  #residents = new Map();
  /** @type {import("./addon").Run | undefined} The slice that Lateral is on. */
  run;
  /** @type {Rival | undefined} */
  rival;
  /** @type {PendingCall | undefined} For a promise form. */
  pending;

  /**
   * @param {import("./job").Job} job
   * @param {import("./job").Call} call
   * @param {{ isThorough: boolean, allowanceMs: number, searchMs: number }} appetite
   * @throws {Obstacle}
   */
  constructor(job, [fn, receiver, args], appetite) {
    const { history, isAsync } = (this.job = job);
    const isGreedy = isAsync && job.device !== "auto";
    const searchMs = isGreedy ? Infinity : appetite.searchMs;
    const { wanted } = history;
    const capture = (this.capture = new Capture({ ...appetite, searchMs, isGreedy, wanted }));
    const values = args.map((value) => {
      const storage = storageOf(value);
      if (storage && !this.#residents.has(value)) this.#residents.set(value, new Resident(storage));
      return this.#residents.get(value) ?? value;
    });
    capture.tape = spareTape?.deref() ?? capture.tape;
    spareTape = undefined;
    const message = capture.capture([fn, receiver, ...values]);
    // A promise form that only V8 can make must still wait for its turn.
    if (!isAsync || writersFor(capture).length === 0) requireLikelyRun(capture);
    this.changedKeys = changedKeysOfBuiltIns(capture);
    /** One that its code names. */
    this.patch = this.changedKeys.find(({ key }) => capture.uses.names(key));
    // V8 would come late to a function such as a seeded `Math.random`, after the program's own draws.
    if (isAsync && this.patch && !this.patch.path.includes(".")) throw new Obstacle(this.patch.why);
    // A launch that has met a shell says nothing of the next capture's.
    const variant = `${history.id} ${history.wanted.size}`;
    this.request = new Request({
      message,
      inputs: message.buffers.map((it) => {
        if (!(it instanceof Storage)) return capture.mayWrite ? capture.bytes.steady(it) : it;
        return it instanceof Rows && !it.version && !isAsync ? { rows: it.rows } : it.current();
      }),
      // Each callback gets its own copy of the loop, with its own compiled code and launches.
      scripts: capture.scripts.map((it, i) =>
        i ? it : { ...it, text: `${it.text} // ${variant}` },
      ),
      mayWrite: capture.mayWrite,
      zone: zoneFor(capture),
    });
    if (isAsync) this.pending = new PendingCall(capture, (this.request = this.request.detached()));
  }

  get hasDeviceArrays() {
    return this.#residents.size > 0 || this.job.keepsArrays === true;
  }

  /** Lets V8 make the call too, if a commit can overwrite all that it does. Says whether it can. */
  admitRival() {
    const { capture, job } = this;
    if ((capture.mayWrite && this.hasDeviceArrays) || !Rival.isPossible(job, capture)) return false;
    if (capture.mayWrite) this.request = this.request.detached();
    this.rival = new Rival(capture, this.request, job.isIndexed === true);
    return true;
  }

  /** @returns {boolean} */
  get canStart() {
    const { holder = this, isBusy, isTaken } = getEngine();
    return this.job.isAsync ? !isBusy && holder === this : !isTaken;
  }

  /** @param {number} to the end of the next slice of a loop, or -1 for all of any call */
  start(to) {
    const { device, isAsync } = this.job;
    const isFirst = !this.#sent;
    const { delivery, handle } = (this.#sent ??= keepingLastMatch(() => this.#send()));
    const numbers = [to, Number(this.request.mayWrite), Number(this.rival !== undefined)];
    this.run = delivery.engine.serve(
      device,
      handle,
      numbers,
      isFirst ? this.request.opening : [],
      isAsync,
    );
  }

  #send() {
    const { capture, request } = this;
    const engine = getEngine();
    const changed = this.changedKeys.concat(this.rival?.keysToWatch(this.changedKeys) ?? []);
    const { setUp } = Object.assign(request, requireAgreement(engine, capture, changed));
    for (const step of setUp) engine.setUp(...step);
    const delivery = new Delivery(engine);
    try {
      const handle = request.send(delivery);
      if (this.job.isAsync) engine.holder = this;
      return { delivery, handle, startMs: performance.now() };
    } catch (error) {
      delivery.close();
      throw error;
    }
  }

  /**
   * Takes what has come of the slice, which must have ended.
   * @returns {Reply | undefined} unless there are more slices
   */
  collect() {
    const { delivery, handle } = /** @type {Sent} */ (this.#sent);
    const { engine, sent } = delivery;
    const { status: outcome, report } = /** @type {import("./addon").Run} */ (this.run).outcome();
    this.#report = mergeReports(this.#report, JSON.parse(report));
    if (outcome === Outcome.PAUSED) return undefined;
    const message = delivery.open(handle);
    const hasReturned = outcome === Outcome.RETURNED;
    const keepsArrays = hasReturned && this.job.keepsArrays === true;
    if (!keepsArrays) message.buffers = message.buffers.map((id) => engine.download(id));
    const written = hasReturned && this.request.mayWrite ? this.capture.buffers : [];
    const inputs = written.map((it, i) =>
      it instanceof Storage ? undefined : engine.download(sent[i]),
    );
    return { outcome, message, keepsArrays, inputs, report: this.#report };
  }

  /** Stops Lateral, and lets other calls have it. */
  withdraw() {
    const engine = this.#sent?.delivery.engine;
    this.run?.stop();
    if (engine?.holder === this) engine.holder = undefined;
    this.#sent?.delivery.close();
    [this.#sent, this.run, this.#report] = [undefined, undefined, undefined];
  }

  /**
   * Reads a reply.
   * @param {Reply} reply
   * @returns {import("./steps").Steps<{ value: unknown, commit: () => void }>} it must be committed
   *   before the event loop turns
   * @throws {Obstacle}
   */
  *receive(reply) {
    const { capture, request, pending } = this;
    const decoded = yield* decodeReply(capture, reply, this.job.isAsync);
    const { decoder, kept } = decoded;
    const [value = decoded.value] =
      [...this.#residents].find(([, it]) => it === decoded.value) ?? [];
    if (reply.outcome === Outcome.THREW) return { value, commit() {} };
    const writes = request.mayWrite ? writesOf(capture, request, reply, decoder) : new Map();
    const cells = capture.cells.filter((it) => writes.has(Number(capture.ids.get(it.box))));
    const hasClashed = () =>
      cells.some((it) => !Object.is(it.handle.get(), it.first)) ||
      pending?.originals.changedIds((id) => writes.has(id)).length;
    if (pending && writes.size > 0 && hasClashed()) {
      throw new Obstacle("the program changed something that the call also changed");
    }
    this.rival?.judge(reply.message.hasUsedKey === true, writes.size > 0);
    const handOver = this.#keepArrays(reply, kept);
    const write = () => {
      this.rival?.undo((id) => !writes.has(id));
      for (const it of [...handOver, ...writes.values()]) it();
      for (const { handle, box } of cells) handle.set(box.value);
    };
    if (!pending || !request.mayWrite) return { value, commit: write };
    return {
      value,
      commit: () => pending.withOwnVersions(() => pending.write(write, (id) => writes.has(id))),
    };
  }

  /**
   * Gives device arrays the buffers that the call has made or written in Lateral.
   * @param {Reply} reply
   * @param {Map<Storage, number>} kept
   * @returns {(() => void)[]} the writes that do it
   */
  #keepArrays({ message }, kept) {
    if (!this.hasDeviceArrays || !this.#sent) return [];
    const { delivery, startMs } = this.#sent;
    /** @type {Map<Version, import("./version").Output>} */
    const outputs = new Map();
    /** @type {(() => void)[]} */
    const writes = [];
    /** @type {(storage: Storage, isInput: boolean, index: number) => void} */
    const keep = (storage, isInput, index) => {
      const version = new Version(storage.type, storage.length);
      const id = (isInput ? delivery.sent : message.buffers)[index];
      version.remote = { engine: delivery.engine, id };
      outputs.set(version, { isInput, index });
      writes.push(
        () => storage.replace(version),
        () => delivery.give(id),
      );
    };
    for (const [storage, index] of kept) keep(storage, false, index);
    if (this.request.mayWrite) {
      this.capture.buffers.forEach((it, index) => it instanceof Storage && keep(it, true, index));
    }
    insure(
      outputs,
      this.request,
      this.capture.uses.mayVary() ? Infinity : performance.now() - startMs,
    );
    return writes;
  }

  close() {
    const { tape } = this.capture;
    if (tape.length >= LEAST_SPARE_TAPE) spareTape = new WeakRef(tape);
    this.withdraw();
    this.pending?.end();
  }
}

module.exports = { Exchange };
