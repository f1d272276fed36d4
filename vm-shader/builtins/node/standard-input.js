// `process.stdin`. While it waits for input, timers and signals are served.
"use strict";

const { Buffer } = require("./buffer");
const engine = require("./engine");
const { declareMissing } = require("./errors");
const { readWhenReady } = require("./outside");
const { Readable } = require("./stream-readable");

const CHUNK_BYTES = 65536;

class ReadStream extends Readable {
  fd = 0;
  bytesRead = 0;
  // The read that is under way.
  #reading;
  #isReferenced = true;

  constructor() {
    super({ highWaterMark: CHUNK_BYTES });
    if (engine.terminalSize(0)) Object.assign(this, { isTTY: true, isRaw: false });
  }

  // A paused stdin must not keep the process alive.
  #updateHold() {
    const isWanted = this.readableFlowing !== false || this.listenerCount("readable") > 0;
    this.#reading?.hold(isWanted && this.#isReferenced);
    return this;
  }

  _read() {
    this.#reading = readWhenReady(0, CHUNK_BYTES, -1, (error, memory) => {
      if (error) return this.destroy(error);
      this.bytesRead += memory.byteLength;
      this.push(memory.byteLength > 0 ? Buffer.from(memory) : null);
    });
    this.#updateHold();
  }

  _destroy(error, callback) {
    this.#reading?.cancel();
    callback(error);
  }

  on(event, listener) {
    return super.on(event, listener).#updateHold();
  }

  pause() {
    return super.pause().#updateHold();
  }

  resume() {
    return super.resume().#updateHold();
  }

  ref() {
    this.#isReferenced = true;
    return this.#updateHold();
  }

  unref() {
    this.#isReferenced = false;
    return this.#updateHold();
  }
}
ReadStream.prototype.addListener = ReadStream.prototype.on;

exports.stdin = new ReadStream();
// Scripts test for this method to find out whether there is a terminal.
if (exports.stdin.isTTY) declareMissing(exports.stdin, "process.stdin", "setRawMode");
