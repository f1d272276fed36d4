// Arrays that are used as maps stay small, and a sparse one that fills up is still the same array.
const maps = Array.from({ length: 400 }, (_, i) => {
  const map = [];
  map[1e7 + i] = i;
  return map;
});
console.log(maps[399], maps[200].length, Object.keys(maps[300]));
// Whatever room for gaps is left goes to these.
for (let index = 1 << 22; index > 1024; index >>= 1) for (let i = 0; i < 2; i++) [][index] = i;

function fillBackwards(prepare) {
  const array = [];
  array[2999] = 0;
  prepare(array);
  for (let i = 2998; i >= 3; i--) if (i !== 2000) array[i] = array[2999] + i;
  array.push(7);
  const keys = Object.keys(array);
  console.log(array.length, array.reduce((sum, it) => sum + it), keys.length, keys.at(-1), array.slice(1, 5));
}
fillBackwards(() => {});
fillBackwards((array) => (array.name = "named"));
fillBackwards((array) => (array[2000] = 1, delete array[2000]));
fillBackwards((array) => Object.defineProperty(array, 2000, { value: 5 }));
