// parallel: must
// Each turn of an inner loop drops a tree. Whatever outlives a turn must survive that, in any frame.
const grow = (depth, n) => depth && { n, left: grow(depth - 1, n + 1), right: grow(depth - 1, n * 2) };
const weigh = (tree) => (tree ? tree.n + weigh(tree.left) + weigh(tree.right) : 0);

function rounds(seed, first) {
  const a = [seed], b = { a }, c = `c${seed}`, d = () => a[0] + b.a.length, e = [b, c], f = grow(2, seed);
  let last = null, total = 0;
  for (let round = 0; round < 4; round++) {
    const tree = grow(6 + (round & 1), seed + round);
    total += weigh(tree) + weigh(last);
    last = tree.left.right;
    a.push(round);
  }
  return [total + d() + weigh(f) + weigh(first) + weigh(last), e[1], last];
}

const shared = { offset: 3 };
const results = [];
for (let job = 0; job < 200; job++) { // hot
  const before = grow(3, job), label = { job };
  const [total, name, kept] = rounds(job + shared.offset, before);
  results.push({ total: total + weigh(before), name, kept, label });
}
let hash = 0;
for (const { total, name, kept, label } of results)
  hash = (Math.imul(hash, 31) + total + name.length + weigh(kept) + label.job) | 0;
console.log(hash, results[199].name);
