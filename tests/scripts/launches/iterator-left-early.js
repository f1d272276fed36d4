// parallel: must
// The generator is run ahead of a loop that breaks, so the steps past the break must not count.
let steps = 0, closed = 0;
function* numbers() {
  try {
    for (let n = 0; ; n++) yield (steps++, n);
  } finally {
    closed = steps;
  }
}
const out = new Int32Array(4000);
for (const n of numbers()) { // hot
  if (n === 3333) break;
  let hash = n;
  for (let k = 0; k < 10; k++) hash = (Math.imul(hash, 31) + k) | 0;
  out[n] = hash;
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(out), steps, closed);
