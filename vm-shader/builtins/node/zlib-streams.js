// The streams of `zlib`. Packages such as pngjs drive one by hand, through the fields that node's have.
"use strict";

const { Buffer } = require("./buffer");
const { viewBytes } = require("./bytes");
const engine = require("./engine");
const errors = require("./errors");
const { Transform } = require("./stream-duplex");
const { finished } = require("./stream-finished");
const { inherit } = require("./stream-legacy");
const { CODECS, constants, settingsOf, throwTooLarge, zlibError } = require("./zlib-settings");

const { Z_FULL_FLUSH } = constants;

// A flush waits its turn among the writes as an empty chunk, which has its kind under this key.
const FLUSH = Symbol("flush");
// What goes on with a write once its output has been read.
const PAUSED_WORK = Symbol("pausedWork");
const NO_BYTES = Buffer.alloc(0);

// The host's half of a stream. That is opened at its first use, since only `close` frees it.
class Handle {
  #stream;
  #open;
  #number;

  constructor(stream, compresses, setup) {
    this.#stream = stream;
    this.#open = () => engine.openZlibStream(compresses, setup);
  }

  // Leaves the room and the input that remain in the stream's `_writeState`.
  writeSync(flush, input, inputStart, inputLength, output, outputStart, room) {
    const bytes = viewBytes(input ?? NO_BYTES).subarray(inputStart, inputStart + inputLength);
    const number = (this.#number ??= this.#open());
    const [memory, left, message] = engine.stepZlibStream(number, bytes, flush, room);
    const stream = this.#stream;
    output.set(new Uint8Array(memory), outputStart);
    stream._writeState.set([room - memory.byteLength, left]);
    if (message === undefined) return;
    stream._hadError = true;
    stream.destroy(zlibError(message));
  }

  close() {
    if (this.#number !== undefined) engine.closeZlibStream(this.#number);
    this.#number = undefined;
  }

  reset() {
    this.close();
  }
}

function Zlib(options, { format, compresses }) {
  const settings = settingsOf(options, format, compresses);
  Transform.call(this, {
    ...options,
    flush: undefined,
    encoding: null,
    objectMode: false,
    writableObjectMode: false,
  });
  Object.assign(this, {
    bytesWritten: 0,
    _handle: new Handle(this, compresses, settings.setup),
    _writeState: new Uint32Array(2),
    _outBuffer: Buffer.alloc(settings.chunkSize),
    _outOffset: 0,
    _chunkSize: settings.chunkSize,
    _defaultFlushFlag: settings.flush,
    _finishFlushFlag: settings.finishFlush,
    _maxOutputLength: settings.maxOutputLength,
    _hadError: false,
  });
}
inherit(Zlib, Transform);

// Makes at most one piece of output. Gives that, the input that is left, and whether more may come.
function step(stream, input, flush) {
  const { _outBuffer: buffer, _outOffset: start, _chunkSize: size } = stream;
  stream._handle.writeSync(flush, input, 0, input.length, buffer, start, size - start);
  const [room, left] = stream._writeState;
  stream.bytesWritten += input.length - left;
  stream._outOffset = room === 0 ? 0 : size - room;
  if (room === 0) stream._outBuffer = Buffer.alloc(size);
  return [buffer.subarray(start, size - room), input.subarray(input.length - left), room === 0];
}

// Each piece takes a turn of the event loop, and none is made while the reader has enough.
function processInTurns(stream, input, flush, callback) {
  engine.startImmediate(() => {
    if (stream.destroyed) return callback();
    const [output, rest, hasMore] = step(stream, input, flush);
    if (stream.destroyed) return;
    const hasRoom = output.length === 0 || stream.push(output);
    const proceed = () => processInTurns(stream, rest, flush, callback);
    if (hasMore && (hasRoom || stream.destroyed)) return proceed();
    if (hasMore) return void (stream[PAUSED_WORK] = proceed);
    // Input is left only if the compressed stream has ended before it.
    if (rest.length > 0) stream.push(null);
    callback();
  });
}

function processAtOnce(stream, input, flush) {
  const pieces = [];
  // The error is thrown here, so its event needs no listener of the script's.
  stream.on("error", () => {});
  try {
    for (let hasMore = true, total = 0, output; hasMore;) {
      [output, input, hasMore] = step(stream, input, flush);
      if (stream._hadError) throw stream.errored;
      if ((total += output.length) > stream._maxOutputLength)
        throwTooLarge(stream._maxOutputLength);
      pieces.push(output);
    }
  } finally {
    closeHandle(stream);
  }
  return Buffer.concat(pieces);
}

function closeHandle(stream) {
  stream._handle?.close();
  stream._handle = null;
}

Object.assign(Zlib.prototype, {
  _transform(chunk, encoding, callback) {
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    const flush = isLast ? this._finishFlushFlag : (chunk[FLUSH] ?? this._defaultFlushFlag);
    processInTurns(this, chunk, flush, callback);
  },
  _flush(callback) {
    this._transform(NO_BYTES, "buffer", callback);
  },
  // With a `_final` of its own, the stream finishes without waiting for its last output to be read.
  _final: (callback) => callback(),
  _read() {
    const proceed = this[PAUSED_WORK];
    this[PAUSED_WORK] = undefined;
    if (proceed) proceed();
    else Transform.prototype._read.call(this);
  },
  _destroy(error, callback) {
    closeHandle(this);
    callback(error);
  },
  _processChunk(chunk, flush, callback) {
    if (typeof callback !== "function") return processAtOnce(this, chunk, flush);
    processInTurns(this, chunk, flush, callback);
  },
  flush(kind = Z_FULL_FLUSH, callback = undefined) {
    if (typeof kind === "function") [kind, callback] = [Z_FULL_FLUSH, kind];
    if (!this.writableEnded)
      this.write(Object.assign(Buffer.alloc(0), { [FLUSH]: kind }), callback);
    else if (callback && this.writableFinished) engine.nextTick(callback);
    else if (callback) this.once("end", callback);
  },
  reset() {
    this._handle.reset();
  },
  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  },
});
errors.declareMissing(Zlib.prototype, "a zlib stream's method", "params");

for (const [title, codec] of Object.entries(CODECS)) {
  const Class = function (options) {
    if (!(this instanceof Class)) return new Class(options);
    Zlib.call(this, options, codec);
  };
  inherit(Object.defineProperty(Class, "name", { value: title }), Zlib);
  exports[title] = Class;
}
