// tier: compiled
// Checks are made before an inner loop, for its first and last turns. Late iterations fail them in each way.
const typed = Int32Array.from({ length: 64 }, (_, i) => i * 7), plain = Array.from(typed);
const kernels = [
  (i, late) => { let s = 0; for (let k = 0; k < 8 + late; k++) s += typed[k * 8 + (i & 7)]; return s; },
  (i, late) => { let s = 0; for (let k = -late; k < 60; k += 4) s += plain[k + 3]; return s; },
  (i, late) => { let s = 0; for (let k = 63; k >= -late; k--) s += typed[k] * i; return s; },
  (i, late) => { let s = 0; for (let k = i & 3; k <= 60 + 4 * late; k += 3) s += typed[63 - k]; return s; },
  (i, late) => { let s = 0; for (let k = 0; k < 5; k++) s = k * (late ? 1 << 30 : i); return s; },
  (i, late) => { let s = 0; for (let k = 0; k < 5; k++) s += 1 / (k * (late ? -i : i)); return s; },
  (i, late) => { let s = 0; for (let k = -2; k < 0; k++) s += 1 / (k * (late ? 0 : i + 1)); return s; },
  (i, late) => { let s = 0; const top = late ? 2 ** 31 - 1 : i; for (let k = top - 3; k <= top; k++) s = k; return s; },
  (i, late) => { let s = 0; for (let k = 0; k < 1000; k++) { s += typed[k]; if (k === 9 + 60 * late) break; } return s; },
  (i, late) => { let s = 0; for (let k = 0; k < 60; k++) { s += typed[k + 2]; if (late && k === 3) k = -9 + 20 * (s & 1); if (s !== s) break; } return s; },
  (i, late) => { let s = 0, k = 70 * late; do s += typed[k]; while (++k < 9); return s; },
];
const results = kernels.map(() => new Float64Array(3000));
for (let i = 0; i < 3000; i++) { // hot
  const late = +(i % 701 === 700);
  results[0][i] = kernels[0](i, late);
  results[1][i] = kernels[1](i, late);
  results[2][i] = kernels[2](i, late);
  results[3][i] = kernels[3](i, late);
  results[4][i] = kernels[4](i, late);
  results[5][i] = kernels[5](i, late);
  results[6][i] = kernels[6](i, late);
  results[7][i] = kernels[7](i, late);
  results[8][i] = kernels[8](i, late);
  results[9][i] = kernels[9](i, late);
  results[10][i] = kernels[10](i, late);
}
for (const row of results) console.log(row[5], row[699], row[700], row[2102], row[2103], row[2999]);
