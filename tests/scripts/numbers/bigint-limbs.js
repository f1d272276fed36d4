// Every BigInt operation, on values at the edges of limbs and on both sides of the host's share.
const rounds = Number(process.argv[2] ?? 60);
let seed = 11;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const limb = () =>
  ["00000000", "ffffffff", "80000000", "7fffffff", "00000001", "fffffff8"][random(12)] ??
  (random(65536) * 65536 + random(65536)).toString(16).padStart(8, "0");
function value() {
  const count = [0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7, 12, 34, 210][random(14)];
  const size = BigInt("0x0" + Array.from({ length: count }, limb).join("").slice(random(3) * 3));
  return random(2) ? size : -size;
}
const distance = () => [0, 1, 31, 32, 33, 63, 64, 65, 128, 7000][random(20)] ?? random(200);
const view = new DataView(new ArrayBuffer(8));

const operations = {
  sums: (a, b) => [a + b, a - b, -a, ~a, ++a, --b],
  products: (a, b) => [a * b, (a % 2n ** 70n) ** BigInt(random(9))],
  quotients: (a, b) => (b ? [a / b, a % b, (a * b) / b, (a * b - 1n) / b, (a * b - 1n) % b] : []),
  bits: (a, b) => [a & b, a | b, a ^ b],
  shifts: (a, b, n) => [a << BigInt(n), a >> BigInt(n), b << BigInt(-n), b >> BigInt(-n)],
  wraps: (a, b, n) => [BigInt.asIntN(n, a), BigInt.asUintN(n, b)],
  order: (a, b) => [a < b, a === b, a + b - b === a, a <= Number(a), a == Number(a), b > -0.5, !a],
  numbers: (a, b) => [Number(a), isFinite(Number(b)) && BigInt(Number(b))],
  text: (a, b) => [a.toString(2 + random(35)), `${b}`, BigInt(` ${b} `) === b],
  keys: (a, b) => [new Set([a, b, a + 1n - 1n, BigInt(`${b}`)]).size],
  elements(a, b) {
    view.setBigInt64(0, b);
    return [BigInt64Array.of(a)[0], BigUint64Array.of(a)[0], view.getBigUint64(0, true)];
  },
};
for (const [name, operation] of Object.entries(operations)) {
  let hash = 0;
  for (let round = 0; round < rounds; round++) {
    for (const result of operation(value(), value(), distance())) {
      const text = typeof result === "bigint" ? result.toString(16) : String(result);
      for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
    }
  }
  console.log(name, hash);
}

const tie = 2n ** 100n + 2n ** 47n;
console.log(Number(tie), Number(tie + 1n), Number(2n ** 1024n - 2n ** 970n), Number(-(2n ** 1023n)));
console.log(-(2n ** 31n) / -1n, -(2n ** 31n) % -1n, 0n ** 0n, -5n >> 2n ** 80n, 0n << 2n ** 80n);
console.log(2n ** 1100n < Infinity, -(2n ** 1100n) > -Infinity, 1n < NaN, BigInt(-0), BigInt("-0"));
