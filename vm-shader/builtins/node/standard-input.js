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
  #isHeld = true;

  constructor() {
    super({ highWaterMark: CHUNK_BYTES });
    if (engine.terminalSize(0)) Object.assign(this, { isTTY: true, isRaw: false });
    // A paused stdin must not keep the process alive.
    this.on("pause", () => engine.nextTick(() => this.readableFlowing || this.#stopWaiting()));
  }

  #stopWaiting() {
    const isWanted = this.listenerCount("readable") > 0 && !this.destroyed;
    if (!isWanted && this.#reading?.cancel()) this._readableState.reading = false;
  }

  _read() {
    this.#reading = readWhenReady(0, CHUNK_BYTES, -1, (error, memory) => {
      if (error) return this.destroy(error);
      this.bytesRead += memory.byteLength;
      this.push(memory.byteLength > 0 ? Buffer.from(memory) : null);
    });
    this.#reading.hold(this.#isHeld);
  }

  _destroy(error, callback) {
    this.#stopWaiting();
    callback(error);
  }

  ref() {
    this.#reading?.hold(true);
    this.#isHeld = true;
    return this;
  }

  unref() {
    this.#reading?.hold(false);
    this.#isHeld = false;
    return this;
  }
}

exports.stdin = new ReadStream();
// Scripts test for this method to find out whether there is a terminal.
if (exports.stdin.isTTY) declareMissing(exports.stdin, "process.stdin", "setRawMode");
