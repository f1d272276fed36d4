// tier: compiled
// The run's first detach comes from a callback, while compiled loops hold the length and the data.
const numbers = new Int32Array(4000).map((_, i) => i + 1);
let moved;

function total(visit) {
  let sum = 0;
  for (let i = 0; i < 4000; i++) { // hot
    visit(i);
    sum = (sum * 3 + (numbers[i] ?? -1) + numbers.length) | 0;
    numbers[i] = sum;
  }
  return sum;
}
let last = -1;
const visit = (i) => i === last && (moved = new Int32Array(numbers.buffer.transfer()));
for (let round = 0; round < 3; round++) console.log(total(visit));
let turns = 0;
try {
  for (const _ of numbers) {
    if (++turns === 3000) console.log(total(((last = 2500), visit)));
  }
} catch (error) {
  console.log(turns, error.message);
}
console.log(moved.reduce((hash, x) => (hash * 31 + x) | 0));

// Later ones meet code that knows of them, and that has the detach inlined or not.
function drain(array, when) {
  const view = new DataView(array.buffer);
  let sum = 0;
  for (let i = 0; i < 300; i++) {
    if (i === when) array.buffer.transfer(i % 2 ? 8 : undefined);
    sum += (array[i] ?? 0.5) + array.length;
  }
  try {
    return sum + view.getInt8(0);
  } catch {
    return -sum;
  }
}
function walk(array, when) {
  let count = 0;
  try {
    for (const x of array) if ((count += x) === when) array.buffer.transfer();
  } catch {
    return -count;
  }
  return count;
}
let hash = 0;
for (let round = 0; round < 120; round++) {
  const when = round < 20 ? -1 : (round * 37) % 400;
  hash += drain(new Float64Array(300).fill(1), when) * round + walk(new Uint8Array(300).fill(1), when);
}
console.log(hash);
