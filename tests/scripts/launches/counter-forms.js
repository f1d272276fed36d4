// parallel: must
// A test on a value that is made from the counter, with a second stepping variable.
const out = new Int32Array(1500);
let place = 0;
for (let i = 0; i + 3 <= 1500; i += 3, place += 2) { // hot
  out[i + 2] = place;
}
for (let i = 700; i--; ) out[i * 2] += i;
console.log(place, out.reduce((hash, cell) => (hash * 33 + cell) % 1000003, 0));
