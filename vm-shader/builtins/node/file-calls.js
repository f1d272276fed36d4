// Makes the calls of `host/src/calls/files.rs`, and throws their errors as node does.
"use strict";

const engine = require("./engine");

function systemError([code, errno, description], syscall, path, dest) {
  const from = path === undefined ? "" : ` '${path}'`;
  const to = dest === undefined ? "" : ` -> '${dest}'`;
  const error = new Error(`${code}: ${description}, ${syscall}${from}${to}`);
  return Object.assign(error, { errno, code, syscall }, from && { path }, to && { dest });
}

// `syscall` is what an error says was tried.
function callFiles(syscall, name, path, detail, flag) {
  const reply = engine.callFiles(name, path ?? "", detail, flag);
  if (reply.length === 1) return reply[0];
  // A folder can be opened, so node fails only when it reads.
  if (name === "readFile" && reply[0] === "EISDIR") throw systemError(reply, "read");
  throw systemError(reply, syscall, path, name === "renameFile" ? detail : undefined);
}

// The result, or `undefined` after an error.
function tryFiles(name, path) {
  const reply = engine.callFiles(name, path);
  return reply.length === 1 ? reply[0] : undefined;
}

module.exports = { callFiles, tryFiles };
