// parallel: must
// Each round's loop is independent, but the rounds update one array, so they are not one flat nest.
const length = 2048;
function addScaled(scale, from, to) {
  for (let i = 0; i < from.length; i++) to[i] = scale * from[i] + to[i] / 2; // hot
}
const from = new Float32Array(length).fill(1), to = new Float32Array(length);
for (let round = 0; round < 4; round++) addScaled(round + 1.5, from, to);
console.log(new Set(to));
