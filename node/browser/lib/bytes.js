// Compares and writes the bytes of a call's buffers. A page has no pools, so each is the call's own.

/** @type {(a: ArrayBuffer, b: ArrayBuffer) => boolean} */
export function haveSameBytes(a, b) {
  if (a.byteLength !== b.byteLength) return false;
  const Words = a.byteLength % 4 === 0 ? Int32Array : Int8Array;
  const [first, second] = [new Words(a), new Words(b)];
  for (let i = 0; i < first.length; i++) if (first[i] !== second[i]) return false;
  return true;
}

export class Bytes {
  /** @type {(buffer: ArrayBuffer, first: ArrayBuffer) => boolean} */
  hasChanged = (buffer, first) => !haveSameBytes(buffer, first);

  /** @type {(buffer: ArrayBuffer, wanted: ArrayBuffer) => void} */
  write = (buffer, wanted) => new Uint8Array(buffer).set(new Uint8Array(wanted));
}
