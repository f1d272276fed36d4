// Bytes, and the encodings that turn text into them.
"use strict";

const { encodeText } = require("./engine");
const { throwArgumentType, throwCoded } = require("./errors");

const ENCODINGS = {
  __proto__: null,
  ascii: "ascii",
  base64: "base64",
  base64url: "base64url",
  binary: "latin1",
  hex: "hex",
  latin1: "latin1",
  "ucs-2": "utf16le",
  ucs2: "utf16le",
  "utf-16le": "utf16le",
  utf16le: "utf16le",
  "utf-8": "utf8",
  utf8: "utf8",
};

// The host's name for it, or `undefined`.
function findEncoding(name) {
  return ENCODINGS[name] ?? ENCODINGS[`${name}`.toLowerCase()];
}

function encodingOf(name = "utf8") {
  return (
    findEncoding(name) ?? throwCoded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`)
  );
}

// A `Uint8Array` over the same memory as an `ArrayBuffer` or any view of one.
function viewBytes(source) {
  if (source.byteLength === 0 && (source.buffer ?? source).detached) return new Uint8Array(0);
  if (!ArrayBuffer.isView(source)) return new Uint8Array(source);
  return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
}

// For an argument that is a text or a view. `name` is what an error calls it.
function bytesOf(data, name, encoding) {
  if (ArrayBuffer.isView(data)) return viewBytes(data);
  if (typeof data === "string") return viewBytes(encodeText(data, encodingOf(encoding || "utf8")));
  throwArgumentType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

// How many of the bytes of a text's UTF-8 fit in `room` without splitting a character.
function wholeUtf8Within(bytes, room) {
  let count = Math.min(bytes.length, room);
  while ((bytes[count] & 0xc0) === 0x80) count--;
  return count;
}

// Where a character starts that the bytes leave unfinished, or else their length.
function endOfWholeUtf8(bytes) {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back];
    if ((byte & 0xc0) === 0x80) continue;
    const size = Math.clz32(~(byte << 24));
    return size > back && size <= 4 ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

// How many of the bytes can be decoded without knowing what follows.
function decodableLength(bytes, encoding) {
  const { length } = bytes;
  if (encoding === "utf8") return endOfWholeUtf8(bytes);
  if (encoding === "base64" || encoding === "base64url") return length - (length % 3);
  if (!encoding.startsWith("utf16")) return length;
  const even = length - (length % 2);
  const endsInHighSurrogate = (bytes[even - (encoding === "utf16le" ? 1 : 2)] & 0xfc) === 0xd8;
  return endsInHighSurrogate ? even - 2 : even;
}

// It gives the second itself if the first is empty.
function joinBytes(first, second) {
  if (first.length === 0) return second;
  const joined = new Uint8Array(first.length + second.length);
  joined.set(first);
  joined.set(second, first.length);
  return joined;
}

module.exports = {
  bytesOf,
  decodableLength,
  encodingOf,
  findEncoding,
  joinBytes,
  viewBytes,
  wholeUtf8Within,
};
