// `fs.ReadStream` and `fs.WriteStream`.
"use strict";

const { Buffer } = require("./buffer");
const errors = require("./errors");
const { optionsOf, pathOf } = require("./file-arguments");
const { requireDescriptor } = require("./file-calls");
const fs = require("./fs");
const { readWhenReady } = require("./outside");
const { inherit } = require("./stream-legacy");
const { Readable } = require("./stream-readable");
const { Writable } = require("./stream-writable");

const READ_BYTES = 65536;
// The `FileHandle` that has the descriptor, the read that is under way, and the option `flush`.
const [HANDLE, READING, FLUSHES] = ["handle", "reading", "flushes"].map(Symbol);

const requirePlace = (value, name) =>
  errors.requireInteger(value, name, 0, Number.MAX_SAFE_INTEGER, "&&");

// Sets what both kinds of stream have, and gives the options of its base class.
function prepare(stream, path, options, usualFlags) {
  options = optionsOf(options);
  errors.refuseOptions(options, "a file stream", "fs");
  const { fd, start } = options;
  if (fd === undefined || fd === null) {
    Object.assign(stream, { fd: null, path: pathOf(path), flags: options.flags ?? usualFlags });
    stream.mode = options.mode ?? 0o666;
  } else if (typeof fd === "object") {
    stream.fd = fd.fd;
    stream[HANDLE] = fd.once("close", () => stream.close());
  } else stream.fd = requireDescriptor(fd);
  stream.start = stream.pos = start === undefined ? start : requirePlace(start, "start");
  return { ...options, autoDestroy: options.autoClose ?? true };
}

const sharedMethods = {
  _construct(callback) {
    if (typeof this.fd === "number") return callback();
    // A package such as graceful-fs opens the file in a method of its own.
    const settle = (error) => {
      this.removeListener("open", succeed).removeListener("error", settle);
      callback(error);
    };
    const succeed = () => settle();
    if (typeof this.open === "function") return this.on("open", succeed).on("error", settle).open();
    fs.open(this.path, this.flags, this.mode, (error, descriptor) => {
      if (error) return callback(error);
      this.fd = descriptor;
      callback();
      this.emit("open", descriptor);
      this.emit("ready");
    });
  },
  _destroy(error, callback) {
    this[READING]?.cancel();
    const { fd } = this;
    if (fd === null) return callback(error);
    this.fd = null;
    const done = (failure) => callback(failure || error);
    const close = (failure) => {
      error ||= failure;
      if (this[HANDLE]) this[HANDLE].close().then(() => done(), done);
      else fs.close(fd, done);
    };
    if (this[FLUSHES]) fs.fsync(fd, close);
    else close();
  },
};

function ReadStream(path, options) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, options);
  options = prepare(this, path, options, "r");
  const { end = Infinity } = options;
  this.end = end === Infinity ? end : requirePlace(end, "end");
  if (this.start > end) errors.throwOutOfRange("start", `<= "end" (here: ${end})`, this.start);
  this.bytesRead = 0;
  Readable.call(this, { ...options, highWaterMark: options.highWaterMark ?? READ_BYTES });
}
inherit(ReadStream, Readable);

Object.assign(ReadStream.prototype, sharedMethods, {
  _read(size) {
    const length = Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    this[READING] = readWhenReady(this.fd, length, this.pos ?? -1, (error, memory) => {
      if (this.destroyed) return;
      if (error) return require("./stream-life").fail(this, error);
      if (this.pos !== undefined) this.pos += memory.byteLength;
      this.bytesRead += memory.byteLength;
      this.push(memory.byteLength > 0 ? Buffer.from(memory) : null);
    });
  },
  close(callback) {
    if (typeof callback === "function") require("./stream-finished").finished(this, callback);
    this.destroy();
  },
});

function WriteStream(path, options) {
  if (!(this instanceof WriteStream)) return new WriteStream(path, options);
  options = prepare(this, path, options, "w");
  this[FLUSHES] = Boolean(options.flush);
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);
}
inherit(WriteStream, Writable);

Object.assign(WriteStream.prototype, sharedMethods, {
  _write(chunk, encoding, callback) {
    fs.write(this.fd, chunk, 0, chunk.length, this.pos, (error, count) => {
      this.bytesWritten += count;
      callback(error);
    });
    if (this.pos !== undefined) this.pos += chunk.length;
  },
  _writev(writes, callback) {
    const joined = Buffer.concat(writes.map((write) => write.chunk));
    WriteStream.prototype._write.call(this, joined, "buffer", callback);
  },
  close(callback) {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.on("close", callback);
    if (!this.autoClose) this.on("finish", () => this.destroy());
    this.end();
  },
  destroySoon: Writable.prototype.end,
});

for (const [{ prototype }, stateKey] of [
  [ReadStream, "_readableState"],
  [WriteStream, "_writableState"],
]) {
  Object.defineProperties(prototype, {
    pending: {
      get() {
        return this.fd === null;
      },
      configurable: true,
    },
    autoClose: {
      get() {
        return this[stateKey].autoDestroy;
      },
      set(value) {
        this[stateKey].autoDestroy = value;
      },
      configurable: true,
    },
  });
}

module.exports = { ReadStream, WriteStream };
