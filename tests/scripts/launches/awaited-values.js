// parallel: must on the CPU
// Variables that neither step nor fold are stored, swapped, pushed and put in new properties.
function work(n) {
  for (let turn = 0; turn < 200; turn++) n = (Math.imul(n, 31) + turn) | 0;
  return n;
}
const grown = [], pushed = [];
let previous = null, older = "start", chain = { depth: 0 };
for (let i = 0; i < 600; i++) { // hot
  const value = work(i);
  grown[i] = previous;
  pushed.push(older);
  [older, previous] = [previous, i % 3 ? value : { value }];
  chain = i % 50 ? chain : { depth: chain.depth + 1, before: chain };
  chain["k" + (i % 4)] = older;
}
const digest = (value) => [...JSON.stringify(value)].reduce((h, c) => (h * 33 + c.charCodeAt(0)) % 1000003, 0);
console.log(digest(grown), digest(pushed), digest(chain), pushed[2] === grown[1], older, previous);
