// The constants, options and errors of `zlib`.
"use strict";

const { viewBytes } = require("./bytes");
const engine = require("./engine");
const errors = require("./errors");

const { refuseOptions, throwArgumentType, throwCoded, throwOutOfRange } = errors;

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
const CODECS = {
  Deflate: { format: "zlib", compresses: true },
  DeflateRaw: { format: "raw", compresses: true },
  Gzip: { format: "gzip", compresses: true },
  Inflate: { format: "zlib", compresses: false },
  InflateRaw: { format: "raw", compresses: false },
  Gunzip: { format: "gzip", compresses: false },
  Unzip: { format: "either", compresses: false },
};
const USUAL_LEVEL = 6;
const BYTE_TYPES = "an instance of Buffer, TypedArray, DataView, or ArrayBuffer";

const isBytes = (value) => ArrayBuffer.isView(value) || engine.kindOf(value) === "ArrayBuffer";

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

function settingsOf(options, format, compresses) {
  refuseOptions(options, "zlib", "info");
  const dictionary = options?.dictionary ?? new Uint8Array(0);
  if (!isBytes(dictionary)) throwArgumentType("options.dictionary", BYTE_TYPES, dictionary);
  let leastWindowBits = compresses && format === "gzip" ? 9 : 8;
  // A zlib or gzip stream may be left to say how large its window is.
  if (!compresses && format !== "raw" && options?.windowBits === 0) leastWindowBits = 0;
  const level = numberOption(options, "level", -1, 9, -1);
  const chunkSize = numberOption(options, "chunkSize", 64, Infinity, constants.Z_DEFAULT_CHUNK);
  const numbers = Uint32Array.of(
    numberOption(options, "windowBits", leastWindowBits, 15, 15) || 15,
    level < 0 ? USUAL_LEVEL : level,
    numberOption(options, "memLevel", 1, 9, constants.Z_DEFAULT_MEMLEVEL),
    numberOption(options, "strategy", 0, 4, constants.Z_DEFAULT_STRATEGY),
    Math.min(chunkSize, 2 ** 31),
  );
  return {
    setup: { format, dictionary: viewBytes(dictionary), numbers: viewBytes(numbers) },
    chunkSize,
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
function zlibError(message) {
  let code = message.endsWith(" dictionary") ? "Z_NEED_DICT" : "Z_DATA_ERROR";
  if (message === "unexpected end of file") code = "Z_BUF_ERROR";
  return Object.assign(new Error(message), { errno: codes[code], code });
}

module.exports = {
  BYTE_TYPES,
  CODECS,
  codes,
  constants,
  isBytes,
  settingsOf,
  throwTooLarge,
  zlibError,
};
