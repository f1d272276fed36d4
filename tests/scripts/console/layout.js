// Where lines break and how columns line up, over many sizes of generated data.
let seed = 1;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const word = () => "abcdéfgh日本'\n".slice(below(4), 1 + below(12));
const scalars = [() => below(10 ** (1 + below(6))), () => below(1000) / 8, word, () => null];

function generate(depth) {
  const kind = below(depth === 0 ? 1 : 6);
  const scalar = scalars[below(scalars.length)];
  if (kind === 0) return scalar();
  if (kind === 1) return Array.from({ length: below(28) }, scalar);
  const items = Array.from({ length: below(8) }, () => generate(depth - 1));
  if (kind === 2) return items;
  if (kind === 3) return new Set(items);
  const entries = items.map((item) => [word(), item]);
  return kind === 4 ? Object.fromEntries(entries) : new Map(entries);
}

for (let i = 0; i < Number(process.argv[2] ?? 24); i++) console.log(generate(1 + (i % 3)));
console.log(["a long line of text that ends here\n".repeat(3)]);
console.dir({ a: { b: { c: { d: [1] } } } }, { depth: null });
console.dir({ a: [1, "b", null, undefined] }, { colors: true });
