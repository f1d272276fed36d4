// parallel: must
// Helpers, the methods of sets, groups and half precision, inside a loop that lanes must be able to run.
const primes = new Set([2, 3, 5, 7, 11, 13]);
function outcome(_, i) {
  const digits = [i % 10, i % 7, i % 13, i % 3];
  const sum = digits
    .values()
    .filter((n) => n > 0)
    .map((n) => n * n)
    .take(3)
    .reduce((a, b) => a + b, 0);
  const common = new Set(digits).intersection(primes).size;
  return sum + common + Map.groupBy(digits, (n) => n & 1).size + Math.f16round(i / 7);
}
const outcomes = Array.from({ length: 1000 }, outcome); // hot
console.log(outcomes.reduce((hash, n) => Math.imul(hash ^ (n * 1024), 16777619), 0));

// A helper can also be what a loop goes through.
let total = 0;
for (const n of outcomes
  .values()
  .drop(10)
  .map((n, i) => n + i))
  total += Math.sqrt(n);
console.log(total);
