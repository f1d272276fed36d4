// `StringDecoder`, which never cuts a character in two.
"use strict";

const { bytesOf, decodableLength, encodingOf, joinBytes } = require("./bytes");
const { decodeBytes } = require("./engine");
const { throwArgumentType } = require("./errors");

const UNFINISHED = Symbol("unfinished");
const NO_BYTES = new Uint8Array(0);

// Packages call this on their own objects.
function StringDecoder(encoding) {
  this.encoding = encodingOf(encoding || "utf8");
  this[UNFINISHED] = NO_BYTES;
}

Object.assign(StringDecoder.prototype, {
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) {
      throwArgumentType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
    }
    const bytes = joinBytes(this[UNFINISHED], bytesOf(chunk));
    const end = decodableLength(bytes, this.encoding);
    this[UNFINISHED] = end === bytes.length ? NO_BYTES : bytes.slice(end);
    return decodeBytes(bytes.subarray(0, end), this.encoding);
  },
  end(chunk) {
    const text = chunk === undefined ? "" : this.write(chunk);
    const rest = this[UNFINISHED];
    this[UNFINISHED] = NO_BYTES;
    return text + decodeBytes(rest, this.encoding);
  },
});

module.exports = { StringDecoder };
