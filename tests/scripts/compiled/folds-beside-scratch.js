// tier: compiled
// Scratch space gives the loop to native code, which must go on past each fold.
const scratch = { digits: 0 };
function countDigits(n) {
  scratch.digits = 0;
  for (let rest = n; rest > 0; rest = Math.floor(rest / 10)) scratch.digits++;
  return scratch.digits;
}
let count = 0, sum = 0.5, product = 1, mixed = 0, least = Infinity, most = 0, wrapped = 0, text = "";
const lengths = [];
for (let i = 0; i < 3000; i++) { // hot
  const digits = countDigits(i * i * 7919);
  count++;
  for (let k = 0; k < digits; k++) sum = k / 3 + sum;
  product = (product * (i % 5 ? 1.001 : 0.997));
  mixed ^= i * digits;
  least = Math.min(least, 1000 - i * digits);
  most = Math.max(i % 977, most);
  wrapped = (wrapped + i * 104729) | 0;
  if (i % 500 === 0) text += digits + ",";
  lengths[i] = countDigits(i);
}
console.log(count, sum, product, mixed, least, most, wrapped, text, lengths.join("").length);
