"use strict";
// Compares and writes the bytes of a call's buffers.
//
// node cuts small `Buffer`s from a shared pool. The rest of a pool belongs to others, who may be
// using it on another thread, as `fs.read` does, so a call keeps to the part that its views cover.

const { Kind } = require("./graph/format");

/** @type {(a: ArrayBufferLike, b: ArrayBufferLike) => boolean} */
const haveSameBytes = (a, b) => Buffer.from(a).equals(Buffer.from(b));

class Bytes {
  /** @type {Map<unknown, Uint8Array>} Each pool has a 1 for each byte that is the call's own. */
  #pools = new Map();

  /** @param {import("./capture/capture").Capture} capture */
  constructor({ nodes, kinds, parents, ids, buffers }) {
    for (const buffer of buffers) {
      if (buffer.byteLength !== Buffer.poolSize) continue;
      const holder = nodes[parents[Number(ids.get(buffer))]];
      const isPart = ArrayBuffer.isView(holder) && holder.byteLength < Buffer.poolSize / 2;
      if (isPart && Buffer.isBuffer(holder))
        this.#pools.set(buffer, new Uint8Array(Buffer.poolSize));
    }
    for (let id = 1; this.#pools.size > 0 && id < nodes.length; id++) {
      if (kinds[id] !== Kind.VIEW) continue;
      const { buffer, byteOffset, byteLength } = nodes[id];
      this.#pools.get(buffer)?.fill(1, byteOffset, byteOffset + byteLength);
    }
  }

  /** @param {ArrayBuffer} buffer Gives a copy if others may change it while V8 waits. */
  steady(buffer) {
    return this.#pools.has(buffer) ? buffer.slice(0) : buffer;
  }

  /** @param {unknown} buffer */
  isPool(buffer) {
    return this.#pools.has(buffer);
  }

  /** @param {ArrayBuffer} buffer Gives zeros for the bytes of others, which may be secrets. */
  withoutOthers(buffer) {
    const isOwn = this.#pools.get(buffer);
    return isOwn ? new Uint8Array(buffer).map((byte, at) => byte * isOwn[at]).buffer : buffer;
  }

  /** @type {(buffer: ArrayBuffer, first: ArrayBuffer) => boolean} */
  hasChanged(buffer, first) {
    if (haveSameBytes(buffer, first)) return false;
    const isOwn = this.#pools.get(buffer);
    if (!isOwn) return true;
    const [now, before] = [new Uint8Array(buffer), new Uint8Array(first)];
    return now.some((byte, at) => isOwn[at] === 1 && byte !== before[at]);
  }

  /**
   * @param {ArrayBuffer} buffer
   * @param {ArrayBuffer} wanted
   * @param {ArrayBuffer} first what it held when it was captured
   */
  write(buffer, wanted, first) {
    const [target, bytes, before] = [buffer, wanted, first].map((it) => new Uint8Array(it));
    const isOwn = this.#pools.get(buffer);
    if (!isOwn) return target.set(bytes);
    for (let at = 0; at < bytes.length; at++) {
      if (isOwn[at] === 1 || bytes[at] !== before[at]) target[at] = bytes[at];
    }
  }
}

module.exports = { Bytes, haveSameBytes };
