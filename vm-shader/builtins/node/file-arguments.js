// Checks and converts the arguments of `fs`.
"use strict";

const { findEncoding } = require("./bytes");
const { kindOf } = require("./engine");
const errors = require("./errors");
const { constants } = require("./file-kinds");

const { requireInteger, throwArgumentType, throwArgumentValue, throwUnsupported } = errors;
const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;

const FLAG_NAMES = " r rs sr r+ rs+ sr+ w wx xw w+ wx+ xw+ a ax xa as sa a+ ax+ xa+ as+ sa+ ";
const KNOWN_FLAGS = O_APPEND | O_CREAT | O_EXCL | O_NOFOLLOW | O_RDWR | O_SYNC | O_TRUNC | O_WRONLY;

// A string, or bytes.
function pathOf(value, name = "path") {
  if (value?.href && value.protocol) value = require("./url").fileURLToPath(value);
  const isText = typeof value === "string";
  if (!isText && kindOf(value) !== "Uint8Array") {
    throwArgumentType(name, "of type string or an instance of Buffer or URL", value);
  }
  if (value.includes(isText ? "\0" : 0)) {
    throwArgumentValue(name, value, "must be a string, Uint8Array, or URL without null bytes");
  }
  return value;
}

function optionsOf(options) {
  if (options === undefined || options === null || typeof options === "function") return {};
  if (typeof options === "string") options = { encoding: options };
  if (typeof options !== "object") {
    throwArgumentType("options", "one of type string or object", options);
  }
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !findEncoding(encoding)) {
    throwArgumentValue("encoding", encoding, "is invalid encoding");
  }
  return options;
}

function flagsOf(flag) {
  if (typeof flag === "number") {
    if (flag & ~KNOWN_FLAGS) throwUnsupported(`opening a file with the flag ${flag}`);
    return flag;
  }
  if (typeof flag !== "string" || flag.includes(" ") || !FLAG_NAMES.includes(` ${flag} `)) {
    throwArgumentValue("flags", flag);
  }
  const bitsIf = (letter, bits) => (flag.includes(letter) ? bits : 0);
  const access = bitsIf("+", O_RDWR) || (flag.includes("r") ? 0 : O_WRONLY);
  const creation = bitsIf("w", O_CREAT | O_TRUNC) | bitsIf("a", O_CREAT | O_APPEND);
  return access | creation | bitsIf("x", O_EXCL) | bitsIf("s", O_SYNC);
}

function modeOf(mode) {
  if (typeof mode !== "string") return requireInteger(mode, "mode", 0, 2 ** 32 - 1, "&&");
  if (/^[0-7]+$/.test(mode)) return parseInt(mode, 8);
  throwArgumentValue("mode", mode, "must be a 32-bit unsigned integer or an octal string");
}

// An option that must be a boolean, if it is given.
function switchOf(options, name) {
  const value = options?.[name];
  return value !== undefined && errors.requireType(value, "options." + name, "boolean");
}

module.exports = { flagsOf, modeOf, optionsOf, pathOf, switchOf };
