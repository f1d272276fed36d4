"use strict";
// Makes one call in Lateral. It works on copies, and nothing in V8 changes until `commit`.

const { types } = require("node:util");
const { Capture, Resident, keysBesideElements } = require("./capture/capture");
const { DeviceArray, Storage, storageOf } = require("./device-array");
const { getEngine } = require("./engine");
const { Decoder } = require("./graph/decoder");
const { Encoder } = require("./graph/encoder");
const { Kind, Obstacle, Outcome, ROOTS } = require("./graph/format");
const { requireSameMath } = require("./math");

/** @typedef {import("./graph/format").Message} Message */

/** About what it takes to copy a small object there and back, before that code is compiled. */
const MS_PER_OBJECT = 0.02;
const LEAST_SPARE_TAPE = 2 ** 16;

/** The calls that do not block take turns, so that only one of node's pool of threads is held. */
let lastTurn = Promise.resolve();

/** @type {WeakRef<Float64Array<ArrayBuffer>> | undefined} New pages cost more than filling them. */
let spareTape;

/** @type {(message: Message, id: number) => Float64Array} */
const stateOf = ({ tape, bounds }, id) => tape.subarray(bounds[2 * id + 1], bounds[2 * id + 2]);

/** @type {(a: Message, b: Message, id: number) => boolean} */
function haveSameState(a, b, id) {
  const [first, second] = [stateOf(a, id), stateOf(b, id)];
  if (first.length !== second.length) return false;
  for (let i = 0; i < first.length; i++) if (!Object.is(first[i], second[i])) return false;
  return true;
}

/** @type {(a: ArrayBuffer, b: ArrayBuffer) => boolean} */
const haveSameBytes = (a, b) => Buffer.from(a).equals(Buffer.from(b));

/** Leaves the new typed arrays in Lateral. Its `buffers` are their handles. */
class KeepingDecoder extends Decoder {
  /** @type {Decoder["make"]} */
  make(kind, parts) {
    if (kind !== Kind.VIEW) return super.make(kind, parts);
    const storage = new Storage(ROOTS[parts[0]], parts[3]);
    storage.remote = parts[1];
    return new DeviceArray(storage);
  }

  /** @param {number} id */
  fill(id) {
    if (this.kinds[id] !== Kind.VIEW && this.kinds[id] !== Kind.BUFFER) super.fill(id);
  }
}

class Exchange {
  /** @type {Set<number>} The handles to release at the end. */
  #held = new Set();
  /** @type {number[]} The handle of each buffer that was sent. */
  #sent = [];
  /** @type {ArrayBuffer[] | undefined} The buffers as they were when a promise form was called. */
  #snapshots;
  /** @type {Map<unknown, Resident>} */
  #residents = new Map();
  /** @type {(() => void)[]} */
  #writes = [];

  /**
   * @param {Function} fn
   * @param {unknown} receiver
   * @param {unknown[]} args
   * @param {number} v8Ms how long V8 would take instead, if that is known and matters
   * @throws {Obstacle}
   */
  constructor(fn, receiver, args, v8Ms) {
    this.capture = new Capture(v8Ms / MS_PER_OBJECT);
    const values = args.map((value) => {
      const storage = storageOf(value);
      if (storage && !this.#residents.has(value)) this.#residents.set(value, new Resident(storage));
      return this.#residents.get(value) ?? value;
    });
    this.capture.tape = spareTape?.deref() ?? this.capture.tape;
    spareTape = undefined;
    this.message = this.capture.capture([fn, receiver, ...values]);
  }

  /** @param {number} id */
  #hold(id) {
    this.#held.add(id);
    return id;
  }

  /**
   * Runs the call. It yields promises only if `isAsync`.
   * @param {{ device: string, isAsync: boolean, variant: string, keepsArrays: boolean, limit?: import("./limit").Limit }} settings
   * Each `variant` of the function has its own compiled code and its own history of launches.
   */
  *run({ device, isAsync, variant, keepsArrays, limit }) {
    const engine = getEngine();
    let endTurn = () => {};
    try {
      if (isAsync) {
        this.#snapshots = this.message.buffers.map((it) => it.slice?.(0));
        const turn = lastTurn;
        lastTurn = new Promise((resolve) => (endTurn = resolve));
        yield turn;
      }
      requireSameMath(engine, this.capture);
      const serve = engine.guest(this.capture.mayWrite ? "serveWriter" : "serveReader");
      const request = this.#send(variant);
      const watched = limit?.watch();
      engine.isBusy ||= isAsync;
      /** @type {import("./addon").Outcome} */
      const { result, report } = isAsync
        ? yield engine.native.runAsync(device, serve, request, watched)
        : engine.native.run(device, serve, request, watched);
      /** @type {import("./addon").Report} */
      const parsed = JSON.parse(report);
      return { report: parsed, ...this.#receive(this.#hold(result), keepsArrays) };
    } finally {
      if (isAsync) engine.isBusy = false;
      limit?.unwatch();
      endTurn();
    }
  }

  /** @param {string} variant */
  #send(variant) {
    const engine = getEngine();
    const { tape, bounds, units, stringEnds, buffers } = this.message;
    const factories = this.capture.scripts.map(({ name, text }, i) =>
      engine.evaluate(name || "(anonymous)", i === 0 ? `${text} // ${variant}` : text),
    );
    this.#sent = buffers.map((buffer, i) => {
      if (!(buffer instanceof Storage)) {
        return this.#hold(engine.upload([new Uint8Array(this.#snapshots?.[i] ?? buffer)]));
      }
      const id = buffer.inLateral();
      return this.capture.mayWrite ? this.#hold(engine.call("copy", id)) : id;
    });
    const parts = [tape, bounds, units, stringEnds].map((part) =>
      this.#hold(engine.upload([part])),
    );
    const lists = [this.#sent, factories].map((items) => this.#hold(engine.list(items)));
    return this.#hold(engine.list([...parts, ...lists]));
  }

  /**
   * @param {number} reply
   * @param {boolean} keepsArrays
   */
  #receive(reply, keepsArrays) {
    const engine = getEngine();
    const next = () => this.#hold(engine.call("next", reply));
    const nextBytes = () => engine.download(next());
    const [outcome, bufferCount] = new Uint32Array(nextBytes());
    const keeps = keepsArrays && outcome === Outcome.RETURNED;
    const message = {
      tape: new Float64Array(nextBytes()),
      bounds: new Uint32Array(nextBytes()),
      units: new Uint16Array(nextBytes()),
      stringEnds: new Uint32Array(nextBytes()),
      buffers: Array.from({ length: bufferCount }, () => (keeps ? next() : nextBytes())),
    };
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
    if (this.capture.mayWrite) this.#planWrites(message, decoder);
    if (keeps)
      this.#writes.push(() => message.buffers.forEach((id) => this.#held.delete(Number(id))));
    return { value, hasThrown: false };
  }

  /**
   * @param {Message} reply
   * @param {Decoder} decoder
   */
  #planWrites(reply, decoder) {
    const changed = new Set();
    for (let id = 1; id < decoder.known; id++) {
      if (haveSameState(this.message, reply, id)) continue;
      changed.add(id);
      this.#writes.push(() => decoder.fill(id));
    }
    let hasClash = false;
    if (this.#snapshots && changed.size > 0) {
      const encoder = new Encoder(keysBesideElements);
      encoder.continueFrom(this.capture);
      const now = encoder.encode([], (id) => changed.has(id));
      hasClash = [...changed].some((id) => !haveSameState(this.message, now, id));
    }
    this.message.buffers.forEach((buffer, i) => {
      const id = this.#sent[i];
      if (buffer instanceof Storage) {
        this.#writes.push(
          () => buffer.replace(undefined, id),
          () => this.#held.delete(id),
        );
        return;
      }
      const bytes = getEngine().download(id);
      const before = this.#snapshots?.[i] ?? buffer;
      if (haveSameBytes(bytes, before)) return;
      hasClash ||= before !== buffer && !haveSameBytes(before, buffer);
      this.#writes.push(() => new Uint8Array(buffer).set(new Uint8Array(bytes)));
    });
    if (hasClash) throw new Obstacle("the program changed something that the call also changed");
  }

  commit() {
    for (const write of this.#writes) write();
  }

  close() {
    const { tape } = this.capture;
    if (tape.length >= LEAST_SPARE_TAPE) spareTape = new WeakRef(tape);
    if (this.#held.size > 0) getEngine().release([...this.#held]);
  }
}

module.exports = { Exchange };
