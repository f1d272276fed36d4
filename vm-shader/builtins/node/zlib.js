// `zlib`, for whole buffers.
"use strict";

const { Buffer } = require("./buffer");
const { bytesOf, viewBytes } = require("./bytes");
const engine = require("./engine");
const errors = require("./errors");
const { withCallback } = require("./later");

const { declareMissing, refuseOptions, requireInteger, throwArgumentType } = errors;

const constants = {
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
};
const USUAL_LEVEL = 6;
const INPUT_TYPES = "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer";

function inputOf(data, options) {
  refuseOptions(options, "zlib", "dictionary", "finishFlush", "info", "maxOutputLength");
  if (options?.windowBits !== 15) refuseOptions(options, "zlib", "windowBits");
  if (engine.kindOf(data) === "ArrayBuffer") return viewBytes(data);
  if (typeof data === "string" || ArrayBuffer.isView(data)) return bytesOf(data);
  throwArgumentType("buffer", INPUT_TYPES, data);
}

// The host replies with the bytes, or with zlib's message.
function outputOf(reply) {
  if (typeof reply !== "string") return Buffer.from(reply);
  const isCutShort = reply === "unexpected end of file";
  const [errno, code] = isCutShort ? [-5, "Z_BUF_ERROR"] : [-3, "Z_DATA_ERROR"];
  throw Object.assign(new Error(reply), { errno, code });
}

const compressor = (format) => (data, options) => {
  const level = requireInteger(options?.level ?? -1, "options.level", -1, 9);
  return outputOf(engine.deflate(inputOf(data, options), format, level < 0 ? USUAL_LEVEL : level));
};

const expander = (format) => (data, options) => {
  const bytes = inputOf(data, options);
  return outputOf(engine.inflate(bytes, format ?? (bytes[0] === 0x1f ? "gzip" : "zlib")));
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

exports.constants = constants;
exports.crc32 = (data, earlier = 0) =>
  engine.crc32(bytesOf(data, "data"), requireInteger(earlier, "value", 0, 2 ** 32 - 1, "&&"));
declareMissing(
  exports,
  "zlib",
  `brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress
  createBrotliDecompress`,
);
