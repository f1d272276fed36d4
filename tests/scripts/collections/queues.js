// parallel: must
// `shift` trims long arrays in place, which the collector and split loops must both follow.
let sink;
for (const size of [3, 17, 500, 20000]) {
  const queue = Array.from({ length: size }, (_, id) => ({ id }));
  let hash = 0;
  for (let turn = 0; turn < 3 * size + 100; turn++) {
    const { id } = queue.shift();
    hash = (hash * 31 + id) | 0;
    queue.push({ id: id + turn });
    if (turn % 1000 === 0) queue.unshift(queue.pop(), queue.pop());
    if (turn % 100 === 0) sink = new Array(4000);
  }
  while (queue.length > 1) hash = (hash * 31 + queue.shift().id) | 0;
  console.log(size, hash, queue.shift(), queue.shift(), queue);
}

const holes = new Array(40);
holes[2] = "third";
console.log(holes.shift(), holes.shift(), holes, holes[38]);

function search(seed) {
  const queue = [];
  for (let k = 0; k < 20; k++) queue.push(seed + k);
  let total = 0;
  for (let k = 0; k < 30; k++) queue.push((total += queue.shift()) % 1000);
  return total;
}
const results = new Array(11000).fill(0);
for (let k = 0; k < 8000; k++) results.shift();
for (let i = 0; i < 3000; i++) results[i] = search(i); // hot
console.log(results.length, results.shift(), results.reduce((hash, x) => (hash * 31 + x) | 0));
