// The numbers of a device array at one time. They never change, and they outlive the worker: the
// page has either a copy, or the call that made them.

import { debtAfter } from "../../lib/debt.js";
import { despiteLoss, inTurn } from "./engine.js";

/**
 * @typedef {import("./engine.js").Engine} Engine
 * @typedef {import("../../lib/device-array").Storage} Storage
 * @typedef {import("../../lib/version").TypedArrayClass} TypedArrayClass
 * @typedef {import("../../lib/version").Output} Output
 */

export class Version {
  /** @type {import("../../index").TypedArray | undefined} */
  local;
  /** @type {{ engine: Engine, id: number } | undefined} */
  remote;
  /** @type {{ request: import("../../lib/request").Request, debt?: object } | undefined} */
  origin;
  /** @type {Output | undefined} Which buffer of that call it is. */
  output;
  isPinned = false;
  #holders = 1;

  /**
   * @param {TypedArrayClass} type
   * @param {number} length
   */
  constructor(type, length) {
    this.type = type;
    this.byteLength = length * type.BYTES_PER_ELEMENT;
  }

  /** @type {(storage: Storage) => Version} In the bundle, a storage has this class for node's. */
  static of = (storage) => Object(storage.current());

  /** @type {(engine: Engine, id: number, output: Output) => Version} It is still to be described. */
  static madeIn(engine, id, output) {
    return Object.assign(new Version(Uint8Array, 0), { remote: { engine, id }, output });
  }

  /** @type {(type: TypedArrayClass, length: number) => void} */
  describe(type, length) {
    [this.type, this.byteLength] = [type, length * type.BYTES_PER_ELEMENT];
  }

  /** @param {Storage} storage */
  giveTo(storage) {
    this.#holders++;
    storage.replace(Object(this));
  }

  pin() {
    this.isPinned = true;
    return this;
  }

  drop() {
    if (--this.#holders === 0) this.#release();
  }

  /** It takes its turn after the calls that have already been given the numbers. */
  #release() {
    const release = async () => {
      const { remote } = this;
      this.remote = undefined;
      await remote?.engine.ask("release", [remote.id]);
    };
    // An engine that has been stopped holds nothing.
    inTurn(release).catch(() => {});
  }

  /**
   * It must be the caller's turn.
   * @param {Engine} engine
   * @returns {Promise<number>}
   */
  async handleIn(engine) {
    if (this.remote?.engine === engine) return this.remote.id;
    const id = this.local ? await engine.upload(this.local) : await this.#repeat(engine);
    this.remote = { engine, id };
    if (this.#holders === 0) this.#release();
    return id;
  }

  /** @param {Engine} engine */
  async #repeat(engine) {
    if (!this.origin || !this.output) throw new Error("The frame was lost with its worker");
    const { kept, written } = await engine.run(this.origin.request, "auto", true);
    const wanted = (this.output.isInput ? written : kept)[this.output.index];
    for (const it of [...kept, ...written]) if (it !== wanted) it?.drop();
    return Number(wanted?.remote?.id);
  }

  /** The numbers, in an array of their own. */
  async copy() {
    if (this.local) return this.local.slice();
    const fetch = async (/** @type {Engine} */ engine) =>
      engine.download(await this.handleIn(engine));
    return new this.type(await inTurn(() => despiteLoss(fetch)));
  }
}

/**
 * Makes sure that what a call has left in the worker can outlive it. It must be the caller's turn.
 * @param {Version[]} versions
 * @param {import("../../lib/request").Request} request
 * @param {number} ms what the call took, or `Infinity` if it might come out differently next time
 * @param {boolean} isFrame whether they are only drawn, and so not worth a trip through the CPU
 */
export async function insure(versions, request, ms, isFrame) {
  const debt = isFrame ? undefined : debtAfter(request, versions, ms);
  for (const version of versions) {
    const { engine, id } = /** @type {{ engine: Engine, id: number }} */ (version.remote);
    if (debt || (isFrame && ms < Infinity)) version.origin = { request, debt };
    else if (!isFrame) version.local = new version.type(await engine.download(id));
  }
}
