// `Buffer`, `atob` and `btoa`.
"use strict";

const { bytesOf, encodingOf, findEncoding, viewBytes, wholeUtf8Within } = require("./bytes");
const {
  bytesMakerFor,
  decodeBytes,
  describeReceived,
  encodeText,
  isUtf8,
  kindOf,
} = require("./engine");
const errors = require("./errors");

const { DOMException, declareMissing, requireInteger, requireType } = errors;
const { throwArgumentType, throwArgumentValue, throwCoded, throwOutOfRange } = errors;

const LONGEST_BUFFER = 2 ** 32;
const LONGEST_STRING = 2 ** 29 - 24;
const MOST_BYTES_SHOWN = 50;

// Methods such as `map` make their results with this.
function Buffer(source, encodingOrOffset, length) {
  if (typeof source === "number") return Buffer.alloc(source);
  return Buffer.from(source, encodingOrOffset, length);
}
Object.setPrototypeOf(Buffer, Uint8Array);
Object.setPrototypeOf(Buffer.prototype, Uint8Array.prototype);

// It takes what `new Uint8Array` does.
const newBuffer = bytesMakerFor(Buffer.prototype);

function requireBytes(value, name) {
  if (kindOf(value) === "Uint8Array") return value;
  throwArgumentType(name, "an instance of Buffer or Uint8Array", value);
}

function requireOffset(value, name, most) {
  return requireInteger(value, name, 0, most, "&&");
}

function part(bytes, start, end) {
  return viewBytes(bytes).subarray(start, end);
}

function compare(a, b) {
  const shared = Math.min(a.length, b.length);
  for (let k = 0; k < shared; k++) if (a[k] !== b[k]) return a[k] < b[k] ? -1 : 1;
  return Math.sign(a.length - b.length);
}

function fromArrayBuffer(memory, offset, length) {
  const outside = (name) =>
    throwCoded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);
  const start = +offset || 0;
  const room = memory.byteLength - start;
  if (room < 0) outside("offset");
  if (length > room) outside("length");
  return newBuffer(memory, start, length === undefined ? room : Math.max(+length || 0, 0));
}

// `step` is 1 to search forwards, and -1 for backwards.
function search(buffer, value, from, encoding, step) {
  if (typeof from === "string") [from, encoding] = [undefined, from];
  const wanted = typeof value === "number" ? [value & 255] : bytesOf(value, "value", encoding);
  const bytes = viewBytes(buffer);
  const last = bytes.length - wanted.length;
  let at = Math.trunc(+from);
  if (Number.isNaN(at)) at = step > 0 ? 0 : bytes.length;
  if (at < 0) at += bytes.length;
  if (wanted.length === 0) return Math.min(Math.max(at, 0), last);
  for (at = step > 0 ? Math.max(at, 0) : Math.min(at, last); at >= 0 && at <= last; at += step) {
    let matched = 0;
    while (matched < wanted.length && bytes[at + matched] === wanted[matched]) matched++;
    if (matched === wanted.length) return at;
  }
  return -1;
}

function swapEach(buffer, size) {
  if (buffer.length % size !== 0) {
    const message = `Buffer size must be a multiple of ${size * 8}-bits`;
    throwCoded(RangeError, "ERR_INVALID_BUFFER_SIZE", message);
  }
  for (let at = 0; at < buffer.length; at += size) {
    for (let low = at, high = at + size - 1; low < high; low++, high--) {
      const byte = buffer[low];
      buffer[low] = buffer[high];
      buffer[high] = byte;
    }
  }
  return buffer;
}

Object.assign(Buffer, {
  poolSize: 8192,
  from(source, encodingOrOffset, length) {
    if (typeof source === "string") {
      const isNamed = typeof encodingOrOffset === "string" && encodingOrOffset !== "";
      return newBuffer(encodeText(source, isNamed ? encodingOf(encodingOrOffset) : "utf8"));
    }
    if (kindOf(source) === "ArrayBuffer") return fromArrayBuffer(source, encodingOrOffset, length);
    if (typeof source === "object" && source !== null) {
      if (kindOf(source) === "Boxed" && typeof source.valueOf() === "string") {
        return Buffer.from(source.valueOf(), encodingOrOffset);
      }
      if (source.length !== undefined) return newBuffer(source);
      if (kindOf(source) === "DataView") return newBuffer(0);
      if (source.type === "Buffer" && Array.isArray(source.data)) return newBuffer(source.data);
    }
    const message =
      "The first argument must be of type string or an instance of Buffer, ArrayBuffer, or Array " +
      `or an Array-like Object. Received ${describeReceived(source)}`;
    throwCoded(TypeError, "ERR_INVALID_ARG_TYPE", message);
  },
  copyBytesFrom(view, offset = 0, length = Infinity) {
    return newBuffer(viewBytes(view.subarray(offset, offset + length)));
  },
  of: (...bytes) => newBuffer(bytes),
  alloc(size, fill, encoding) {
    if (!(requireType(size, "size", "number") >= 0 && size <= LONGEST_BUFFER)) {
      throwOutOfRange("size", `>= 0 && <= ${LONGEST_BUFFER}`, size);
    }
    const buffer = newBuffer(size);
    return fill === undefined ? buffer : buffer.fill(fill, 0, buffer.length, encoding);
  },
  allocUnsafe: (size) => Buffer.alloc(size),
  allocUnsafeSlow: (size) => Buffer.alloc(size),
  isBuffer: (value) => value instanceof Buffer,
  isEncoding: (name) => typeof name === "string" && findEncoding(name) !== undefined,
  compare: (a, b) => compare(requireBytes(a, "buf1"), requireBytes(b, "buf2")),
  byteLength(value, encoding) {
    if (typeof value === "string") {
      return encodeText(value, findEncoding(encoding) ?? "utf8").byteLength;
    }
    if (ArrayBuffer.isView(value) || kindOf(value) === "ArrayBuffer") return value.byteLength;
    throwArgumentType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  },
  concat(list, length) {
    if (!Array.isArray(list)) throwArgumentType("list", "an instance of Array", list);
    let total = 0;
    for (let k = 0; k < list.length; k++) {
      if (kindOf(list[k]) !== "Uint8Array") requireBytes(list[k], `list[${k}]`);
      total += list[k].length;
    }
    if (length !== undefined && list.length > 0) {
      total = requireOffset(length, "length", LONGEST_BUFFER);
    }
    const joined = newBuffer(total);
    let at = 0;
    for (const piece of list) {
      const fitting = piece.length <= total - at ? piece : part(piece, 0, total - at);
      joined.set(fitting, at);
      at += fitting.length;
    }
    return joined;
  },
});

Object.assign(Buffer.prototype, require("./buffer-numbers"), {
  toString(encoding, start, end) {
    const bytes = part(this, Math.max(start, 0), end === undefined ? end : Math.max(end, 0));
    return decodeBytes(bytes, encodingOf(encoding));
  },
  toJSON() {
    return { type: "Buffer", data: Array.from(this) };
  },
  subarray(start, end) {
    const { buffer, byteOffset, length } = part(this, start, end);
    return newBuffer(buffer, byteOffset, length);
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
  equals(other) {
    return compare(this, requireBytes(other, "otherBuffer")) === 0;
  },
  compare(target, targetStart, targetEnd, start, end) {
    requireBytes(target, "target");
    return compare(part(this, start, end), part(target, targetStart, targetEnd));
  },
  copy(target, targetStart = 0, start = 0, end = this.length) {
    requireBytes(target, "target");
    if (targetStart < 0) throwOutOfRange("targetStart", ">= 0", targetStart);
    if (start < 0 || start > this.length) {
      throwOutOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    }
    if (end < 0) throwOutOfRange("sourceEnd", ">= 0", end);
    const room = part(target, targetStart);
    const copied = part(this, start, end).subarray(0, room.length);
    room.set(copied);
    return copied.length;
  },
  write(text, ...rest) {
    requireType(text, "string", "string");
    const encoding = encodingOf(rest.find((argument) => typeof argument === "string"));
    const [offset = 0, length = this.length] = rest.filter((it) => typeof it !== "string");
    requireOffset(offset, "offset", this.length);
    const room = Math.min(requireOffset(length, "length", this.length), this.length - offset);
    const bytes = bytesOf(text, "string", encoding);
    let count = encoding === "utf8" ? wholeUtf8Within(bytes, room) : Math.min(bytes.length, room);
    if (encoding === "utf16le") count -= count % 2;
    this.set(bytes.subarray(0, count), offset);
    return count;
  },
  fill(value, ...rest) {
    const [start = 0, end = this.length] = rest.filter((it) => typeof it !== "string");
    requireOffset(start, "offset", LONGEST_BUFFER);
    const filled = part(this, start, requireOffset(end, "end", this.length));
    if (value === "" || (typeof value !== "string" && !ArrayBuffer.isView(value))) {
      filled.fill(value);
      return this;
    }
    const encoding = rest.find((argument) => typeof argument === "string");
    const pattern = bytesOf(value, "value", encoding).slice();
    if (pattern.length === 0 && filled.length > 0) throwArgumentValue("value", value);
    for (let k = 0; k < filled.length; k++) filled[k] = pattern[k % pattern.length];
    return this;
  },
  indexOf(value, from, encoding) {
    return search(this, value, from, encoding, 1);
  },
  lastIndexOf(value, from, encoding) {
    return search(this, value, from, encoding, -1);
  },
  includes(value, from, encoding) {
    return search(this, value, from, encoding, 1) >= 0;
  },
  swap16() {
    return swapEach(this, 2);
  },
  swap32() {
    return swapEach(this, 4);
  },
  swap64() {
    return swapEach(this, 8);
  },
  [Symbol.for("nodejs.util.inspect.custom")]() {
    const most = module.exports.INSPECT_MAX_BYTES;
    const digits = this.toString("hex", 0, most).replace(/..(?!$)/g, "$& ");
    const more = this.length - most;
    return `<Buffer ${digits}${more > 0 ? ` ... ${more} more byte${more > 1 ? "s" : ""}` : ""}>`;
  },
});
Buffer.prototype.toLocaleString = Buffer.prototype.toString;
// Packages call these, as in `utf8Slice`, to skip the choice of an encoding.
for (const encoding of ["ascii", "base64", "base64url", "hex", "latin1", "ucs2", "utf8"]) {
  Buffer.prototype[encoding + "Slice"] = function (start, end) {
    return Buffer.prototype.toString.call(this, encoding, start, end);
  };
  Buffer.prototype[encoding + "Write"] = function (text, offset, length) {
    return Buffer.prototype.write.call(this, text, offset, length, encoding);
  };
}

function SlowBuffer(size) {
  return Buffer.alloc(size);
}
SlowBuffer.prototype = Buffer.prototype;

function btoa(text) {
  if (/[\u0100-\uffff]/.test(text)) {
    throw new DOMException("Invalid character", "InvalidCharacterError");
  }
  return Buffer.from(`${text}`, "latin1").toString("base64");
}

function atob(text) {
  let digits = `${text}`.replace(/[\t\n\f\r ]/g, "");
  if (digits.length % 4 === 0) digits = digits.replace(/==?$/, "");
  const refuse = (message) => {
    throw new DOMException(message, "InvalidCharacterError");
  };
  if (/[^\dA-Za-z+/]/.test(digits)) refuse("Invalid character");
  if (digits.length % 4 === 1) refuse("The string to be decoded is not correctly encoded.");
  return Buffer.from(digits, "base64").toString("latin1");
}

module.exports = {
  Buffer,
  SlowBuffer,
  atob,
  btoa,
  INSPECT_MAX_BYTES: MOST_BYTES_SHOWN,
  constants: { MAX_LENGTH: LONGEST_BUFFER, MAX_STRING_LENGTH: LONGEST_STRING },
  kMaxLength: LONGEST_BUFFER,
  kStringMaxLength: LONGEST_STRING,
  isAscii: (source) => viewBytes(source).every((byte) => byte < 128),
  isUtf8: (source) => isUtf8(viewBytes(source)),
};
declareMissing(module.exports, "buffer", "Blob File resolveObjectURL transcode");
