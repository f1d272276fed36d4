// Bounds that no 32-bit count reaches, in loops that end early.
for (const bound of [2 ** 32 - 1, 2 ** 53, Infinity]) {
  const squares = [];
  for (let i = 0; i < bound; i++) {
    if (i === 3000) break;
    squares.push(i * i);
  }
  console.log(squares.length, squares.at(-1));
}
const long = { 0: 11, 1: 9, length: 2 ** 32 + 1 };
console.log(Array.prototype.every.call(long, (it) => it > 10));
