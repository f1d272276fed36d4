// Closures, the temporal dead zone, and the bindings of loops.
function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}

attempt(readsLimit);
const LIMIT = 2 ** 10 + 1;
attempt(readsLimit);
function readsLimit() {
  return LIMIT * 2;
}

attempt(() => {
  for (let turn = 0; ; turn++) {
    if (turn === 1) return late;
    const late = turn;
  }
});
attempt(() => {
  switch (1) {
    case 0:
      let skipped = 1;
    case 1:
      skipped = 2;
  }
});
attempt(() => {
  const fixed = 1;
  fixed++;
});
attempt(() => ((a = b, b = 1) => a)());
attempt(() => {
  for (const x of [x]);
});

const copies = [];
for (let i = 0; i < 3; i++) copies.push(() => i);
for (let i = 0; i < 6; i++) copies.push(() => i), i++;
for (let i = 0, first = () => i; i < 2; i++) copies.push(first);
for (var shared = 0; shared < 2; shared++) copies.push(() => shared);
for (const key in { a: 1, b: 2 }) copies.push(() => key);
console.log(copies.map((copy) => copy()).join());

function counter(step) {
  let total = 0;
  return (times) => {
    let calls = 0;
    return () => () => [(total += step * times), ++calls];
  };
}
const tick = counter(2)(5)();
console.log(tick(), tick());

console.log(typeof inBlock, early);
{
  function inBlock() {}
}
var early = 1;
console.log(typeof inBlock, early);

console.log(
  (function own() {
    own = 1;
    return typeof own;
  })(),
  ((a, read = () => a) => {
    var a = 2;
    return [a, read()];
  })(1),
);

function aliases(a, b) {
  arguments[0] = "set";
  b = "changed";
  return [a, arguments[1], arguments.length];
}
function reads() {
  return [arguments.length, arguments[1], arguments[5], typeof arguments["cal" + arguments[0]]];
}
console.log(aliases(1, 2, 3), aliases(1), reads("lee", 7));
