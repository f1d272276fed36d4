// The functions of `util` that colour text, take its colours away, and log it.
"use strict";

const { format } = require("./engine");
const { requireType, throwArgumentValue } = require("./errors");

// For each name, the codes that start and end it.
const colors = {
  __proto__: null,
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  framed: [51, 54],
  overlined: [53, 55],
};
"Black Red Green Yellow Blue Magenta Cyan White".split(" ").forEach((title, index) => {
  const bright = index === 0 ? "Gray" : title + "Bright";
  const lower = (name) => name[0].toLowerCase() + name.slice(1);
  colors[lower(title)] = [30 + index, 39];
  colors["bg" + title] = [40 + index, 49];
  colors[lower(bright)] = [90 + index, 39];
  colors["bg" + bright] = [100 + index, 49];
});
const ALIASES = { grey: "gray", blackBright: "gray", bgGrey: "bgGray", bgBlackBright: "bgGray" };
for (const [alias, name] of Object.entries(ALIASES)) {
  Object.defineProperty(colors, alias, { value: colors[name] });
}

function showsColors(stream) {
  const { getColorDepth } = require("./terminal");
  return (stream.isTTY || process.env.FORCE_COLOR !== undefined) && getColorDepth() > 2;
}

function styleText(styles, text, options) {
  requireType(text, "text", "string");
  const codes = [styles].flat().map((name) => {
    const reason =
      "must be one of: " +
      Object.keys(colors)
        .map((it) => `'${it}'`)
        .join(", ");
    return colors[name] ?? throwArgumentValue("format", name, reason);
  });
  if (options?.validateStream !== false && !showsColors(options?.stream ?? process.stdout))
    return text;
  return codes.reduceRight((inner, [start, end]) => `\x1b[${start}m${inner}\x1b[${end}m`, text);
}

// A command with a text, such as a link, or one with parameters, or a short one.
const CONTROL_SEQUENCE =
  // eslint-disable-next-line no-control-regex
  /\x1b\][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[@-~]|\x1b[(#)]?[\dA-Zc=>]/g;

const stripVTControlCharacters = (text) =>
  requireType(text, "str", "string").replace(CONTROL_SEQUENCE, "");

// `NODE_DEBUG` lists the sections that are logged, and may have `*` in their names.
function debuglog(section, callback) {
  const title = `${section}`.toUpperCase();
  const patterns = (process.env.NODE_DEBUG ?? "").toUpperCase().replace(/[^\w,*]/g, "\\$&");
  const enabled = new RegExp(`^(?:${patterns.replaceAll("*", ".*").replaceAll(",", "|")})$`).test(
    title,
  );
  const log = (...values) => {
    if (enabled) process.stderr.write(`${title} ${process.pid}: ${format(...values)}\n`);
  };
  log.enabled = enabled;
  const first = (...values) => {
    const announce = callback;
    callback = undefined;
    announce?.(log);
    log(...values);
  };
  return callback ? Object.assign(first, { enabled }) : log;
}

module.exports = { colors, debuglog, stripVTControlCharacters, styleText };
