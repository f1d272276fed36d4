// parallel: must
// These uses of `RegExp`, `$1` and `input` do not read the last match, so lanes share nothing.
const pair = new RegExp("(\\w)=(\\d+)");
const records = Array.from({ length: 2000 }, (_, i) => `k=${i};`);
function swap(text) {
  return pair instanceof RegExp && pair.exec(text).input.replace(pair, "$2=$1");
}
const swapped = records.map(swap); // hot
console.log(swapped.join("").length, swapped.at(-1));
