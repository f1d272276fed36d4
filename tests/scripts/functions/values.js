// parallel: must
// The operations that have routines of their own, with pointers kept across collections.
const DIVISORS = [3, -0.75, 5e-324, 1e-310, 2 ** 40 + 1, 0, Infinity];
const shapes = "abcdefghijkl".split("").map((name, index) => ({ [name]: 1, size: index }));
const long = "x".repeat(300);
const bytes = new Int8Array(1200);

const results = new Array(1200).fill(0);
for (let i = 0; i < results.length; i++) { // hot
  const remainder = ((i - 600) * 1.7e19) % DIVISORS[i % 7] + ((i * 3e-320) % DIVISORS[i % 7]) * 1e300;
  const list = [];
  for (let k = 0; k < 12; k++) list.splice(k >> 1, 0, { k, text: "ab"[k & 1] + "c" });
  const matches = list.filter((it) => it.text === "bc" || it.text === "").length;
  const isLong = long + (i & 1) === long + 1;
  bytes[i] = ((i - 600) / 7) | 0;
  const product = (i * 4000000007 * 31) % 1000003;
  const digits = list[i % 12].k + shapes[i % 12].size + (list[(i % 3) - 1] ? 1 : 0);
  results[i] = [remainder, matches, isLong, product, digits, ((600 - i) / 4) | 0];
}
for (const i of [0, 1, 2, 3, 4, 5, 6, 599, 600, 601, 1102, 1199]) console.log(...results[i], bytes[i]);
