"use strict";
// What callers and workers agree on: the names on the server, the times, and the bytes of a message.

const { createHash } = require("node:crypto");
const { version } = require("../../package.json");

/** A closure's text calls on the worker's own files, so the package's version is a part of this. */
const FORMAT = `1/${version}`;
const QUEUE = "lateral";
/** The most that the server takes in one value. */
const MAX_MESSAGE_BYTES = 512 * 2 ** 20;
/** How often each side renews its keys, and looks at the other's. */
const TICK_MS = 500;
/** A key goes this long after it was last renewed. */
const LEASE_MS = 10_000;
/** A chunk is given up once it has brought down this many workers, or their engines. */
const ATTEMPTS = 3;
/** The parts of a graph, as `graph/format.js` has them. Its buffers follow. */
const PARTS = /** @type {const} */ (["tape", "bounds", "shapes", "text", "stringEnds"]);
const BOUNDS_PER_NODE = 3;

const keys = {
  /** @param {string} call */
  closure: (call) => `lateral:closure:${call}`,
  /** @param {string} job */
  chunk: (job) => `lateral:chunk:${job}`,
  /** @param {string} job */
  reply: (job) => `lateral:reply:${job}`,
  /** @param {string} name Its value is the worker's card: a `WorkerInfo`, as JSON. */
  worker: (name) => `lateral:worker:${name}`,
};

/**
 * A BullMQ job's data. The bytes are under keys of their own, since JSON would triple them.
 * @typedef {object} Ticket
 * @property {string} format
 * @property {string} call
 * @property {string} closure the hash of its message
 * @property {string} likeness a hash of the caller's build of node. Equal ones share an engine
 */

/** @typedef {import("../graph/format").Message} Message */

/** @type {(code: string, message: string) => Error & { code: string }} */
const clusterError = (code, message) =>
  Object.assign(new Error(message), { code: `ERR_LATERAL_${code}` });

/** @type {(condition: unknown, what: string) => asserts condition} */
function expect(condition, what) {
  if (!condition) throw clusterError("FORMAT", `A message is malformed: ${what}`);
}

/** @param {unknown} format */
function requireFormat(format) {
  if (format === FORMAT) return;
  const other = String(format).slice(0, 40);
  const advice = "Install the same version of lateral-js for the caller and all the workers";
  throw clusterError(
    "VERSION",
    `A message has format ${other}, and its reader ${FORMAT}. ${advice}`,
  );
}

/** @param {string | Uint8Array} content */
const hashOf = (content) => createHash("sha256").update(content).digest("hex");

/** @param {ArrayBufferView} view */
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/**
 * A line of JSON, and then the parts of the graph.
 * @param {object} header
 * @param {Message} message
 * @param {number} known how many nodes the messages before it have, whose bounds are left out
 */
function pack(header, message, known) {
  const own = { ...message, bounds: message.bounds.subarray(BOUNDS_PER_NODE * known) };
  const buffers = message.buffers.map((it) => new Uint8Array(it));
  const parts = [...PARTS.map((name) => bytesOf(own[name])), ...buffers];
  const sizes = parts.map((it) => it.length);
  const line = Buffer.from(`${JSON.stringify({ format: FORMAT, sizes, header })}\n`);
  const total = sizes.reduce((sum, size) => sum + size, line.length);
  if (total > MAX_MESSAGE_BYTES) {
    throw clusterError("LIMIT", `A message of ${total} bytes is over the server's 512 MiB`);
  }
  return Buffer.concat([line, ...parts]);
}

/**
 * @param {string} text
 * @returns {any} `undefined` if it is not JSON
 */
function parseOrNot(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @type {(value: any) => boolean} */
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;

/**
 * Splits a message. `validate.js` checks what is in it.
 * @param {Buffer} bytes
 * @param {number} known as for `pack`
 * @returns {{ header: any, message: Message }}
 */
function unpack(bytes, known) {
  let at = bytes.indexOf("\n") + 1;
  const { format, sizes, header } = Object(parseOrNot(bytes.toString("utf8", 0, at)));
  expect(format !== undefined, "it has no header");
  requireFormat(format);
  expect(Array.isArray(sizes) && sizes.length >= PARTS.length && sizes.every(isCount), "its sizes");
  expect(sizes.reduce((sum, size) => sum + size, at) === bytes.length, "its length");
  expect(
    [8, 4 * BOUNDS_PER_NODE, 4, 1, 4].every((unit, i) => sizes[i] % unit === 0),
    "its parts",
  );
  const [tape, own, shapes, text, stringEnds, ...buffers] = sizes.map(
    (size) => new Uint8Array(bytes.subarray(at, (at += size))).buffer,
  );
  const bounds = new Uint32Array(BOUNDS_PER_NODE * known + own.byteLength / 4);
  bounds.set(new Uint32Array(own), BOUNDS_PER_NODE * known);
  const message = {
    tape: new Float64Array(tape),
    bounds,
    shapes: new Int32Array(shapes),
    text: new Uint8Array(text),
    stringEnds: new Uint32Array(stringEnds),
    buffers,
  };
  return { header: Object(header), message };
}

module.exports = {
  ATTEMPTS,
  FORMAT,
  LEASE_MS,
  QUEUE,
  TICK_MS,
  clusterError,
  expect,
  hashOf,
  isCount,
  keys,
  pack,
  parseOrNot,
  requireFormat,
  unpack,
};
