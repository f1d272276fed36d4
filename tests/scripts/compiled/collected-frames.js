// tier: compiled
// The heap is collected while compiled recursive frames hold the only references to half-built trees.
function build(depth, label) {
  if (depth === 0) return null;
  const notes = [depth, label + 0.5];
  const left = build(depth - 1, label * 2);
  const padding = new Array(100);
  const right = build(depth - 1, label * 2 + 1);
  return { left, right, weight: notes[0] + notes[1] + padding.length };
}
const weigh = (tree) => (tree === null ? 0 : weigh(tree.left) + tree.weight + weigh(tree.right));
let sum = 0;
for (let i = 0; i < 20000; i++) { // hot
  sum = sum / 2 + weigh(build(2, i));
}
console.log(sum);
