// Matches misspelt orders to a catalogue by edit distance, and adds up the
// sales. The data is made up. It is all objects and strings, and still splits.
// Arguments: the number of orders, and a file to write the totals to.
const fs = require("node:fs");

const count = Number(process.argv[2] ?? 8000);
const file = process.argv[3];

const MATERIALS = ["brass", "copper", "nylon", "oak", "rubber", "steel"];
const PARTS = `anchor bolt bracket castor clamp dowel grommet handle hinge
  latch pulley rivet spacer spring washer wedge`.split(/\s+/);

const catalogue = MATERIALS.flatMap((material, m) =>
  PARTS.map((part, p) => ({
    name: `${material} ${part}`,
    material,
    cents: 40 + 35 * m + 12 * p,
  })),
);

// A number below `limit` that depends on nothing but the seed.
function pick(seed, limit) {
  const mixed = Math.imul(seed ^ (seed >>> 9), 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8) % limit;
}

// Drops, doubles or swaps letters.
function mistype(text, seed) {
  const at = pick(seed, text.length - 1);
  const [a, b] = [text[at], text[at + 1]];
  const slip = [b, a + a + b, b + a][pick(seed + 1, 3)];
  return text.slice(0, at) + slip + text.slice(at + 2);
}

const orders = Array.from({ length: count }, (_, i) => {
  const { name } = catalogue[pick(8 * i + 1, catalogue.length)];
  const text = mistype(mistype(name, 8 * i + 2), 8 * i + 4);
  return { text, quantity: 1 + pick(8 * i + 6, 20) };
});

// Levenshtein's distance, with one row of the table.
function editDistance(a, b, row) {
  for (let j = 0; j <= b.length; j++) row[j] = j;
  for (let i = 1; i <= a.length; i++) {
    let corner = row[0];
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const cost = a.charCodeAt(i - 1) === b.charCodeAt(j - 1) ? 0 : 1;
      const best = Math.min(corner + cost, row[j] + 1, row[j - 1] + 1);
      corner = row[j];
      row[j] = best;
    }
  }
  return row[b.length];
}

function match({ text, quantity }) {
  const row = new Int32Array(32);
  let product = null;
  let edits = Infinity;
  for (const candidate of catalogue) {
    const distance = editDistance(text, candidate.name, row);
    if (distance < edits) {
      edits = distance;
      product = candidate;
    }
  }
  return { text, product, edits, cents: quantity * product.cents };
}

// Each order is matched by itself, so this call is split.
const matches = orders.map(match);

for (const { text, product, edits } of matches.slice(0, 5)) {
  console.log({ ordered: text, meant: product.name, edits });
}

const sales = Object.fromEntries(MATERIALS.map((material) => [material, 0]));
for (const { product, cents } of matches) sales[product.material] += cents;
console.log(`The sales from ${count} orders, in cents:`, sales);
if (file !== undefined) fs.writeFileSync(file, JSON.stringify(sales));
