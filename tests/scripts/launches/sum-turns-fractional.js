// parallel: must
// A sum of ints that meets a fraction late must be done again, in order.
let sum = 2 ** 40, wrapped = 0, product = 1;
for (let i = 0; i < 4000; i++) { // hot
  sum += i === 3001 ? 0.3 : i * 1000;
  wrapped = (wrapped + i * 999331) | 0;
  product = (product * (i % 7 + 1)) % 1000003;
}
console.log(sum, wrapped, product);
