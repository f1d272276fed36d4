// A sloppy store to an undeclared name is a store to the global object, whatever that holds there.
function store(value) {
  undeclared = value;
  return undeclared;
}
const seen = [];
for (let round = 0; round < 4; round++) {
  let last;
  for (let n = 0; n < 700; n++) last = store(n + round);
  seen.push(last);
  if (round === 0) delete globalThis.undeclared;
  if (round === 1) Object.defineProperty(globalThis, "undeclared", { writable: false });
  if (round === 2) Object.defineProperty(globalThis, "undeclared", { get: () => "got", set: (it) => (seen[9] = it) });
}
console.log(seen);
try {
  (function () {
    "use strict";
    neverDeclared = 1;
  })();
} catch (error) {
  console.log(error.name, error.message);
}
