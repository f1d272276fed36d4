"use strict";
// Tells node's own functions from the program's. Their variables, and the objects that they make,
// are node's state: its timers, streams and loaders must never be copied, or have changes taken back.

const EventEmitter = require("node:events");
const Module = require("node:module");
const { scriptOf } = require("./natives");

/** What messages call the surroundings of the program. */
const HOST = "node";
/** They lead to all of the program. */
const HOST_STATE = [process, process.env, Module, Reflect.get(Module, "_cache") ?? {}];
/** @type {Function[]} Their instances hold only what the program has put there. */
const PLAIN_CLASSES = [EventEmitter];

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

module.exports = { HOST, HOST_STATE, PLAIN_CLASSES, isOfNode };
