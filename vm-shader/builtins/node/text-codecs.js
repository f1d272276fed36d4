// `TextEncoder`, and `TextDecoder` for UTF-8.
"use strict";

const { viewBytes, wholeUtf8Within } = require("./bytes");
const { decodeBytes, encodeText, isUtf8, kindOf } = require("./engine");
const { requireType, throwTypeErrorWith, throwUnsupported } = require("./errors");

const NO_BYTES = new Uint8Array(0);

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

// Where a character starts that the bytes leave unfinished, or else their length.
function endOfWholeCharacters(bytes) {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back];
    if ((byte & 0xc0) === 0x80) continue;
    const size = Math.clz32(~(byte << 24));
    return size > back && size <= 4 ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

class TextDecoder {
  #fatal;
  #ignoreBOM;
  // Both change only while streaming, so that a split loop can share a decoder.
  #unfinished = NO_BYTES;
  #isMidStream = false;

  constructor(encoding = "utf-8", options = undefined) {
    if (!["utf-8", "utf8"].includes(`${encoding}`.trim().toLowerCase())) {
      throwUnsupported(`TextDecoder for ${encoding}`);
    }
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return "utf-8";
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
    if (this.#fatal && !isUtf8(bytes)) {
      const message = "The encoded data was not valid for encoding utf-8";
      throwTypeErrorWith("ERR_ENCODING_INVALID_ENCODED_DATA", message);
    }
    const text = decodeBytes(bytes, "utf8");
    return mayHaveMark && text[0] === "\ufeff" ? text.slice(1) : text;
  }

  // Gives the bytes that can be decoded now, and keeps the rest.
  #continueStream(bytes, hasMore) {
    const joined = new Uint8Array(this.#unfinished.length + bytes.length);
    joined.set(this.#unfinished);
    joined.set(bytes, this.#unfinished.length);
    const end = hasMore ? endOfWholeCharacters(joined) : joined.length;
    this.#unfinished = joined.slice(end);
    this.#isMidStream = hasMore && (this.#isMidStream || end > 0);
    return joined.subarray(0, end);
  }
}

module.exports = { TextDecoder, TextEncoder };
