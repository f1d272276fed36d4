"use strict";
// Makes one call in Lateral. It works on copies, and nothing in V8 changes until `commit`.

const { types } = require("node:util");
const { requireAgreement } = require("./agreement");
const { zoneFor } = require("./agreement/zone");
const { Capture, Resident } = require("./capture/capture");
const { keysBesideElements } = require("./capture/elements");
const { DeviceArray, Rows, Storage, storageOf } = require("./device-array");
const { getEngine } = require("./engine");
const { Decoder } = require("./graph/decoder");
const { Kind, Obstacle, Outcome, ROOTS, haveSameState } = require("./graph/format");
const { PendingCall, haveSameBytes } = require("./pending/pending-call");
const { Delivery, Request } = require("./request");
const { Version, insure } = require("./version");

/**
 * @typedef {import("./graph/format").Message} Message
 * @typedef {{ device: string, isAsync: boolean, variant: string, keepsArrays: boolean, limit?: import("./limit").Limit }} Settings
 * Each `variant` of the function has its own compiled code and its own history of launches.
 */

/** About what it takes to copy a small object there and back, before that code is compiled. */
const MS_PER_OBJECT = 0.02;
const LEAST_SPARE_TAPE = 2 ** 16;

/** @type {WeakRef<Float64Array<ArrayBuffer>> | undefined} New pages cost more than filling them. */
let spareTape;

/** Leaves the new typed arrays in Lateral. Its `buffers` are their handles. */
class KeepingDecoder extends Decoder {
  /** @type {Map<Storage, number>} */
  kept = new Map();

  /** @type {Decoder["make"]} */
  make(kind, parts) {
    if (kind !== Kind.VIEW) return super.make(kind, parts);
    const storage = new Storage(ROOTS[parts[0]], parts[3]);
    this.kept.set(storage, this.buffers.indexOf(parts[1]));
    return new DeviceArray(storage);
  }

  /** @param {number} id */
  fill(id) {
    if (this.kinds[id] !== Kind.VIEW && this.kinds[id] !== Kind.BUFFER) super.fill(id);
  }
}

class Exchange {
  /** @type {Delivery | undefined} */
  #delivery;
  /** @type {Map<unknown, Resident>} */
  #residents = new Map();
  /** @type {(() => void)[]} */
  #writes = [];
  /** @type {Set<number>} The nodes that the writes change. */
  #changed = new Set();
  /** @type {PendingCall | undefined} For a promise form. */
  pending;
  /** @type {Request | undefined} For a blocking call that may have matched a regular expression. */
  matcher;

  /**
   * @param {[Function, unknown, unknown[]]} call
   * @param {Settings} settings
   * @param {number} v8Ms how long V8 would take instead, if that is known and matters
   * @throws {Obstacle}
   */
  constructor([fn, receiver, args], settings, v8Ms) {
    const { device, isAsync, variant } = (this.settings = settings);
    const capture = (this.capture = new Capture(v8Ms / MS_PER_OBJECT));
    const values = args.map((value) => {
      const storage = storageOf(value);
      if (storage && !this.#residents.has(value)) this.#residents.set(value, new Resident(storage));
      return this.#residents.get(value) ?? value;
    });
    capture.tape = spareTape?.deref() ?? capture.tape;
    spareTape = undefined;
    const message = capture.capture([fn, receiver, ...values]);
    // If it came to that, V8 could not give the variable the value that it has now.
    if (isAsync && device === "auto" && capture.assignment) {
      throw new Obstacle(`the call may reach ${capture.assignment}`);
    }
    this.request = new Request({
      message,
      inputs: message.buffers.map((it) => {
        if (!(it instanceof Storage)) return it;
        return it instanceof Rows && !it.version && !isAsync ? { rows: it.rows } : it.current();
      }),
      scripts: capture.scripts.map((it, i) =>
        i ? it : { ...it, text: `${it.text} // ${variant}` },
      ),
      mayWrite: capture.mayWrite,
      zone: zoneFor(capture),
    });
    if (isAsync) this.pending = new PendingCall(capture, (this.request = this.request.detached()));
  }

  /** Runs the call. It yields promises only for a promise form. */
  *run() {
    const { device, limit } = this.settings;
    if (this.pending) {
      yield limit ? limit.race(this.pending.turn) : this.pending.turn;
      limit?.check();
      if (this.pending.isOutdated && device === "auto") {
        throw new Obstacle("an earlier call has changed what it reads");
      }
    }
    const engine = getEngine();
    engine.whenFree(limit);
    try {
      return yield* this.#runIn(engine);
    } catch (error) {
      limit?.check();
      if (error instanceof Obstacle || !engine.noticeLoss()) throw error;
      return yield* this.#runIn(getEngine());
    }
  }

  /** @param {import("./engine").Engine} engine */
  *#runIn(engine) {
    const { device, isAsync, limit } = this.settings;
    this.request.terms = requireAgreement(engine, this.capture);
    [this.#writes, this.#changed] = [[], new Set()];
    const delivery = (this.#delivery = new Delivery(engine));
    const call = this.request.send(delivery);
    const start = performance.now();
    const { result, report } = yield* engine.run([device, ...call], isAsync, limit);
    const ms = this.capture.mayVary() ? Infinity : performance.now() - start;
    /** @type {import("./addon").Report} */
    const parsed = JSON.parse(report);
    return { report: parsed, ...this.#receive(delivery, delivery.hold(result), ms) };
  }

  /**
   * @param {Delivery} delivery
   * @param {number} reply
   * @param {number} ms
   */
  #receive(delivery, reply, ms) {
    const { engine } = delivery;
    const { outcome, message } = delivery.open(reply);
    const keeps = this.settings.keepsArrays && outcome === Outcome.RETURNED;
    if (!keeps) message.buffers = message.buffers.map((id) => engine.download(id));
    if (outcome === Outcome.GAVE_UP) {
      throw new Obstacle(new Decoder(message, keysBesideElements).decode()[0]);
    }
    const decoder = new (keeps ? KeepingDecoder : Decoder)(
      message,
      keysBesideElements,
      this.capture,
    );
    let [value] = decoder.decode();
    for (const node of decoder.nodes.slice(decoder.known)) {
      if (!storageOf(node) && this.capture.hasPrivateNames(Object.getPrototypeOf(node))) {
        throw new Obstacle("the call leaves an object with private fields");
      }
    }
    for (const [array, resident] of this.#residents) if (value === resident) value = array;
    if (outcome === Outcome.THREW) {
      if (types.isNativeError(value)) Error.captureStackTrace(value);
      return { value, hasThrown: true };
    }

    /** @type {Map<Version, import("./version").Output>} */
    const outputs = new Map();
    /** @type {(storage: Storage, isInput: boolean, index: number) => void} */
    const keep = (storage, isInput, index) => {
      const version = new Version(storage.type, storage.length);
      const { id } = (version.remote = {
        engine,
        id: (isInput ? delivery.sent : message.buffers)[index],
      });
      outputs.set(version, { isInput, index });
      this.#writes.push(
        () => storage.replace(version),
        () => delivery.give(id),
      );
    };
    if (decoder instanceof KeepingDecoder) {
      for (const [storage, index] of decoder.kept) keep(storage, false, index);
    }
    if (this.request.mayWrite) {
      this.capture.buffers.forEach((it, index) => it instanceof Storage && keep(it, true, index));
      this.#planWrites(delivery, message, decoder);
    }
    insure(outputs, this.request, ms);
    if (!this.pending && this.capture.mayMatch()) this.matcher = this.request.detached();
    return { value, hasThrown: false };
  }

  /**
   * @param {Delivery} delivery
   * @param {Message} reply
   * @param {Decoder} decoder
   */
  #planWrites({ engine, sent }, reply, decoder) {
    for (let id = 1; id < decoder.known; id++) {
      if (haveSameState(this.request.message, reply, id)) continue;
      this.#changed.add(id);
      this.#writes.push(() => decoder.fill(id));
    }
    this.capture.buffers.forEach((buffer, i) => {
      if (buffer instanceof Storage) return;
      const bytes = engine.download(sent[i]);
      if (haveSameBytes(bytes, /** @type {ArrayBuffer} */ (this.request.inputs[i]))) return;
      this.#changed.add(Number(this.capture.ids.get(buffer)));
      this.#writes.push(() => new Uint8Array(buffer).set(new Uint8Array(bytes)));
    });
    if (this.#changed.size > 0 && this.pending?.changedIds((id) => this.#changed.has(id)).length) {
      throw new Obstacle("the program changed something that the call also changed");
    }
  }

  commit() {
    const { pending } = this;
    const write = () => this.#writes.forEach((it) => it());
    if (!pending || !this.request.mayWrite) write();
    else pending.withOwnVersions(() => pending.write(write, (id) => this.#changed.has(id)));
  }

  close() {
    const { tape } = this.capture;
    if (tape.length >= LEAST_SPARE_TAPE) spareTape = new WeakRef(tape);
    this.#delivery?.close();
    this.pending?.end();
  }
}

module.exports = { Exchange };
