// Each iteration makes, fills, copies and grows arrays that would be large cells on the spine.
function work(id) {
  const length = id % 16 === 1 ? 70000 + id : 10;
  const bytes = new Uint8Array(8 * length);
  bytes[8 * length - 1] = id;
  const filled = new Array(length).fill(id);
  filled[length - 2] = { id };
  const copy = filled.slice(1);
  copy.push(bytes[0], bytes[8 * length - 1]);
  return copy[0] + copy[length - 3].id + copy.at(-2) + copy.at(-1) + copy.length;
}
const results = new Array(64).fill(0);
for (let i = 0; i < 64; i++) results[i] = work(i);
console.log(results.join(" "));
