// tier: compiled
// Exceptions pass through compiled recursive frames and those inlined in them, and so does an
// overflow of the stack.
let cleanups = 0;
function guarded(depth, failAt) {
  try {
    return descend(depth - 1, failAt) + 1;
  } finally {
    cleanups++;
  }
}
function descend(depth, failAt) {
  if (depth === failAt) throw depth;
  if (depth === 0) return 0;
  if (depth !== 6) return guarded(depth, failAt);
  const half = failAt / 2;
  try {
    return guarded(depth, failAt);
  } catch (thrown) {
    return thrown + half;
  }
}
let sum = 0;
for (let i = 0; i < 400; i++) { // hot
  try {
    sum += descend(9, i < 380 ? -1 : i % 10);
  } catch (thrown) {
    sum -= thrown;
  }
}
console.log(sum, cleanups);

const endless = (depth) => endless(depth + 1) + 1;
try {
  endless(0);
} catch (error) {
  console.log(error instanceof RangeError, descend(9, -1));
}
