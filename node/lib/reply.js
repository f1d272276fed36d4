"use strict";
// Makes V8's values of a reply, and works out the writes that will commit it.

const { types } = require("node:util");
const { haveSameBytes } = require("./bytes");
const { realm } = require("./capture/realm");
const { obstacleAt, obstacleIn } = require("./capture/reasons");
const { DeviceArray, Storage } = require("./device-array");
const { Decoder } = require("./graph/decoder");
const { Kind, Outcome, ROOTS, hasState } = require("./graph/format");
const { inTurns } = require("./steps");

/**
 * What has come of a call on copies.
 * @typedef {object} Reply
 * @property {number} outcome
 * @property {import("./graph/format").Message & { hasUsedKey?: boolean }} message its buffers are handles, if it `keepsArrays`
 * @property {boolean} keepsArrays
 * @property {(ArrayBuffer | undefined)[]} inputs each buffer as the call has left it, if it may write
 * @property {import("./addon").Report} [report] unless V8 has made it
 */

/** Leaves the new typed arrays in Lateral. Its `buffers` are their handles. */
class KeepingDecoder extends Decoder {
  /** @type {Map<Storage, number>} */
  kept = new Map();

  /** @type {Decoder["make"]} */
  make(kind, parts, id) {
    if (kind !== Kind.VIEW) return super.make(kind, parts, id);
    const storage = new Storage(ROOTS[parts[0]], parts[3]);
    this.kept.set(storage, this.message.buffers.indexOf(parts[1]));
    return new DeviceArray(storage);
  }

  /** @param {number} id */
  fill(id) {
    if (this.kinds[id] !== Kind.VIEW && this.kinds[id] !== Kind.BUFFER) super.fill(id);
  }
}

/**
 * @param {import("./capture/capture").Capture} capture
 * @param {Reply} reply
 * @param {boolean} isAsync
 * @param {typeof Decoder} [Reader]
 * @returns {import("./steps").Steps<{ decoder: Decoder, value: unknown, kept: Map<Storage, number> }>}
 * @throws {Error} an obstacle, if the call was given up
 */
function* decodeReply(capture, { outcome, message, keepsArrays }, isAsync, Reader = Decoder) {
  if (outcome === Outcome.GAVE_UP) {
    const [what, trap] = new Reader(message, realm).decode();
    throw typeof what === "string"
      ? obstacleIn(capture, what, trap)
      : obstacleAt(capture, what, trap);
  }
  const decoder = new (keepsArrays ? KeepingDecoder : Reader)(message, realm, capture);
  yield* inTurns((count) => decoder.decodeSome(count), isAsync);
  const [value] = decoder.decode();
  if (outcome === Outcome.THREW && types.isNativeError(value)) Error.captureStackTrace(value);
  return { decoder, value, kept: decoder instanceof KeepingDecoder ? decoder.kept : new Map() };
}

/**
 * The write for each node that the call has changed.
 * @param {import("./capture/capture").Capture} capture
 * @param {import("./request").Request} request
 * @param {Reply} reply
 * @param {Decoder} decoder
 */
function writesOf(capture, request, { message, inputs }, decoder) {
  /** @type {Map<number, () => void>} */
  const writes = new Map();
  for (let id = 1; id < decoder.known; id++) {
    if (hasState(message, id)) writes.set(id, () => decoder.fill(id));
  }
  inputs.forEach((bytes, i) => {
    const first = /** @type {ArrayBuffer} */ (request.inputs[i]);
    if (!bytes || haveSameBytes(bytes, first)) return;
    const buffer = capture.buffers[i];
    const id = Number(capture.ids.get(buffer));
    const fill = writes.get(id);
    writes.set(id, () => {
      fill?.();
      capture.bytes.write(buffer, bytes, first);
    });
  });
  return writes;
}

module.exports = { decodeReply, writesOf };
