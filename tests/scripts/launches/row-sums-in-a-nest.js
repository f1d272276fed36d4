// parallel: must
// The inner loop is long enough to be flattened, and adds into its row's own element.
const risk = new Float64Array(70);
for (let row = 0; row < risk.length; row++) { // hot
  for (let k = 0; k < 3000; k++) risk[row] += Math.sqrt(row + k) / 7;
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
console.log(digest(risk));
