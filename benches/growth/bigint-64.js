// n: 200000. A 64-bit generator in BigInt arithmetic.
const n = +process.argv[2];
let x = 1n;
for (let i = 0; i < n; i++)
  x = (x * 6364136223846793005n + 1442695040888963407n) & 0xffffffffffffffffn;
console.log(x);
