// Time steps whose nests are flattened. In one of them the rows do what a series cannot allow.
const surprise = Number(process.argv[2]);

const [WIDTH, HEIGHT] = [2400, 8];
let now = Int32Array.from({ length: WIDTH * HEIGHT }, (_, i) => (i * 7919) % 101);
let next = new Int32Array(WIDTH * HEIGHT);

function advance(from, to, step, odd) {
  for (let y = 0; y < HEIGHT; y++) {
    const row = { start: y * WIDTH, above: ((y + HEIGHT - 1) % HEIGHT) * WIDTH, bias: step };
    if (odd === 1 && y === 3) row.bias += to[row.above + 5];
    if (odd === 2 && y === 3) console.log("before", step);
    for (let x = 1; x < WIDTH - 1; x++) {
      const i = row.start + x;
      to[i] = (from[i - 1] + from[i + 1] + from[row.above + x] + row.bias) % 1009;
      if (odd === 3 && x === 77) row.above = 0;
    }
    if (odd === 4 && y === 3) console.log("after", to[row.start + 9]);
    if (odd === 5) to[row.start] = row.above;
  }
}

for (let step = 0; step !== 16; step++) {
  advance(now, next, step, step === 12 ? surprise : 0);
  [now, next] = [next, now];
}

const total = (list) => list.reduce((sum, value, i) => (sum + value * (i % 7)) | 0, 0);
console.log(total(now), total(next));
