"use strict";
// Tells node's own functions from the program's. Their variables, and the objects that they make,
// are node's state: its timers, streams and loaders must never be copied, or have changes taken back.

const { scriptOf } = require("./natives");

/** @type {string[] | undefined} The text of each of node's modules. */
let scripts;

/** Only the debugger tells a script's name, and it takes tens of milliseconds to start. */
function readScripts() {
  const before = Reflect.get(process, "noDeprecation");
  Reflect.set(process, "noDeprecation", true);
  try {
    const texts = Object.values(Reflect.get(process, "binding")("natives"));
    return texts.filter((it) => typeof it === "string");
  } finally {
    if (before === undefined) Reflect.deleteProperty(process, "noDeprecation");
    else Reflect.set(process, "noDeprecation", before);
  }
}

/** @param {Function} fn one that is no proxy */
const isOfNode = (fn) => (scripts ??= readScripts()).includes(scriptOf(fn));

module.exports = { isOfNode };
