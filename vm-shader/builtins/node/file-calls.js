// Makes the calls of `host/src/calls/files.rs`, and throws their errors as node does.
"use strict";

const engine = require("./engine");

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
  throw systemError(reply, syscall, shown, name === "renameFile" ? textOfPath(detail) : undefined);
}

// The result, or `undefined` after an error.
function tryFiles(name, path) {
  const reply = engine.callFiles(name, path);
  return reply.length === 1 ? reply[0] : undefined;
}

module.exports = { callFiles, systemError, textOfPath, tryFiles };
