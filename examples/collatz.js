// Finds the longest Collatz chain. Lateral splits the `Array.from` call, and needs no hint to.
const limit = Number(process.argv[2] ?? 100000);

function chainLength(n) {
  let length = 1;
  for (; n !== 1; length++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
  return length;
}

const lengths = Array.from({ length: limit }, (_, i) => chainLength(i + 1));
const longest = lengths.reduce((a, b) => Math.max(a, b));
console.log({ start: lengths.indexOf(longest) + 1, longest });
