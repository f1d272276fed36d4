"use strict";
// A call that V8 makes on copies, as Lateral would. It can be spread over turns of the event loop
// whatever the program does meanwhile, and can be cut short with no harm done.

const { realm } = require("./capture/realm");
const { Session } = require("./graph/session");
const { RecentMap } = require("./recent-map");
const { Version } = require("./version");

/** @type {RecentMap<string, Function>} V8 keeps what it has learnt of each. */
const factories = new RecentMap();

class Twin {
  /** @param {import("./request").Request} request a detached one */
  constructor({ message, inputs, scripts }) {
    /** @type {ArrayBuffer[]} */
    this.buffers = inputs.map((/** @type {any} */ it) =>
      it instanceof Version ? it.copy().buffer : it.slice(0),
    );
    const made = scripts.map(({ text }) =>
      factories.obtain(text, () => new Function(`return ${text}`)()),
    );
    this.session = new Session({ ...message, buffers: this.buffers }, realm, made);
  }
}

module.exports = { Twin };
