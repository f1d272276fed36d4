// parallel: must on the CPU
// Each iteration checks a deadline and takes a duration. Readings that are stored keep their order.
const deadline = Date.now() + 1e9, durations = [], stamps = [], out = new Int32Array(1500);
for (let n = 0; n < out.length; n++) { // hot
  const started = performance.now();
  let hash = n;
  for (let k = 0; k < 40; k++) {
    if (k % 20 === 0 && Date.now() > deadline) throw new Error("late");
    hash = (Math.imul(hash, 31) + k) | 0;
  }
  out[n] = hash;
  durations.push(performance.now() - started);
}
for (let n = 0; n < 500; n++) stamps.push(performance.now());
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), durations.every((it) => it >= 0), stamps.every((it, n) => n === 0 || it >= stamps[n - 1]));
