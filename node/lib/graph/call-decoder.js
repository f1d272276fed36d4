"use strict";
// Makes a copy of a call, with its functions, from a message.

const { Decoder } = require("./decoder");
const { Kind, ROOTS, describe } = require("./format");

class CallDecoder extends Decoder {
  /** @type {Function[]} */
  factories = [];
  /** @type {(() => void)[]} */
  binders = [];

  /** @returns {any[]} the function, `this` and the arguments */
  decodeCall() {
    const call = this.decode();
    for (let i = 0; i !== this.binders.length; i++) this.binders[i]();
    return call;
  }

  /** @type {Decoder["make"]} */
  make(kind, parts) {
    if (kind === Kind.RESIDENT) return new ROOTS[parts[0]](this.buffers[parts[1]]);
    if (kind === Kind.CLASS_PROTOTYPE) return parts[0].prototype;
    if (kind === Kind.METHOD) {
      const holder = parts[1] ? parts[0] : parts[0].prototype;
      return Reflect.get(Object(describe(holder, parts[2])), parts[3]);
    }
    if (kind !== Kind.FUNCTION) return super.make(kind, parts);
    const made = this.factories[parts[0]](parts[1]);
    this.binders.push(() => made[1](parts[2]));
    return made[0];
  }
}

module.exports = { CallDecoder };
