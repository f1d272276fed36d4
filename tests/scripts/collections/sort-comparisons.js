// A comparator that is not consistent shows every choice that a sort makes.
let seed = 1;
const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;

const inputs = {
  scattered: () => Math.floor(random() * 1000),
  "few keys": (i) => ((i * 7919) % 101) % 5,
  "rising runs": (i) => i % 150,
  "falling runs": (i) => -(i % 97) + (i >> 8),
  "nearly sorted": (i) => (random() < 0.03 ? 0 : i),
};
const comparators = {
  exact: (a, b) => a - b,
  "never equal": (a, b) => (a > b ? 1 : -1),
  "some NaN": (a, b) => (a % 17 && b % 17 ? a - b : NaN),
  shuffle: () => random() - 0.5,
  "biased shuffle": () => random() - 0.9,
};

function trace(list, compare) {
  let hash = 0;
  const note = (value) => (hash = (Math.imul(hash, 31) + value) | 0);
  list.sort((a, b) => (note(a), note(b), compare(a, b))).forEach(note);
  return hash;
}

for (const [shape, element] of Object.entries(inputs)) {
  for (const [name, compare] of Object.entries(comparators)) {
    const lists = [10, 63, 64, 65, 700].map((length) =>
      Array.from({ length }, (_, i) => element(i)),
    );
    const typed = [lists[0], lists[3]].map((list) => Int32Array.from(list));
    console.log(shape, name, ...[...lists, ...typed].map((list) => trace(list, compare)));
  }
}
