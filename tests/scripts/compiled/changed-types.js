// tier: compiled
// A loop that has been compiled for ints meets each other kind of value in turn.
function step(value) {
  return value ? value + value : -value;
}
function total(values) {
  let sum = 0;
  for (let i = 0; i < values.length; i++) { // hot
    sum = sum + step(values[i]);
  }
  return sum;
}
const ints = Array.from({ length: 60 }, (_, i) => i + 1);
let warm = 0;
while (warm < 5e5) warm += total(ints);
console.log(warm);

const oddities = [0, 2 ** 30, 0.25, NaN, null, undefined, true, "7", { valueOf: () => 3 }];
while (oddities.length > 0) console.log(total([1, 2, oddities.shift(), 4]));
console.log(total([1, , 3]), total(new Float32Array([0.5, 2])));
try {
  total([1, 2n]);
} catch (error) {
  console.log(error.name);
}
