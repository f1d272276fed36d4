// Makes the calls of `host/src/calls/files.rs`, and throws their errors as node does.
"use strict";

const engine = require("./engine");

// The calls whose errors name a second path.
const TWO_PATH_CALLS = ["renameFile", "copyFile", "makeLink", "makeSymbolicLink"];
// The key under which a `FileHandle` has its descriptor.
const HANDLED_DESCRIPTOR = Symbol("descriptor");

// A path is a string, or its bytes.
function textOfPath(path) {
  return typeof path === "object" ? engine.decodeBytes(path, "utf8") : path;
}

function systemError([code, errno, description], syscall, path, dest) {
  const from = path === undefined ? "" : ` '${path}'`;
  const to = dest === undefined ? "" : ` -> '${dest}'`;
  const error = new Error(`${code}: ${description}, ${syscall}${from}${to}`);
  return Object.assign(error, { errno, code, syscall }, from && { path }, to && { dest });
}

// `syscall` is what an error says was tried.
function callFiles(syscall, name, path, detail, flags, mode) {
  const reply = engine.callFiles(name, path ?? "", detail, flags, mode);
  if (reply.length === 1) return reply[0];
  // Once a file is open, node's errors do not name it.
  if (reply.length > 3) throw systemError(reply, reply[3]);
  const shown = name === "makeTemporaryFolder" ? textOfPath(path) + "XXXXXX" : textOfPath(path);
  throw systemError(
    reply,
    syscall,
    shown,
    TWO_PATH_CALLS.includes(name) ? textOfPath(detail) : undefined,
  );
}

function requireDescriptor(descriptor) {
  return require("./errors").requireInteger(descriptor, "fd", 0, 2 ** 31 - 1, "&&");
}

// The descriptor that stands in place of a path, or `undefined`.
function descriptorOf(file) {
  return typeof file === "number" ? file : file?.[HANDLED_DESCRIPTOR];
}

function callOnDescriptor(syscall, name, descriptor, first, second, third) {
  const reply = engine.callOnDescriptor(name, requireDescriptor(descriptor), first, second, third);
  if (reply.length === 1) return reply[0];
  throw systemError(reply, syscall);
}

// A position of -1 is the descriptor's own. Gives the number of bytes.
function writeAll(descriptor, bytes, position) {
  if (descriptor !== 1 && descriptor !== 2) {
    callOnDescriptor("write", "writeDescriptor", descriptor, bytes, position);
  } else if (position >= 0) {
    engine.throwUnsupported("writing to stdout or stderr at a position");
  } else if (!engine.writeBytes(descriptor, bytes)) {
    throw systemError(engine.takeWriteFailure()[2], "write");
  }
  return bytes.length;
}

// The result, or `undefined` after an error.
function tryFiles(name, path) {
  const reply = engine.callFiles(name, path);
  return reply.length === 1 ? reply[0] : undefined;
}

module.exports = {
  HANDLED_DESCRIPTOR,
  callFiles,
  callOnDescriptor,
  descriptorOf,
  requireDescriptor,
  systemError,
  textOfPath,
  tryFiles,
  writeAll,
};
