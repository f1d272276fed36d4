// Copies and fills at every alignment, checked through the bytes of the whole buffer.
let seed = 1;
const below = (n) => ((seed = (Math.imul(seed, 1664525) + 1013904223) | 0) >>> 8) % n;
const kinds = [Int8Array, Uint8ClampedArray, Uint16Array, Int32Array, Float32Array, Float64Array];

for (const Kind of kinds) {
  const whole = Kind.from({ length: 120 }, (_, k) => k * 2.5 - 20);
  let hash = 0;
  for (let round = 0; round < 60; round++) {
    const part = whole.subarray(below(9), 120 - below(9));
    const Other = kinds[below(kinds.length)];
    const action = below(6);
    if (action === 0) part.fill(below(999) / 2, below(40), -below(40));
    if (action === 1) part.copyWithin(below(60), below(60), below(120));
    if (action === 2) part.set(whole.subarray(below(20), 20 + below(50)), below(20));
    if (action === 3) part.set(new Other(part.slice(below(9), 60)).reverse(), below(20));
    if (action === 4) part.set(new Uint8Array(whole.buffer, below(30), 40), below(20));
    if (action === 5) part.set(part.map((x, k) => x + k).filter((x) => x % 3));
    for (const byte of new Uint8Array(whole.buffer.slice(below(9)))) {
      hash = Math.imul(hash ^ byte, 16777619);
    }
  }
  console.log(Kind.name, Kind.BYTES_PER_ELEMENT, hash);
}

console.log(new Uint8ClampedArray([0.5, 1.5, "2.5", 254.6, -1, NaN, 1e9]).join());
console.log(new BigUint64Array(40).fill(-2n, 1).slice(0, 3).with(-1, 5n).join());

const view = new DataView(new ArrayBuffer(20), 3);
for (const type of ["Int8", "Uint16", "Int16", "Uint32", "Float32", "Float64", "BigInt64"]) {
  view["set" + type](1, type === "BigInt64" ? -1234567890123n : -1234.5678, true);
  console.log(type, view["get" + type](1, true), view["get" + type](1));
}
view.setBigInt64(0, -1n);
console.log(view.getFloat64(0), view.getFloat32(0), view.byteLength, view.byteOffset);
