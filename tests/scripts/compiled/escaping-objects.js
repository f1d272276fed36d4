// tier: compiled
// Objects and closures that compiled code never allocates are rebuilt at an exit, with their
// identities, their cycles and their latest values.
const kept = [];
function run() {
  let hash = 0;
  for (let i = 0; i < 3000; i++) { // hot
    const point = { x: i, owner: null };
    const pair = { first: point, both: [point, point] };
    const bump = () => ++point.x;
    point.owner = pair;
    bump();
    if (i === 2500) kept.push(pair, point, bump, () => i);
    const chosen = i & 1 ? point : { x: -i };
    chosen.x += 2;
    hash = (hash * 31 + pair.both[1].x + (chosen === pair.first)) | 0;
  }
  return hash;
}
console.log(run());
const [pair, point, bump, turn] = kept;
console.log(pair.first === point, pair.both[0] === pair.both[1], point.owner === pair);
console.log(point.x, bump(), point.x, turn());
