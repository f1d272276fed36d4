// Late in each loop, a tail uses a place that later iterations use before their own tails.
function work(n) {
  let hash = n;
  for (let k = 0; k < 60; k++) hash = (Math.imul(hash, 31) + k) | 0;
  return hash >>> 0;
}
const digest = (list) => {
  let hash = list.length;
  for (const unit of JSON.stringify([...list])) hash = (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0;
  return hash;
};
function loop(lateTail, middle, work, digest) {
  const state = { bias: 0, marks: new Int32Array(700), hash: 1 }, out = [];
  try {
    for (let n = 0; n < 700; n++) {
      const value = work(n) + work(n + 1) + middle(state, n);
      state.hash = (Math.imul(state.hash, 33) ^ value) | 0;
      if (n === 600) out.push(lateTail(state, n));
    }
  } catch (error) {
    out.push(error.message);
  }
  console.log(state.hash, out, digest(state.marks));
}
// Each case gets a copy of the loop, so that none inherits what another has taught.
const run = (...parts) => new Function(`return ${loop}`)()(...parts, work, digest);
run((state) => ++state.bias, (state) => state.bias);
run((state, n) => state.marks[n + 5], (state, n) => (state.marks[n] = n));
run((state, n) => (state.marks[n + 5] = 7), (state, n) => state.marks[n]++);
run((state, n) => (state.marks[n - 5] = 7), (state, n) => state.marks[n]++);
run(() => { throw new Error("late"); }, (state, n) => (state.marks[n] = n));
