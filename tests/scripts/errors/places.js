// The column that a stack gives for each kind of failure.
const frames = require("./frames.cjs");
const box = { inner: {}, count: 1 };
const same = (value) => value;
let nothing;
function* failing() {
  yield 1;
  throw new RangeError("second");
}

for (const fail of [
  () => box.inner.a.b,
  () => box["a"]["b"],
  () => box?.a.b,
  () => box?.a[0],
  () => box.missing(),
  () => box.delete(),
  () => box["missing"](),
  () => box?.missing(),
  () => box.count?.(),
  () => same(1)(),
  () => box.missing`text`,
  () => new box.missing(),
  () => (box.a.b = 1),
  () => (box.inner.a.b += 1),
  () => box.inner.a[0]++,
  () => 1 + 2 * box.count + same(1n) + 3,
  () => box.count < Symbol(),
  () => "key" in box.count,
  () => box instanceof box.count,
  () =>
    [1, 2]
      .map(same)
      .missing(),
  () => {
    const { key } = nothing;
    return key;
  },
  () => {
    const [first] = nothing;
    return first;
  },
  () => {
    for (const value of failing()) same(value);
  },
  () => {
    "use strict";
    Object.freeze(box).count++;
  },
]) {
  try {
    fail();
  } catch (error) {
    console.log(error.name, frames(error.stack).match(/places.js:\d+:\d+/g).join());
  }
}
