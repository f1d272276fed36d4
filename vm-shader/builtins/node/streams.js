// `process.stdin`, which arrives as one chunk, and the writing of bytes to the other two streams.
"use strict";

const { bytesOf } = require("./bytes");
const { writeBytes } = require("./engine");
const { declareMissing } = require("./errors");
const EventEmitter = require("./events");

class ReadStream extends EventEmitter {
  fd = 0;
  #encoding;
  #isFlowing = false;

  #readAll() {
    const whole = require("./fs").readFileSync(0, this.#encoding);
    return whole.length > 0 ? [whole] : [];
  }

  setEncoding(encoding) {
    this.#encoding = encoding ?? "utf8";
    return this;
  }

  on(event, listener) {
    if (event === "readable") this.read();
    super.on(event, listener);
    return event === "data" ? this.resume() : this;
  }

  resume() {
    if (this.#isFlowing) return this;
    this.#isFlowing = true;
    setImmediate(() => {
      for (const chunk of this.#readAll()) this.emit("data", chunk);
      this.emit("end");
      this.emit("close");
    });
    return this;
  }

  async *[Symbol.asyncIterator]() {
    await new Promise((resolve) => setImmediate(resolve));
    yield* this.#readAll();
  }
}
declareMissing(ReadStream.prototype, "process.stdin", "destroy pause pipe read setRawMode toArray");

function writeChunk(stream, chunk, encoding) {
  writeBytes(stream, bytesOf(chunk, "chunk", typeof encoding === "string" ? encoding : undefined));
}

module.exports = { stdin: new ReadStream(), writeChunk };
