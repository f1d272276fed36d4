// An iteration that has not seen an earlier one's write would never end, or would throw or print.
const state = { scratch: 0, isReady: false, list: null };
let total = 0;
for (let i = 0; i < 3000; i++) {
  state.scratch = i * 3;
  if (i === 1700) state.isReady = true;
  if (i === 2100) state.list = [5];
  while (i > 1700 && !state.isReady);
  if (i > 1700 && !state.isReady) console.log("never");
  total += state.scratch + (i > 2100 ? state.list[0] : 0);
}
console.log(total, state);
