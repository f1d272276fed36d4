// parallel: must
// Iterations put a table back as they found it, but for one near the end.
const table = new Int32Array(40), out = new Int32Array(3000);
for (let n = 0; n < out.length; n++) { // hot
  table[n % 40] += n;
  out[n] = table[n % 40] ^ table[(n * 3) % 40];
  if (n !== 2950) table[n % 40] -= n;
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), table.join());
