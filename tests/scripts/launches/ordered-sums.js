// parallel: must
// Sums of fractions round as they would serially, whatever shape their log has.
const term = (i) => (i % 3 ? 1e9 : -1e-9) / (i + 0.7);
let plain = 0.1, gapped = 1e-3, zero = -0;
for (let i = 0; i < 6000; i++) { // hot
  plain += term(i);
  if (i % 5 !== 2) gapped += term(i) * term(i + 1);
  zero += i * -0;
}
console.log(plain, gapped, zero);

let twice = 0;
for (let i = 0; i < 3000; i++) {
  twice += term(i);
  if (i % 1000 === 777) twice += -term(i) * 1.5;
}
let text = "", turning = 0.5, reset = 0, lost = 0;
for (let i = 0; i < 3000; i++) text += i / 4;
for (let i = 0; i < 3000; i++) turning += i === 2996 ? "!" : term(i);
for (let i = 0; i < 3000; i++) {
  if (i === 1234) reset = 0.25;
  else reset += term(i);
}
for (let i = 0; i < 3000; i++) lost += i % 1000 === 500 ? (i - 1000) * Infinity : term(i);
console.log(twice, text.length, text.slice(-20), turning, reset, lost);
