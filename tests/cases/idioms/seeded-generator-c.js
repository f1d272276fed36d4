// parallel: must on the CPU
// A module-level seed is advanced by a multiply-and-remainder generator, drawn three times in each callback.
let seed = 12345;
function draw(limit) {
  seed = (seed * 40692) % 2147483399;
  return seed % limit;
}
const boxes = Array.from({ length: 3000 }, () => { // hot
  const w = 1 + draw(40), h = 1 + draw(30), d = 1 + draw(20);
  return Math.sqrt(w * w + h * h + d * d);
});
console.log(digest(boxes), seed);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
