// tier: compiled
// The specialiser refuses a generator, so CPU lanes run these loops as native code. It must fold, push,
// let objects escape and find conflicts as the interpreter does.
function* once(value) {
  yield value;
}
const through = (value) => once(value).next().value;

const [kept, bins, totals] = [[], new Int32Array(8), { whole: 0, best: -1 }];
function keep(value) {
  totals.whole += value;
  totals.best = Math.max(totals.best, (value * 7919) % 2003);
  bins[value & 7]++;
  kept.push({ value, name: `item ${value}` });
}
let sum = 0;
for (let i = 0; i < 1000; i++) { // hot
  keep(through(i));
  sum += i * 0.1;
}
console.log(kept.length, kept[999], bins, totals, sum);

const lists = new Array(500).fill(null);
for (let i = 0; i < lists.length; i++) {
  let list = null;
  for (let k = 0; k < 10; k++) list = { pair: [k, through(i)], next: list };
  lists[i] = list;
  try {
    if (i % 3 !== 0) throw list;
  } catch (thrown) {
    thrown.pair[0] = -1;
  }
}
const weigh = (list) => (list === null ? 0 : list.pair[0] + list.pair[1] + weigh(list.next));
console.log(lists.reduce((total, list) => total + weigh(list), 0));

// Each iteration resumes a generator of its own, and a few resume one that they share.
function* counter(start) {
  for (let state = { count: start }; ; state = { count: state.count + 1 }) yield state.count;
}
const [own, shared] = [lists.map((_, i) => counter(i)), counter(0)];
const counts = new Array(own.length).fill(0);
for (let round = 0; round < 3; round++) {
  for (let i = 0; i < own.length; i++) {
    counts[i] += own[i].next().value;
    if (round === 2 && i > 300 && i % 50 === 0) counts[i] += shared.next().value;
  }
}
console.log(counts.reduce((total, count, i) => total + count * i));
