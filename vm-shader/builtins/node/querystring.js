// `querystring`.
"use strict";

const USUAL_MOST_KEYS = 1000;

// It never fails: a wrong escape stays as it is, and bytes that are not UTF-8 are replaced.
function unescape(text) {
  const decode = (run) =>
    require("./buffer").Buffer.from(run.replaceAll("%", ""), "hex").toString();
  return `${text}`.replace(/(?:%[\da-f]{2})+/gi, decode);
}

function textOf(value) {
  const isShown = ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value);
  return isShown ? `${value}` : "";
}

function stringify(object, separator, equals, options) {
  if (typeof object !== "object" || object === null) return "";
  const encode = options?.encodeURIComponent ?? module.exports.escape;
  const pairs = Object.entries(object).flatMap(([key, value]) => {
    const values = Array.isArray(value) ? value : [value];
    return values.map((each) => encode(key) + (equals || "=") + encode(textOf(each)));
  });
  return pairs.join(separator || "&");
}

function parse(text, separator, equals, options) {
  const fields = { __proto__: null };
  if (typeof text !== "string") return fields;
  const decode = (part) =>
    options?.decodeURIComponent?.(part.replaceAll("+", "%20")) ??
    module.exports.unescape(part.replaceAll("+", " "));
  const most = options?.maxKeys ?? USUAL_MOST_KEYS;
  equals ||= "=";
  for (const pair of text.split(separator || "&", most > 0 && most < Infinity ? most : undefined)) {
    if (pair === "") continue;
    const end = pair.includes(equals) ? pair.indexOf(equals) : pair.length;
    const [key, value] = [pair.slice(0, end), pair.slice(end + equals.length)].map(decode);
    if (Array.isArray(fields[key])) fields[key].push(value);
    else fields[key] = key in fields ? [fields[key], value] : value;
  }
  return fields;
}

module.exports = {
  decode: parse,
  encode: stringify,
  escape: (text) => encodeURIComponent(text),
  parse,
  stringify,
  unescape,
};
