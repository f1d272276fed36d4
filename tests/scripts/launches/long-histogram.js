// parallel: must
// The first iterations meet in one bin, and later ones use bins on many other pages.
const bins = new Int32Array(100000);
let offset = 0;
for (let i = 0; i < 6000; i++) { // hot
  bins[i < 2 ? 50000 : (i * i * 7) % bins.length] += 1 + (offset & 3);
  offset += 3;
}

let hash = 0;
for (let i = 0; i !== bins.length; i++) hash = (Math.imul(hash, 31) + bins[i]) | 0;
console.log(hash, bins[50000], offset);
