"use strict";
// The numbers of a device array at one time. They never change, and V8 can always get them back:
// it has either a copy, or the call that made them.

const { debtAfter } = require("./debt");
const { despiteLoss } = require("./engine");

/**
 * @typedef {import("./engine").Engine} Engine
 * @typedef {import("../index").TypedArray} TypedArray
 * @typedef {{ new (source: any): TypedArray, name: string, BYTES_PER_ELEMENT: number }} TypedArrayClass
 * @typedef {{ isInput: boolean, index: number }} Output which buffer of a call, or of its reply
 * @typedef {import("./debt").Debt} Debt
 * @typedef {{ request: import("./request").Request, output: Output, debt: Debt }} Origin
 */

class Version {
  /** @type {TypedArray | undefined} */
  local;
  /** @type {{ engine: Engine, id: number } | undefined} */
  remote;
  /** @type {Origin | undefined} */
  origin;
  /** Whether a call has it as an input, so that V8 must not write to `local`. */
  isPinned = false;
  /** Whether no device array has it any more, so that Lateral need not keep it. */
  isDropped = false;

  /**
   * @param {TypedArrayClass} type
   * @param {number} length
   */
  constructor(type, length) {
    this.type = type;
    this.byteLength = length * type.BYTES_PER_ELEMENT;
  }

  pin() {
    this.isPinned = true;
    return this;
  }

  drop() {
    this.isDropped = true;
    this.remote?.engine.release([this.remote.id]);
    this.remote = undefined;
  }

  /**
   * @param {Engine} engine
   * @returns {number}
   */
  handleIn(engine) {
    /** @type {Map<Version, number>} What must be brought there, inputs first, and its uses. */
    const missing = new Map();
    /** @param {Version} version */
    const need = (version) => {
      if (version.remote?.engine === engine) return;
      if (!missing.has(version)) version.#inputs().forEach(need);
      missing.set(version, (missing.get(version) ?? 0) + 1);
    };
    need(this);
    for (const version of missing.keys()) {
      const { local, origin } = version;
      const id = origin
        ? origin.request.repeat(engine, origin.output)
        : engine.upload([/** @type {TypedArray} */ (local)]);
      version.remote = { engine, id };
      for (const input of version.#inputs().filter((it) => missing.has(it))) {
        missing.set(input, Number(missing.get(input)) - 1);
        if (missing.get(input) === 0 && input.isDropped) input.drop();
      }
    }
    return Number(this.remote?.id);
  }

  #inputs() {
    return versionsAmong(this.origin?.request.inputs ?? []);
  }

  /** The numbers, in an array of their own. */
  copy() {
    if (this.local) return this.local.slice();
    const array = new this.type(despiteLoss((engine) => engine.download(this.handleIn(engine))));
    if (this.isDropped) this.drop();
    return array;
  }

  /** The numbers, in an array that must not be changed. */
  save() {
    this.local ??= this.copy();
    this.origin = undefined;
    return this.local;
  }
}

/** @type {(inputs: unknown[]) => Version[]} */
const versionsAmong = (inputs) => inputs.filter((it) => it instanceof Version);

/**
 * Makes sure that what a call has left in Lateral can outlive the GPU.
 * @param {Map<Version, Output>} outputs
 * @param {import("./request").Request} request
 * @param {number} ms what the call took, or `Infinity` if it might come out differently next time
 */
function insure(outputs, request, ms) {
  if (outputs.size === 0) return;
  const debt = debtAfter(request, [...outputs.keys()], ms);
  const origin = debt && { request: request.detached(), debt };
  for (const [version, output] of outputs) {
    if (origin) version.origin = { ...origin, output };
    // If the GPU is lost just now, the caller makes the whole call again.
    else if (version.remote) {
      version.local = new version.type(version.remote.engine.download(version.remote.id));
    }
  }
}

module.exports = { Version, insure };
