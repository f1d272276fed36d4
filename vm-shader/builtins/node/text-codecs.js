// `TextEncoder`, and `TextDecoder` for UTF-8, UTF-16 and Latin-1.
"use strict";

const { decodableLength, joinBytes, viewBytes, wholeUtf8Within } = require("./bytes");
const { decodeBytes, encodeText, isUtf8, kindOf } = require("./engine");
const { requireType, throwTypeErrorWith, throwUnsupported } = require("./errors");

const NO_BYTES = new Uint8Array(0);
// For each encoding: our name for it, its standard name, and its other labels. Node 20 reads
// windows-1252 as Latin-1.
const ENCODINGS = [
  ["utf8", "utf-8", "utf8", "unicode-1-1-utf-8"],
  ["utf16le", "utf-16le", "utf-16", "ucs-2", "unicode"],
  ["utf16be", "utf-16be"],
  [
    "latin1",
    "windows-1252",
    "ascii",
    "cp1252",
    "iso-8859-1",
    "iso8859-1",
    "l1",
    "latin1",
    "us-ascii",
  ],
];

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(encodeText(text, "utf8"));
  }

  encodeInto(text, target) {
    const bytes = this.encode(requireType(text, "src", "string").slice(0, target.length));
    const fitting = bytes.subarray(0, wholeUtf8Within(bytes, target.length));
    target.set(fitting);
    return { read: decodeBytes(fitting, "utf8").length, written: fitting.length };
  }
}

class TextDecoder {
  #encoding;
  #name;
  #fatal;
  #ignoreBOM;
  // Both change only while streaming, so that a split loop can share a decoder.
  #unfinished = NO_BYTES;
  #isMidStream = false;

  constructor(encoding = "utf-8", options = undefined) {
    const label = `${encoding}`.trim().toLowerCase();
    const names = ENCODINGS.find((labels) => labels.includes(label, 1));
    [this.#encoding, this.#name] = names ?? throwUnsupported(`TextDecoder for ${encoding}`);
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return this.#name;
  }

  get fatal() {
    return this.#fatal;
  }

  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  decode(input = NO_BYTES, options = undefined) {
    if (!ArrayBuffer.isView(input) && kindOf(input) !== "ArrayBuffer") {
      const message =
        'The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.';
      throwTypeErrorWith("ERR_INVALID_ARG_TYPE", message);
    }
    const mayHaveMark = !this.#isMidStream && !this.#ignoreBOM;
    let bytes = viewBytes(input);
    const isStreaming = Boolean(options?.stream);
    if (isStreaming || this.#isMidStream || this.#unfinished.length > 0) {
      bytes = this.#continueStream(bytes, isStreaming);
    }
    const text = this.#textOf(bytes);
    return mayHaveMark && text[0] === "\ufeff" ? text.slice(1) : text;
  }

  #textOf(bytes) {
    const isWide = this.#encoding.startsWith("utf16");
    const ordered = this.#encoding === "utf16be" ? bytes.map((_, at) => bytes[at ^ 1]) : bytes;
    const text = decodeBytes(ordered, isWide ? "utf16le" : this.#encoding);
    const isCut = isWide && bytes.length % 2 === 1;
    if (this.#fatal && this.#encoding !== "latin1") {
      if (isWide ? isCut || !text.isWellFormed() : !isUtf8(bytes)) {
        const message = "The encoded data was not valid for encoding " + this.#name;
        throwTypeErrorWith("ERR_ENCODING_INVALID_ENCODED_DATA", message);
      }
    }
    // An odd byte after the first half of a pair is part of the same fault.
    if (isCut) return text.replace(/[\ud800-\udbff]$/, "").toWellFormed() + "\ufffd";
    return isWide ? text.toWellFormed() : text;
  }

  // Gives the bytes that can be decoded now, and keeps the rest.
  #continueStream(bytes, hasMore) {
    const joined = joinBytes(this.#unfinished, bytes);
    const end = hasMore ? decodableLength(joined, this.#encoding) : joined.length;
    this.#unfinished = joined.slice(end);
    this.#isMidStream = hasMore && (this.#isMidStream || end > 0);
    return joined.subarray(0, end);
  }
}

module.exports = { TextDecoder, TextEncoder };
