// A total that must wait for its turn reaches the same operators as one that is folded.
const steps = [0.1, 1.001, -2.5, 1.001, 4, 5, 6, 7];
function work(i) {
  let sum = 0;
  for (let k = 0; k < 60; k++) sum += (i * k) % 7;
  return sum;
}
function run(count) {
  let spoilt = -1, hash = 0.5;
  for (let i = 0; i < count; i++) {
    const result = work(i);
    spoilt -= steps[i];
    hash = (hash * 1.001 + result) % 1000 || 0;
  }
  return [spoilt, hash];
}
console.log(run(200));
