// Every way of storing a new value in an old cell, with a collection before it is read again.
let sink;
function churn() {
  for (let i = 0; i < 48; i++) sink = new Array(8000);
}
function* remember() {
  for (;;) {
    const held = yield;
    yield;
    yield held;
  }
}
function makeCell() {
  let value;
  return [(next) => (value = next), () => value];
}

const old = {
  object: { field: null },
  dictionary: Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`k${i}`, i])),
  small: [0, 0, 0],
  pushed: [],
  large: new Array(20000).fill(0),
  map: new Map([["key", 0]]),
  cell: makeCell(),
  generator: remember(),
  // These words look like pointers to every page.
  raw: new Int32Array(20000),
};
old.generator.next();
for (let round = 0; round < 3; round++) {
  churn();
  const fresh = (name) => ({ text: name + round });
  old.object.field = fresh("field");
  old.object[`added${round}`] = fresh("added");
  Object.setPrototypeOf(old.object, fresh("prototype"));
  old.dictionary.k7 = fresh("dictionary");
  old.small.fill(fresh("filled"), 1);
  old.small[0] = fresh("element");
  old.pushed.push(fresh("pushed"));
  old.large[19999] = fresh("large");
  old.large.copyWithin(5000, 19999);
  old.map.set("key", fresh("map"));
  old.cell[0](fresh("captured"));
  old.generator.next(fresh("suspended"));
  const raw = Int32Array.from({ length: 20000 }, (_, i) => (i % 2 ? -8 : i * 64));
  old.raw.set(raw);
  churn();
  const { object, dictionary, small, pushed, large, map, cell } = old;
  const found = [object.field, object[`added${round}`], object, dictionary.k7, ...small, ...pushed];
  found.push(large[5000], large[19999], map.get("key"), cell[1]());
  console.log(found.map(({ text }) => text).join(), old.generator.next().value);
  old.generator.next();
  console.log(old.raw.every((word, i) => word === (i % 2 ? -8 : i * 64)));
}
