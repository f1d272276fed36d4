// parallel: must
// Maps with object keys, made in lanes, still find those keys afterwards.
const made = Array.from({ length: 200 }, (_, i) => { // hot
  const keys = [{}, {}, {}];
  return { keys, map: new Map(keys.map((key, k) => [key, i * k])) };
});
console.log(made.map(({ keys, map }) => map.get(keys[2])).reduce((a, b) => a + b));
