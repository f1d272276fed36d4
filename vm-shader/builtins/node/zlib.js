// `zlib`, for whole buffers.
"use strict";

const { Buffer } = require("./buffer");
const { bytesOf, viewBytes } = require("./bytes");
const engine = require("./engine");
const errors = require("./errors");
const { withCallback } = require("./later");

const { declareMissing, declareUnknown, refuseOptions, throwArgumentType } = errors;
const { throwCoded, throwOutOfRange, throwUnsupported } = errors;

const codes = {
  Z_OK: 0,
  Z_STREAM_END: 1,
  Z_NEED_DICT: 2,
  Z_ERRNO: -1,
  Z_STREAM_ERROR: -2,
  Z_DATA_ERROR: -3,
  Z_MEM_ERROR: -4,
  Z_BUF_ERROR: -5,
  Z_VERSION_ERROR: -6,
};
const constants = {
  __proto__: null,
  Z_NO_FLUSH: 0,
  Z_PARTIAL_FLUSH: 1,
  Z_SYNC_FLUSH: 2,
  Z_FULL_FLUSH: 3,
  Z_FINISH: 4,
  Z_BLOCK: 5,
  ...codes,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_FILTERED: 1,
  Z_HUFFMAN_ONLY: 2,
  Z_RLE: 3,
  Z_FIXED: 4,
  Z_DEFAULT_STRATEGY: 0,
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64,
  Z_MAX_CHUNK: Infinity,
  Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1,
  Z_MAX_MEMLEVEL: 9,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1,
  Z_MAX_LEVEL: 9,
  Z_DEFAULT_LEVEL: -1,
};
const USUAL_LEVEL = 6;
const LONGEST_OUTPUT = 2 ** 30;
const BYTE_TYPES = "an instance of Buffer, TypedArray, DataView, or ArrayBuffer";

const isBytes = (value) => ArrayBuffer.isView(value) || engine.kindOf(value) === "ArrayBuffer";

function inputOf(data) {
  if (typeof data === "string") return bytesOf(data);
  if (isBytes(data)) return viewBytes(data);
  throwArgumentType("buffer", "of type string or " + BYTE_TYPES, data);
}

function numberOption(options, name, least, most, usual) {
  const value = options?.[name];
  if (value === undefined || Number.isNaN(value)) return usual;
  const title = "options." + name;
  if (!Number.isFinite(errors.requireType(value, title, "number"))) {
    throwOutOfRange(title, "a finite number", value);
  }
  if (value >= least && value <= most) return Math.trunc(value);
  throwOutOfRange(title, most === Infinity ? `>= ${least}` : `>= ${least} and <= ${most}`, value);
}

function settingsOf(options, leastWindowBits) {
  refuseOptions(options, "zlib", "info");
  const dictionary = options?.dictionary ?? new Uint8Array(0);
  if (!isBytes(dictionary)) throwArgumentType("options.dictionary", BYTE_TYPES, dictionary);
  const level = numberOption(options, "level", -1, 9, -1);
  return {
    dictionary: viewBytes(dictionary),
    windowBits: numberOption(options, "windowBits", leastWindowBits, 15, 15),
    level: level < 0 ? USUAL_LEVEL : level,
    memLevel: numberOption(options, "memLevel", 1, 9, constants.Z_DEFAULT_MEMLEVEL),
    strategy: numberOption(options, "strategy", 0, 4, constants.Z_DEFAULT_STRATEGY),
    chunkSize: numberOption(options, "chunkSize", 64, Infinity, constants.Z_DEFAULT_CHUNK),
    flush: numberOption(options, "flush", 0, 5, constants.Z_NO_FLUSH),
    finishFlush: numberOption(options, "finishFlush", 0, 5, constants.Z_FINISH),
    maxOutputLength: numberOption(options, "maxOutputLength", 1, 2 ** 32, 2 ** 32),
  };
}

function throwTooLarge(most) {
  const message = `Cannot create a Buffer larger than ${most} bytes`;
  throwCoded(RangeError, "ERR_BUFFER_TOO_LARGE", message);
}

// The message is zlib's.
function throwZlibError(message) {
  let code = message.endsWith(" dictionary") ? "Z_NEED_DICT" : "Z_DATA_ERROR";
  if (message === "unexpected end of file") code = "Z_BUF_ERROR";
  throw Object.assign(new Error(message), { errno: codes[code], code });
}

const compressor = (format) => (data, options) => {
  const settings = settingsOf(options, format === "gzip" ? 9 : 8);
  if (settings.flush !== constants.Z_NO_FLUSH)
    throwUnsupported("compressing with the flush option");
  if (settings.finishFlush !== constants.Z_FINISH) {
    throwUnsupported("compressing with the finishFlush option");
  }
  const output = engine.deflate(inputOf(data), format, settings);
  if (output.byteLength > settings.maxOutputLength) throwTooLarge(settings.maxOutputLength);
  return Buffer.from(output);
};

const expander = (format) => (data, options) => {
  // A zlib or gzip stream may be left to say how large its window is.
  const settings = settingsOf(options, format !== "raw" && options?.windowBits === 0 ? 0 : 8);
  const bytes = inputOf(data);
  const found = format ?? (bytes[0] === 0x1f && bytes[1] === 0x8b ? "gzip" : "zlib");
  const most = Math.min(settings.maxOutputLength, LONGEST_OUTPUT);
  const mayBeCutShort = settings.finishFlush !== constants.Z_FINISH;
  const { dictionary, windowBits } = settings;
  const reply = engine.inflate(bytes, found, dictionary, windowBits || 15, most, mayBeCutShort);
  if (reply === "too large") throwTooLarge(most);
  return typeof reply === "string" ? throwZlibError(reply) : Buffer.from(reply);
};

const operations = {
  deflate: compressor("zlib"),
  deflateRaw: compressor("raw"),
  gzip: compressor("gzip"),
  inflate: expander("zlib"),
  inflateRaw: expander("raw"),
  gunzip: expander("gzip"),
  unzip: expander(undefined),
};

for (const [name, operation] of Object.entries(operations)) {
  exports[name + "Sync"] = operation;
  exports[name] = withCallback(operation, "callback");
  const title = name[0].toUpperCase() + name.slice(1);
  declareMissing(exports, "zlib", `${title} create${title}`);
}

for (const name of Object.keys(constants)) {
  Object.defineProperty(exports, name, { value: constants[name] });
}
exports.constants = constants;
exports.crc32 = (data, earlier = 0) =>
  engine.crc32(
    bytesOf(data, "data"),
    errors.requireInteger(earlier, "value", 0, 2 ** 32 - 1, "&&"),
  );
declareUnknown(exports, "zlib", "codes");
declareMissing(
  exports,
  "zlib",
  `BrotliCompress BrotliDecompress brotliCompress brotliCompressSync brotliDecompress
  brotliDecompressSync createBrotliCompress createBrotliDecompress`,
);
