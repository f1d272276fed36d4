"use strict";
// This thread's one engine, which starts when it is first needed.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { loadAddon } = require("./addon");
const { statistics } = require("./reports");

const GUEST_FILES = ["format", "encoder", "decoder", "guest"];
const ITEMS_PER_CALL = 1000;

/** @typedef {keyof typeof import("./graph/guest")} GuestFunction */

/** One script of the files in `graph/`, which leaves their exports in a global. */
function guestScript() {
  const files = GUEST_FILES.map((name) => {
    const text = readFileSync(join(__dirname, "graph", `${name}.js`), "utf8");
    return `define("./${name}", function (module, require) { ${text} });`;
  });
  return `const modules = (globalThis.$$modules = {});
    function define(name, body) {
      const module = {};
      body(module, (other) => modules[other] ?? require(other));
      modules[name] = module.exports;
    }
    ${files.join("\n")}`;
}

class Engine {
  native = new (loadAddon().Engine)();
  /** @type {Map<string, number>} The value of each script, so that its code and history are kept. */
  #scripts = new Map();
  /** @type {number[]} */
  #unwanted = [];
  /** Whether a call is running on another thread, so that any use of `native` would wait for it. */
  isBusy = false;

  constructor() {
    this.evaluate("lateral-js", guestScript());
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  evaluate(name, text) {
    let id = this.#scripts.get(text);
    if (id === undefined) this.#scripts.set(text, (id = this.native.evaluate(name, text)));
    return id;
  }

  /** @param {GuestFunction} name */
  guest(name) {
    return this.evaluate("lateral-js", `$$modules["./guest"].${name}`);
  }

  /**
   * @param {GuestFunction} name
   * @param {number[]} args
   */
  call(name, ...args) {
    return this.native.call(this.guest(name), args);
  }

  /** @param {number[]} items */
  list(items) {
    const list = this.call("list", ...items.slice(0, ITEMS_PER_CALL));
    for (let at = ITEMS_PER_CALL; at < items.length; at += ITEMS_PER_CALL) {
      this.release([this.call("append", list, ...items.slice(at, at + ITEMS_PER_CALL))]);
    }
    return list;
  }

  /** @param {ArrayBufferView[]} parts typed arrays, which become one buffer */
  upload(parts) {
    for (const part of parts) statistics.bytesIn += part.byteLength;
    return this.native.upload(parts);
  }

  /** @param {number} id */
  download(id) {
    const { buffer } = this.native.download(id);
    statistics.bytesOut += buffer.byteLength;
    return buffer;
  }

  /** @param {number[]} ids */
  release(ids) {
    for (const id of ids) this.#unwanted.push(id);
    if (!this.isBusy) this.native.release(this.#unwanted.splice(0));
  }
}

/** @type {Engine | undefined} */
let engine;

const getEngine = () => (engine ??= new Engine());

module.exports = { Engine, getEngine };
