"use strict";
// A call as it goes to Lateral. It holds all that the call reads, so it can be made more than once.

const { Version } = require("./version");

/** @typedef {import("./engine").Engine} Engine */

/**
 * What a request has in place of a buffer. The rows of a matrix are joined as they are sent.
 * @typedef {ArrayBuffer | Version | { rows: ArrayBufferView[] }} Input
 */

/** One sending of a request, with the handles that it has made. */
class Delivery {
  /** @type {Set<number>} */
  #held = new Set();
  /** @type {number[]} The handle of each input. */
  sent = [];

  /** @param {Engine} engine */
  constructor(engine) {
    this.engine = engine;
  }

  /** @param {number} id */
  hold(id) {
    this.#held.add(id);
    return id;
  }

  /** @param {number} id a handle that someone else will release */
  give(id) {
    this.#held.delete(id);
    return id;
  }

  /**
   * Takes the reply that Lateral has left in a request.
   * @param {number} request
   * @returns {import("./graph/format").Message & { hasUsedKey: boolean }} with handles as buffers
   */
  open(request) {
    const next = () => this.hold(this.engine.call("next", request));
    const nextBytes = () => this.engine.download(next());
    const [bufferCount, hasUsedKey] = new Uint32Array(nextBytes());
    return {
      hasUsedKey: hasUsedKey !== 0,
      tape: new Float64Array(nextBytes()),
      bounds: new Uint32Array(nextBytes()),
      shapes: new Int32Array(nextBytes()),
      text: new Uint8Array(nextBytes()),
      stringEnds: new Uint32Array(nextBytes()),
      buffers: Array.from({ length: bufferCount }, next),
    };
  }

  close() {
    this.engine.release([...this.#held]);
    this.#held.clear();
  }
}

class Request {
  #isDetached = false;

  /**
   * @param {object} parts
   * @param {Omit<import("./graph/format").Message, "buffers">} parts.message
   * @param {Input[]} parts.inputs
   * @param {{ name: string, text: string }[]} parts.scripts
   * @param {boolean} parts.mayWrite
   * @param {string} parts.zone a script that gives the offsets of local time
   * @param {import("./graph/restrictions").Terms} [parts.terms] which must be set before it is sent
   * @param {Parameters<Engine["setUp"]>[]} [parts.setUp] what the engine must have done by then
   */
  constructor({ message, inputs, scripts, mayWrite, zone, terms, setUp = [] }) {
    this.setUp = setUp;
    this.message = message;
    this.inputs = inputs;
    this.scripts = scripts;
    this.mayWrite = mayWrite;
    this.zone = zone;
    this.terms = terms;
  }

  /**
   * @param {Delivery} delivery
   * @returns {number} the handle of the request
   */
  send(delivery) {
    const { engine } = delivery;
    const { tape, bounds, shapes, text, stringEnds } = this.message;
    delivery.sent = this.inputs.map((input) => {
      if (!(input instanceof Version)) {
        return delivery.hold(engine.upload("rows" in input ? input.rows : [new Uint8Array(input)]));
      }
      const id = input.handleIn(engine);
      return this.mayWrite ? delivery.hold(engine.call("copy", id)) : id;
    });
    const parts = [tape, bounds, shapes, text, stringEnds].map((it) =>
      delivery.hold(engine.upload([it])),
    );
    return delivery.hold(engine.list([...parts, delivery.hold(engine.list(delivery.sent))]));
  }

  /** The scripts whose values `graph/guest.js` needs, to open the request. */
  get opening() {
    const own = [this.zone, `(${JSON.stringify(this.terms)})`];
    const scripts = this.scripts.map(({ name, text }) => ({ name: name || "(anonymous)", text }));
    return [...own.map((text) => ({ name: "lateral-js", text })), ...scripts];
  }

  /** How much more memory `detached` would keep in use. */
  get byteLength() {
    let sum = this.message.tape.byteLength + this.message.text.byteLength;
    for (const input of this.inputs) {
      if (input instanceof Version) sum += input.isPinned || input.origin ? 0 : input.byteLength;
      else if ("rows" in input) sum += input.rows.length * input.rows[0].byteLength;
      else sum += input.byteLength;
    }
    return sum;
  }

  /** A copy that nothing the program does can change. */
  detached() {
    if (this.#isDetached) return this;
    const inputs = this.inputs.map((input) => {
      if (input instanceof Version) return input.pin();
      if (!("rows" in input)) return input.slice(0);
      const rows = input.rows.map((it) => new Uint8Array(it.buffer, it.byteOffset, it.byteLength));
      return new Uint8Array(Buffer.concat(rows)).buffer;
    });
    const message = { ...this.message, tape: this.message.tape.slice() };
    const copy = new Request({ ...this, message, inputs });
    copy.#isDetached = true;
    return copy;
  }

  /**
   * Makes the call again, on the CPU, for one of the buffers that it wrote or made.
   * @param {Engine} engine
   * @param {import("./version").Output} output
   */
  repeat(engine, { isInput, index }) {
    const delivery = new Delivery(engine);
    try {
      const request = this.send(delivery);
      for (const step of this.setUp) engine.setUp(...step);
      const run = engine.serve("cpu", request, [-1, Number(this.mayWrite), 0], this.opening);
      while (!run.wait());
      run.outcome();
      const { buffers } = delivery.open(request);
      return delivery.give((isInput ? delivery.sent : buffers)[index]);
    } finally {
      delivery.close();
    }
  }
}

module.exports = { Delivery, Request };
