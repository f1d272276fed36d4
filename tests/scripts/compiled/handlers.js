// tier: compiled
// Exceptions are caught in the running frame, in an inlined one and in an outer one, with the
// variables as they were at the throw. `finally` runs on every way out.
function fail(i, every) {
  if (i % every === every - 1) throw i;
  return i;
}
function inRunningFrame(i) {
  let stage = 0;
  try {
    stage = 1.5;
    if (i % 3 === 0) throw stage;
    stage = 2;
    stage += (i % 70 === 69 ? null : { x: 1 }).x;
  } catch (thrown) {
    return stage + (thrown instanceof TypeError ? 100 : thrown);
  }
  return stage;
}
function inInlinedFrame(i) {
  const state = { steps: 0 };
  try {
    state.steps++;
    fail(i, 5);
    state.steps++;
    [i].forEach((item) => fail(item, 41));
    state.steps++;
  } catch (thrown) {
    state.steps -= thrown;
  }
  return state.steps;
}
let cleanups = 0;
function passesThrough(i) {
  try {
    return fail(i, 37);
  } finally {
    cleanups += i;
  }
}
function waysOut(i) {
  let trail = 0;
  for (let k = 0; k < 4; k++) {
    try {
      try {
        if ((i + k) % 7 === 0) continue;
        if ((i + k) % 11 === 0) break;
        if ((i + k) % 13 === 0) return trail;
        fail(i + k, 17);
      } finally {
        trail = trail * 3 + 1;
        if (i % 97 === 96) return -trail;
      }
    } catch {
      trail = trail * 3 + 2;
    }
  }
  return trail;
}
let closed = 0;
const endless = { [Symbol.iterator]: () => ({ next: () => ({ value: 1 }), return: () => (closed++, {}) }) };
const sums = [0, 0, 0, 0, 0];
for (let i = 0; i < 400; i++) { // hot
  sums[0] += inRunningFrame(i);
  sums[1] += inInlinedFrame(i);
  sums[2] += waysOut(i);
  let reached = 0;
  try {
    reached = passesThrough(i) / 2;
    for (const one of endless) if (fail(i, 23) + one) break;
    reached = -1;
  } catch (thrown) {
    sums[3] += thrown;
  }
  sums[4] += reached;
}
console.log(sums, cleanups, closed);

function early(isEarly) {
  const read = () => late;
  if (isEarly) read();
  const late = 1;
  return read();
}
try {
  for (let i = 0; i < 100; i++) early(i === 90);
} catch (error) {
  console.log(error.message);
}
