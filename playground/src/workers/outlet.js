// Passes a run's text, pictures and files to the page. A worker that is computing cannot hear the
// page ask it to slow down, so past a budget this leaves things out, and says how much.

import { buf as crc32 } from "crc-32";

const HEAD = { writes: 5000, bytes: 100_000 };
const TAIL_BYTES = 8000;
const TAIL_PERIOD_MS = 250;
const FREE_FRAMES = { count: 1000, bytes: 128 * 2 ** 20 };
const FRAME_PERIOD_MS = 33;
const FRAME_BYTES_PER_MS = 60_000;
const MAX_SIDE = 8192;
/** Files lie outside Lateral's heap, so its limit would not keep them from ending the tab. */
const MAX_WRITTEN_MIB = 256;
const CANVAS_PATH = /^\/dev\/canvas\/(\d+)x(\d+)$/;

/** @typedef {(message: WorkerMessage) => void} Send */

class TextOutlet {
  #send;
  #room = { ...HEAD };
  /** Stdout and stderr each have one, since a write may end inside a character. */
  #decoders = [0, 1].map(() => new TextDecoder("utf-8", { ignoreBOM: true }));
  /** @type {{ isError: boolean, bytes: Uint8Array }[]} */
  #tail = [];
  #tailBytes = 0;
  #skipped = 0;
  #sentAt = 0;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @type {(isError: boolean, bytes: Uint8Array) => void} */
  write(isError, bytes) {
    const head = bytes.subarray(0, this.#room.writes-- > 0 ? this.#room.bytes : 0);
    if (head.length > 0) {
      this.#room.bytes -= head.length;
      const text = this.#decoders[Number(isError)].decode(head, { stream: true });
      this.#send({ type: "printed", printed: { isError, text } });
    }
    if (head.length === bytes.length) return;

    const kept = bytes.slice(Math.max(head.length, bytes.length - TAIL_BYTES));
    this.#skipped += bytes.length - head.length - kept.length;
    this.#tail.push({ isError, bytes: kept });
    this.#tailBytes += kept.length;
    while (this.#tailBytes > TAIL_BYTES) {
      const length = this.#tail.shift()?.bytes.length ?? 0;
      this.#tailBytes -= length;
      this.#skipped += length;
    }
    if (performance.now() - this.#sentAt > TAIL_PERIOD_MS) this.flush();
  }

  flush() {
    if (this.#tail.length === 0) return;
    const decoder = new TextDecoder();
    const tail = this.#tail.map(({ isError, bytes }) => ({ isError, text: decoder.decode(bytes) }));
    this.#send({ type: "flooded", skipped: this.#skipped, tail });
    this.#sentAt = performance.now();
  }
}

class FrameOutlet {
  #send;
  #room = { ...FREE_FRAMES };
  /** @type {Frame | undefined} */
  #held;
  #skipped = 0;
  #dueAt = 0;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {Frame} frame */
  show(frame) {
    if (this.#held) this.#skipped++;
    this.#held = frame;
    this.#room.bytes -= frame.pixels.length;
    const isFree = this.#room.count-- > 0 && this.#room.bytes > 0;
    if (isFree || performance.now() > this.#dueAt) this.flush();
  }

  flush() {
    if (!this.#held) return;
    this.#send({ type: "frame", frame: this.#held, skipped: this.#skipped });
    const period = Math.max(FRAME_PERIOD_MS, this.#held.pixels.length / FRAME_BYTES_PER_MS);
    this.#dueAt = performance.now() + period;
    this.#held = undefined;
  }
}

/** It also times the run, from when it is made. */
export class Outlet {
  #text;
  #frames;
  #checksums = { text: 0, pictures: 0, files: 0 };
  /** @type {Outcome["written"]} */
  #written = new Map();
  #writtenBytes = 0;
  #startedAt = performance.now();

  /** @param {Send} send */
  constructor(send) {
    this.#text = new TextOutlet(send);
    this.#frames = new FrameOutlet(send);
  }

  /** @type {(descriptor: number, bytes: Uint8Array) => void} */
  write(descriptor, bytes) {
    // Stderr has stack traces, which no two engines print alike.
    if (descriptor === 1) this.#checksums.text = crc32(bytes, this.#checksums.text);
    this.#text.write(descriptor !== 1, bytes);
  }

  /** @type {(path: string, bytes: Uint8Array) => void} */
  writeFile(path, bytes) {
    const [width, height] = CANVAS_PATH.exec(path)?.slice(1).map(Number) ?? [];
    if (!width || !height || bytes.length !== 3 * width * height) {
      this.#keep(path, /** @type {Uint8Array<ArrayBuffer>} */ (bytes));
    } else if (Math.max(width, height) > MAX_SIDE) {
      const text = `A picture of ${width} by ${height} is not shown. A side can be ${MAX_SIDE}.\n`;
      this.write(2, new TextEncoder().encode(text));
    } else {
      const before = performance.now();
      this.#checksums.pictures = crc32(bytes, this.#checksums.pictures ^ width);
      this.#frames.show({ width, height, pixels: bytes });
      // That is the page's work, and not the script's.
      this.#startedAt += performance.now() - before;
    }
  }

  /** @type {(path: string, bytes: Uint8Array<ArrayBuffer>) => void} */
  #keep(path, bytes) {
    this.#writtenBytes += bytes.length - (this.#written.get(path)?.length ?? 0);
    this.#written.set(path, bytes);
    if (this.#writtenBytes > MAX_WRITTEN_MIB * 2 ** 20) {
      throw new RangeError(`A script's files can have ${MAX_WRITTEN_MIB} MiB in all`);
    }
  }

  /** Sends what has been held back. */
  flush() {
    this.#text.flush();
    this.#frames.flush();
  }

  /** @type {(status: number) => Outcome} */
  finish(status) {
    const milliseconds = performance.now() - this.#startedAt;
    this.flush();
    for (const [path, bytes] of this.#written) {
      const name = new TextEncoder().encode(path);
      this.#checksums.files = crc32(bytes, crc32(name, this.#checksums.files));
    }
    return { status, milliseconds, checksums: this.#checksums, written: this.#written };
  }
}
