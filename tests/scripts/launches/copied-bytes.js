// parallel: must on the CPU
// Whole words of bytes are copied into shared and lane-made arrays. Some look like addresses.
const scratch = new Int32Array(16), bytes = new Uint8Array(scratch.buffer), kept = [];
for (let i = 0; i < 2000; i++) { // hot
  const made = new Int32Array(16);
  kept.push(made);
  for (let junk = 0; junk < (i % 500 ? 0 : 40000); junk++) made.junk = [junk];
  scratch.set(new Int32Array(16).map((_, k) => (k & 1 ? -8 - (k >> 1) : 0x30000000 + i)));
  bytes[1] = i;
  made.set(scratch);
}
console.log(kept.reduce((h, made) => made.reduce((h, n) => (Math.imul(h, 31) + n) | 0, h), 0), bytes[1]);
