// What a standard stream has when it is a terminal.
"use strict";

const { terminalSize } = require("./engine");

// In bits, by the value of `FORCE_COLOR`.
const FORCED_DEPTHS = { __proto__: null, "": 4, 1: 4, true: 4, 2: 8, 3: 24 };

function getColorDepth(env = process.env) {
  const { FORCE_COLOR, COLORTERM, TERM = "" } = env;
  if (FORCE_COLOR !== undefined) return FORCED_DEPTHS[FORCE_COLOR] ?? 1;
  if (env.NO_COLOR !== undefined || env.NODE_DISABLE_COLORS !== undefined || TERM === "dumb")
    return 1;
  if (process.platform === "win32" || COLORTERM === "truecolor" || COLORTERM === "24bit") return 24;
  if (env.TMUX || TERM.startsWith("xterm-256")) return 8;
  return COLORTERM || /ansi|color|linux|^(rxvt|screen|xterm|vt100)/i.test(TERM) ? 4 : 1;
}

function hasColors(count = 16, env = undefined) {
  if (typeof count === "object") [count, env] = [16, count];
  return count <= 2 ** getColorDepth(env);
}

// The size is read afresh each time, unless the script has set it.
function makeTerminal(stream) {
  const cursor = require("./cursor");
  const getWindowSize = () => terminalSize(stream.fd);
  Object.assign(stream, { isTTY: true, getColorDepth, getWindowSize, hasColors });
  for (const name of Object.keys(cursor))
    stream[name] = (...values) => cursor[name](stream, ...values);
  ["columns", "rows"].forEach((name, index) => {
    let chosen;
    const get = () => chosen ?? getWindowSize()?.[index];
    const set = (value) => (chosen = value);
    Object.defineProperty(stream, name, { get, set, enumerable: true, configurable: true });
  });
}

module.exports = { getColorDepth, hasColors, makeTerminal };
