// The chunks that a readable stream holds, oldest first.
"use strict";

// Taken chunks leave gaps, which are closed once there are this many and they are half of all.
const MOST_GAPS = 1024;

class ChunkQueue {
  #chunks = [];
  #start = 0;

  get length() {
    return this.#chunks.length - this.#start;
  }

  first() {
    return this.#chunks[this.#start];
  }

  push(chunk) {
    this.#chunks.push(chunk);
  }

  unshift(chunk) {
    if (this.#start > 0) this.#chunks[--this.#start] = chunk;
    else this.#chunks.unshift(chunk);
  }

  shift() {
    const chunk = this.first();
    this.#chunks[this.#start++] = undefined;
    if (this.length <= 0) this.clear();
    else if (this.#start > MOST_GAPS && this.#start > this.length) {
      this.#chunks = this.#chunks.slice(this.#start);
      this.#start = 0;
    }
    return chunk;
  }

  clear() {
    this.#chunks.length = this.#start = 0;
  }

  // Takes this many bytes or characters, which it must have.
  take(count) {
    const pieces = [];
    while (count > 0) {
      const chunk = this.shift();
      if (chunk.length > count) this.unshift(chunk.slice(count));
      pieces.push(chunk.length > count ? chunk.slice(0, count) : chunk);
      count -= chunk.length;
    }
    if (pieces.length === 1) return pieces[0];
    if (typeof pieces[0] === "string") return pieces.join("");
    return require("./buffer").Buffer.concat(pieces);
  }

  [Symbol.iterator]() {
    return this.#chunks.slice(this.#start).values();
  }
}

module.exports = { ChunkQueue };
