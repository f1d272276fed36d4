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
   * @param {number} reply
   * @returns {{ outcome: number, message: import("./graph/format").Message }} with handles as buffers
   */
  open(reply) {
    const next = () => this.hold(this.engine.call("next", reply));
    const nextBytes = () => this.engine.download(next());
    const [outcome, bufferCount] = new Uint32Array(nextBytes());
    const message = {
      tape: new Float64Array(nextBytes()),
      bounds: new Uint32Array(nextBytes()),
      units: new Uint16Array(nextBytes()),
      stringEnds: new Uint32Array(nextBytes()),
      buffers: Array.from({ length: bufferCount }, next),
    };
    return { outcome, message };
  }

  close() {
    this.engine.release([...this.#held]);
    this.#held.clear();
  }
}

class Request {
  /**
   * @param {object} parts
   * @param {Omit<import("./graph/format").Message, "buffers">} parts.message
   * @param {Input[]} parts.inputs
   * @param {{ name: string, text: string }[]} parts.scripts
   * @param {boolean} parts.mayWrite
   * @param {string} parts.zone a script that gives the offsets of local time
   * @param {import("./graph/restrictions").Terms} [parts.terms] which must be set before it is sent
   */
  constructor({ message, inputs, scripts, mayWrite, zone, terms }) {
    this.message = message;
    this.inputs = inputs;
    this.scripts = scripts;
    this.mayWrite = mayWrite;
    this.zone = zone;
    this.terms = terms;
  }

  /**
   * @param {Delivery} delivery
   * @returns {[fn: number, argument: number]} the call that serves it
   */
  send(delivery) {
    const { engine } = delivery;
    const { tape, bounds, units, stringEnds } = this.message;
    const factories = this.scripts.map(({ name, text }) =>
      engine.evaluate(name || "(anonymous)", text),
    );
    delivery.sent = this.inputs.map((input) => {
      if (!(input instanceof Version)) {
        return delivery.hold(engine.upload("rows" in input ? input.rows : [new Uint8Array(input)]));
      }
      const id = input.handleIn(engine);
      return this.mayWrite ? delivery.hold(engine.call("copy", id)) : id;
    });
    const parts = [tape, bounds, units, stringEnds].map((it) => delivery.hold(engine.upload([it])));
    const lists = [delivery.sent, factories].map((items) => delivery.hold(engine.list(items)));
    const zone = engine.evaluate("lateral-js", this.zone);
    const terms = engine.evaluate("lateral-js", `(${JSON.stringify(this.terms)})`);
    const serve = engine.guest(this.mayWrite ? "serveWriter" : "serveReader");
    return [serve, delivery.hold(engine.list([...parts, ...lists, zone, terms]))];
  }

  /** How much more memory `detached` would keep in use. */
  get byteLength() {
    let sum = this.message.tape.byteLength + this.message.units.byteLength;
    for (const input of this.inputs) {
      if (input instanceof Version) sum += input.isPinned || input.origin ? 0 : input.byteLength;
      else if ("rows" in input) sum += input.rows.length * input.rows[0].byteLength;
      else sum += input.byteLength;
    }
    return sum;
  }

  /** A copy that nothing the program does can change. */
  detached() {
    const inputs = this.inputs.map((input) => {
      if (input instanceof Version) return input.pin();
      if (!("rows" in input)) return input.slice(0);
      const rows = input.rows.map((it) => new Uint8Array(it.buffer, it.byteOffset, it.byteLength));
      return new Uint8Array(Buffer.concat(rows)).buffer;
    });
    const message = { ...this.message, tape: this.message.tape.slice() };
    return new Request({ ...this, message, inputs });
  }

  /**
   * Makes the call again, on the CPU, for one of the buffers that it wrote or made.
   * @param {Engine} engine
   * @param {import("./version").Output} output
   */
  repeat(engine, { isInput, index }) {
    const delivery = new Delivery(engine);
    try {
      const steps = engine.run(["cpu", ...this.send(delivery)], false);
      const { result } = /** @type {import("./addon").Outcome} */ (steps.next().value);
      const { buffers } = delivery.open(delivery.hold(result)).message;
      return delivery.give((isInput ? delivery.sent : buffers)[index]);
    } finally {
      delivery.close();
    }
  }
}

module.exports = { Delivery, Request };
