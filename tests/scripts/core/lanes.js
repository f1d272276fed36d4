// The object model inside independent iterations, which a launch may run on lanes.
const shared = {};
for (let i = 0; i < 400; i++) shared["key" + i] = i;
class Refusal extends RangeError {}
function total() {
  return arguments.length + arguments[1];
}
const jobs = {
  lookUp: (i) => shared["key" + (i % 500)] ?? -1,
  count(i) {
    const counts = {};
    for (let k = 0; k < 30; k++) counts["w" + ((i * k) % 23)] = k;
    counts[i] = 1;
    delete counts.w0;
    return Object.keys(counts).join("").length;
  },
  copy: (i) => Object.values({ ...{ a: i, b: 2, c: 3, d: 4, e: 5 }, f: 6 }).length + i,
  symbol(i) {
    const key = Symbol("k");
    return { [key]: i }[key];
  },
  caught(i) {
    try {
      if (i % 3) throw new Refusal("no " + i);
      return undefined.x;
    } catch (error) {
      return error instanceof Refusal ? error.message.length : -1;
    }
  },
  arguments: (i) => total(0, i, 0) + total.bind(null, 1)(i),
  iterate(i) {
    let sum = 0;
    for (const [k, unit] of [..."ab" + i].entries()) sum += k * unit.charCodeAt(0);
    return sum;
  },
};
for (const [name, job] of Object.entries(jobs)) {
  const results = new Array(3000);
  for (let i = 0; i < 3000; i++) results[i] = job(i);
  let hash = 0;
  for (const result of results) hash = (Math.imul(hash, 31) + result) | 0;
  console.log(name, hash);
}
