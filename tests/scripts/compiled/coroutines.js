// tier: compiled
// Generators and async functions are suspended and resumed in native code, with ints, doubles and
// new objects alive across the suspension, and with `throw` and `return` from outside.
function* totals(start) {
  let total = start;
  for (let turn = 0; ; turn++) {
    const point = { half: turn / 2 };
    try {
      total += (yield total) + point.half;
    } catch (thrown) {
      total = thrown - point.half;
    }
  }
}
let closed = 0;
function* range(count) {
  try {
    for (let k = 0; k < count; k++) yield k;
    return count;
  } finally {
    closed++;
  }
}
function* tree(depth) {
  if (depth === 0) return yield* range(2);
  return (yield* tree(depth - 1)) + (yield depth, yield* tree(depth - 1));
}
const running = totals(0);
running.next();
let sum = 0;
for (let i = 0; i < 300; i++) { // hot
  const sent = i === 200 ? 2 ** 31 : i;
  sum += (i % 70 === 69 ? running.throw(i) : running.next(sent)).value;
  for (const k of range(i % 5)) {
    if (k === 3) break;
    sum += k;
  }
  const [first, second] = tree(i % 3);
  sum += first + second + [...tree(i & 3)].length;
}
console.log(sum, closed, running.next("!"), running.return(7), running.next());

function* reentrant() {
  for (let i = 0; ; i++) yield i === 50 ? self.next() : i;
}
const self = reentrant();
try {
  for (const _ of self);
} catch (error) {
  console.log(error.message, self.next());
}

let order = 0;
async function step(id, i) {
  const before = { id, i };
  order = (Math.imul(order, 31) + id) | 0;
  if (i % 3 === 0) await null;
  if (i % 40 === 39) throw before;
  return i < 100 ? before.i : before.i / 4;
}
async function* stream(id) {
  for (let i = 0; i < 150; i++) {
    try {
      yield await step(id, i);
    } catch (thrown) {
      yield -thrown.i;
    }
  }
}
async function drain(id) {
  let total = 0;
  for await (const value of stream(id)) total += value * id;
  return total;
}
Promise.all([drain(1), drain(2), drain(3)]).then((results) => console.log(results, order));
