// Time steps that are mostly alike. Now and then the spine or a lane does what a series cannot foresee.
let seed = Number(process.argv[2]);
const lanesSurprise = seed % 2 === 1;
const draw = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % limit;

const SIZE = 8300;
const grid = { now: new Float64Array(SIZE), next: new Float64Array(SIZE), time: 0 };
for (let i = 0; i < SIZE; i++) grid.now[i] = i % 97;
let counts = Array.from(grid.now);
const history = [];
let seen = 0;

function diffuse(from, to, rate, odd) {
  for (let i = 1; i < SIZE - 1; i++) {
    let value = from[i] + rate * (from[i - 1] + from[i + 1] - 2 * from[i]);
    if (odd !== 0 && i === 4000) {
      if (odd === 1) value = `${value}`.length;
      else if (odd === 2) value += to[i - 1];
      else throw new RangeError("unstable");
    }
    to[i] = value;
  }
}

for (let step = 0; step < 160; step++) {
  const event = step < 8 ? -1 : draw(100);
  const { now, next } = grid;
  try {
    diffuse(now, next, 0.1 + step / 1000, lanesSurprise && event >= 1 && event <= 3 ? event : 0);
  } catch (error) {
    history.push(error.message);
  }
  if (step >= 80) counts = counts.map((count, i) => (count + (next[i] > 48 ? 1 : 0)) | 0);
  [grid.now, grid.next] = [next, now];
  grid.time += 0.5;
  history.push({ step });
  if (event === 4) seen += next[1];
  if (event === 5) seen += next[SIZE - 2] + counts[0];
  if (event === 6) next[2] = step;
  if (event === 7) console.log(step, seen, history.length);
  if (event === 8) counts.push(counts.shift());
}

const total = (list) => list.reduce((sum, value, i) => sum + value * (i % 5), 0);
console.log(total(grid.now), total(grid.next), total(counts), grid.time, seen, seed);
console.log(history.length, history.filter((it) => it === "unstable").length, history.at(-1));
