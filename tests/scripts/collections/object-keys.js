// Objects stay findable as keys while collections of both generations move them.
let sink;
function churn(megabytes) {
  for (let i = 0; i < megabytes * 16; i++) sink = new Array(8000);
}

for (const count of [5, 40, 3000]) {
  const map = new Map();
  // The first object comes when the table is no longer small.
  for (let i = 0; i < count; i++) map.set(i, i);
  const keys = [];
  let wrong = 0;
  for (let round = 0; round < 6; round++) {
    for (let i = 0; i < count; i++) {
      const key = i % 3 ? { round, i } : `key ${round} ${i}`;
      map.set(key, keys.push(key) - 1);
    }
    churn(3);
    for (let i = round; i < keys.length; i += 7) {
      map.delete(keys[i]);
      keys[i] = undefined;
    }
    if (round === 3) {
      const old = Array.from({ length: 40 }, () => new Float64Array(1e5));
      churn(3);
      sink = old;
    }
    keys.forEach((key, index) => {
      if (key !== undefined && map.get(key) !== index) wrong++;
    });
  }
  console.log(count, map.size, wrong);
  map.clear();
  map.set(keys[keys.length - 1] ?? map, 1);
  churn(3);
  console.log(map.get(keys[keys.length - 1] ?? map), map.has({}));
}
