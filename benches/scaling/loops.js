// One kind of loop, at any size: lateral run loops.js -- KIND ITERATIONS

const [kind, count] = [process.argv[2], Number(process.argv[3])];

/** @param {number} seed */
function stir(seed) {
  for (let round = 0; round < 40; round++) seed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) + 1;
  return seed >>> 8;
}

/** @type {Record<string, () => number>} */
const KINDS = {
  map() {
    const results = new Float64Array(count);
    for (let i = 0; i < count; i++) results[i] = Math.sqrt(stir(i));
    return results[count - 1];
  },
  sum() {
    let total = 0;
    for (let i = 0; i < count; i++) total += Math.sqrt(stir(i));
    return total;
  },
  filter() {
    const kept = [];
    for (let i = 0; i < count; i++) if (stir(i) % 3 === 0) kept.push(i);
    return kept.length;
  },
  objects() {
    const points = Array.from({ length: count }, (_, id) => ({ id, at: [stir(id), id / 2] }));
    return points[count - 1].at[0];
  },
  steps() {
    const cells = new Int32Array(10_000).fill(1);
    for (let done = 0; done !== count; done += cells.length)
      for (let i = 0; i < cells.length; i++) cells[i] = stir(cells[i] + i);
    return cells[7];
  },
};

const start = performance.now();
const result = KINDS[kind]();
console.error("kernel_ms", performance.now() - start);
console.log(result);
