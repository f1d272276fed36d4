// Printing and reading doubles of every size, with the ties and edges of each method.
const rounds = Number(process.argv[2] ?? 25);
let seed = 5;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const digits = (count) => Array.from({ length: count }, () => random(10)).join("");
const view = new DataView(new ArrayBuffer(8));
function fromBits(exponent, isPowerOfTwo) {
  for (let at = 0; at < 8; at += 2) view.setUint16(at, isPowerOfTwo ? 0 : random(65536));
  view.setUint16(0, (exponent << 4) | (isPowerOfTwo ? 0 : random(16)));
  return view.getFloat64(0);
}

const kinds = {
  any: () => fromBits(random(2047), false),
  ordinary: () => fromBits(990 + random(110), false),
  "powers of two": () => fromBits(random(2047), true),
  subnormal: () => 5e-324 * random(2 ** (1 + random(30))),
  single: () => Math.fround(fromBits(1000 + random(50), false)),
  "short binary": () => random(100000) / 2 ** random(30),
  "short decimal": () => Number(`${digits(1 + random(6))}e${random(60) - 30}`),
  "near a power of ten": () => Number(`1e${random(80) - 40}`) * (1 + (random(7) - 3) * 2 ** -53),
  "long decimal": () => Number(`${digits(random(22))}.${digits(1 + random(22))}e${random(640) - 330}`),
  "long integer": () => parseInt(digits(16 + random(20))),
  halfway: () => Number(`${2n ** 53n + BigInt(2 * random(99) + 1)}.${"0".repeat(random(30))}${random(2)}`),
};
for (const [name, make] of Object.entries(kinds)) {
  let hash = 0;
  for (let round = 0; round < rounds; round++) {
    const x = random(4) ? make() : -make();
    const texts = [
      `${x}`,
      Number(`${x}`) === x && (!isFinite(x) || JSON.parse(`${x}`) === x),
      x.toFixed(random(9) ? random(8) : random(101)),
      x.toPrecision(1 + (random(9) ? random(18) : random(100))),
      x.toExponential(random(3) ? random(20) : undefined),
      x.toString(2 + random(35)),
      round % 8 ? "" : x.toLocaleString("en-US", { maximumFractionDigits: random(21) }),
    ];
    const text = texts.join();
    for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  }
  console.log(name, hash);
}
console.log((2.5).toPrecision(1), (-0.125).toPrecision(2), (1.005).toFixed(2), (9.5).toExponential(0));
console.log((99.5).toPrecision(2), (-0).toPrecision(3), (0).toExponential(), (-1e-9).toFixed(2));
console.log(2 ** 50 + 0.25, 2 ** 50 + 0.75, 1e23, 5e-324, Number.MAX_VALUE, 2 ** -1022, 1e21, 1e-7);
console.log(Number("1e" + "9".repeat(400)), Number("1e-" + "9".repeat(400)), Number("-0e999"));
