// The functions of `fs` that open a file or take its descriptor.
"use strict";

const { bytesOf, viewBytes } = require("./bytes");
const errors = require("./errors");
const { flagsOf, modeOf, pathOf } = require("./file-arguments");
const { callFiles, callOnDescriptor, requireDescriptor, writeAll } = require("./file-calls");
const { statsFrom } = require("./file-kinds");
const { tellLater } = require("./later");

const { requireInteger, requireType, throwArgumentType, throwOutOfRange } = errors;

const USUAL_READ_BYTES = 16384;
const VIEW_TYPES = "an instance of Buffer, TypedArray, or DataView";

function positionOf(position) {
  const number = typeof position === "bigint" ? Number(position) : (position ?? -1);
  return requireInteger(number, "position", -1, Number.MAX_SAFE_INTEGER, "&&");
}

// The part of a view that is to be read or written, and the place in the file. The last three
// arguments may also come as one object.
function spanOf(view, offset, length, position) {
  if (!ArrayBuffer.isView(view)) throwArgumentType("buffer", VIEW_TYPES, view);
  if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset);
  const rest = viewBytes(view).subarray(
    requireInteger(offset ?? 0, "offset", 0, view.byteLength, "&&"),
  );
  if (length > rest.length) throwOutOfRange("length", `<= ${rest.length}`, length);
  if (length < 0) throwOutOfRange("length", ">= 0", length);
  return [rest.subarray(0, length ?? rest.length), positionOf(position)];
}

function copyInto(bytes, memory) {
  bytes.set(new Uint8Array(memory));
  return memory.byteLength;
}

function read(descriptor, ...span) {
  const [bytes, position] = spanOf(...span);
  const memory = callOnDescriptor(
    "read",
    "readDescriptor",
    descriptor,
    bytes.length,
    position,
    true,
  );
  return copyInto(bytes, memory);
}

// Unlike the other functions that call back, it may have to wait, and lets the script go on meanwhile.
function readLater(descriptor, ...span) {
  requireDescriptor(descriptor);
  const callback = requireType(span.pop(), "cb", "function");
  if (span.length < 2 && !ArrayBuffer.isView(span[0])) {
    span.unshift(span[0]?.buffer ?? require("./buffer").Buffer.alloc(USUAL_READ_BYTES));
  }
  const [bytes, position] = spanOf(...span);
  require("./outside").readWhenReady(descriptor, bytes.length, position, (error, memory) =>
    callback(error, error ? 0 : copyInto(bytes, memory), span[0]),
  );
}

function write(descriptor, data, ...rest) {
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) bytesOf(data, "buffer");
  if (typeof data !== "string") return writeAll(descriptor, ...spanOf(data, ...rest));
  const position = Number.isInteger(rest[0]) ? rest[0] : -1;
  return writeAll(descriptor, bytesOf(data, "buffer", rest[1]), position);
}

// Makes `readv` of `read`, or `writev` of `write`.
const forEachView = (transfer) => (descriptor, views, position) => {
  if (!Array.isArray(views)) throwArgumentType("buffers", "an ArrayBufferView[]", views);
  let total = 0;
  for (const view of views) {
    const place = typeof position === "number" && position >= 0 ? position + total : null;
    const count = transfer(descriptor, view, { position: place });
    total += count;
    if (count < view.byteLength) break;
  }
  return total;
};

function secondsOf(time, name) {
  const seconds = time instanceof Date ? time / 1000 : typeof time === "string" ? +time : time;
  if (Number.isFinite(seconds)) return seconds;
  throwArgumentType(name, "an instance of Date or an Time in seconds", time);
}

// Each gives its result as the `Sync` form does.
const operations = {
  open: (path, flags, mode) =>
    callFiles(
      "open",
      "openFile",
      pathOf(path),
      undefined,
      flagsOf(flags ?? "r"),
      modeOf(mode ?? 0o666),
    ),
  close: (descriptor) => callOnDescriptor("close", "closeDescriptor", descriptor),
  read,
  readv: forEachView(read),
  write,
  writev: forEachView(write),
  fstat: (descriptor, options) =>
    statsFrom(callOnDescriptor("fstat", "descriptorStatus", descriptor), options),
  fsync: (descriptor) => callOnDescriptor("fsync", "flushDescriptor", descriptor),
  fdatasync: (descriptor) => callOnDescriptor("fdatasync", "flushDescriptor", descriptor),
  ftruncate(descriptor, length = 0) {
    requireInteger(length, "len", -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, "&&");
    callOnDescriptor("ftruncate", "setLength", descriptor, Math.max(length, 0));
  },
  fchmod: (descriptor, mode) => callOnDescriptor("fchmod", "setMode", descriptor, modeOf(mode)),
  futimes(descriptor, accessed, modified) {
    const times = [secondsOf(accessed, "atime"), secondsOf(modified, "mtime")];
    callOnDescriptor("futime", "setTimes", descriptor, ...times);
  },
};

// These also give the callback what they were to fill or to write.
const withData =
  (operation) =>
  (descriptor, data, ...rest) => {
    const callback = requireType(rest.pop(), "cb", "function");
    const succeed = (count) => callback(null, count, data);
    tellLater(operation, [descriptor, data, ...rest], succeed, (error) => callback(error, 0, data));
  };

// The forms with a callback that differ from the usual one.
const callbackForms = {
  read: readLater,
  readv: withData(operations.readv),
  write: withData(write),
  writev: withData(operations.writev),
  close(descriptor, callback) {
    const throwIfFailed = (error) => {
      if (error) throw error;
    };
    callback = requireType(callback ?? throwIfFailed, "cb", "function");
    tellLater(operations.close, [descriptor], () => callback(null), callback);
  },
};

module.exports = { callbackForms, operations };
