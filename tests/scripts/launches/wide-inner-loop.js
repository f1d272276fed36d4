// parallel: must
// Each round depends on the last, so copying or waiting gains nothing. The long loop inside is split.
const field = new Float64Array(40000).map((_, i) => i % 17);
function relax(rate) {
  for (let i = 0; i < field.length; i++) { // hot
    field[i] += rate * (i % 5);
  }
}
for (let round = 0; round < 70; round++) relax(1 / (round + 1));
console.log(field[1], field[39999], field.reduce((a, b) => a + b));
