// `zlib`. This file has the functions for whole buffers, and loads the streams when they are used.
"use strict";

const { Buffer } = require("./buffer");
const { bytesOf, viewBytes } = require("./bytes");
const engine = require("./engine");
const errors = require("./errors");
const { withCallback } = require("./later");
const settings = require("./zlib-settings");

const { declareMissing, throwArgumentType, throwUnsupported } = errors;
const { BYTE_TYPES, CODECS, codes, constants, isBytes, settingsOf, throwTooLarge } = settings;

const LONGEST_OUTPUT = 2 ** 30;

function inputOf(data) {
  if (typeof data === "string") return bytesOf(data);
  if (isBytes(data)) return viewBytes(data);
  throwArgumentType("buffer", "of type string or " + BYTE_TYPES, data);
}

function convert(data, options, { format, compresses }) {
  const { setup, flush, finishFlush, maxOutputLength } = settingsOf(options, format, compresses);
  if (compresses && flush !== constants.Z_NO_FLUSH) {
    throwUnsupported("compressing a whole buffer with the flush option");
  }
  const most = Math.min(maxOutputLength, LONGEST_OUTPUT);
  const reply = engine[compresses ? "deflate" : "inflate"](inputOf(data), finishFlush, setup, most);
  if (reply === "too large" || reply.byteLength > maxOutputLength) throwTooLarge(most);
  if (typeof reply === "string") throw settings.zlibError(reply);
  return Buffer.from(reply);
}

for (const [title, codec] of Object.entries(CODECS)) {
  const name = title[0].toLowerCase() + title.slice(1);
  exports[name + "Sync"] = (data, options) => convert(data, options, codec);
  exports[name] = withCallback(exports[name + "Sync"], "callback");
  exports["create" + title] = (options) => new (require("./zlib-streams")[title])(options);
  engine.defineLazy(exports, title, () => require("./zlib-streams")[title]);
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
exports.codes = { ...codes };
for (const name of Object.keys(codes)) exports.codes[codes[name]] = name;
declareMissing(
  exports,
  "zlib",
  `BrotliCompress BrotliDecompress brotliCompress brotliCompressSync brotliDecompress
  brotliDecompressSync createBrotliCompress createBrotliDecompress`,
);
