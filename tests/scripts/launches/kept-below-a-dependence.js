// parallel: must on the CPU
// A few late iterations read what an earlier one wrote. The sums below each must count once.
const out = new Float64Array(6000);
let count = 0, total = 0;
for (let n = 0; n < out.length; n++) { // hot
  const parts = [n, n + 1].map((it) => Math.sqrt(it));
  out[n] = n % 1500 === 1499 ? out[n - 700] : parts[0] + parts[1];
  count += n & 3;
  total += out[n];
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), count, total);
