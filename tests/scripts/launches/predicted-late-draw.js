// parallel: must
// Each iteration draws twice from a seeded generator, and one near the end draws a third time.
let seed = 7;
const draw = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const out = new Int32Array(3000);
for (let n = 0; n < out.length; n++) { // hot
  let hash = draw(1000) - draw(50);
  for (let k = 0; k < 12; k++) hash = (Math.imul(hash, 31) + k) | 0;
  out[n] = n === 2900 ? draw(9) : hash;
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), seed);
