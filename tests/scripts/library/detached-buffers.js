function attempt(label, action) {
  try {
    console.log(label, action());
  } catch (error) {
    console.log(label, `${error.name}: ${error.message}`);
  }
}

const source = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8).buffer;
const views = [Uint8Array, Float32Array, Float16Array, BigInt64Array].map((Kind) => new Kind(source));
const [part, data] = [new Uint8Array(source, 2, 3), new DataView(source, 1)];
const moved = source.transfer();
console.log(source.detached, source.byteLength, moved.detached, new Uint8Array(moved));
for (const view of [...views, part]) {
  view[0] = view instanceof BigInt64Array ? 9n : 9;
  console.log(view, view[0], 0 in view, view.byteLength, view.byteOffset, Object.keys(view));
}
const longer = moved.transfer(10);
console.log(new Uint8Array(longer), new Uint8Array(longer.transferToFixedLength(3)), longer.detached);
console.log(new ArrayBuffer(0).transfer().detached, JSON.stringify(part), new TextDecoder().decode(part));

const methods = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(Uint8Array.prototype));
for (const name of Object.keys(methods).sort()) {
  // node's message misspells `findLastIndex`.
  if (name !== "constructor" && name !== "findLastIndex" && methods[name].value) attempt(name, () => part[name](() => 0));
}
attempt("again", () => source.transfer());
attempt("slice", () => source.slice());
attempt("negative", () => new ArrayBuffer(1).transfer(-1));
attempt("view", () => new Uint8Array(source));
attempt("copy", () => new Uint8Array(part));
attempt("data view", () => new DataView(source));
attempt("spread", () => [...part]);
attempt("from", () => Array.from(part));
attempt("source", () => new Uint8Array(4).set(part));
attempt("get", () => data.getInt8(0));
attempt("length", () => data.byteLength);

// Each gets an array, and a value whose conversion detaches it.
const interrupted = {
  fill: (array, late) => array.fill(late),
  copyWithin: (array, late) => array.copyWithin(1, late),
  slice: (array, late) => array.slice(late),
  indexOf: (array, late) => array.indexOf(undefined, late),
  includes: (array, late) => array.includes(undefined, late),
  join: (array, late) => array.subarray(0, 3).join({ toString: () => `${+late}` }),
  store: (array, late) => (array[0] = late) && array[0],
  map: (array, late) => array.subarray(0, 3).map((x, k) => (k === 1 ? +late : x)),
  sort: (array, late) => array.sort(() => (array.length ? +late : 0)),
  from: (array, late) => Array.from(array, () => +late),
  groupBy: (array, late) => Object.groupBy(array, () => +late),
  setInt32: (array, late) => new DataView(array.buffer).setInt32(0, late),
  bufferSlice: (array, late) => array.buffer.slice(late),
  loop(array, late) {
    for (const _ of array) +late;
  },
  pattern(array, late) {
    const holder = { set first(_) { +late; } };
    [holder.first, holder.second] = array;
  },
  endedPattern(array, late) {
    const [a, b = +late, c] = array.subarray(0, 1);
    return [a, b, c];
  },
};
for (const [name, action] of Object.entries(interrupted)) {
  const array = new Int32Array(64).fill(7);
  attempt(name, () => action(array, { valueOf: () => (array.buffer.transfer(), 0) }));
}

const sent = Uint16Array.of(1, 2, 3);
const clone = structuredClone({ sent, tail: sent.subarray(1) }, { transfer: [sent.buffer] });
console.log(clone, clone.sent.buffer === clone.tail.buffer, sent, sent.buffer.detached);
const kept = new ArrayBuffer(2);
attempt("clone", () => structuredClone(sent));
attempt("twice", () => structuredClone(0, { transfer: [kept, kept] }));
attempt("no buffer", () => structuredClone(0, { transfer: [{}] }));
attempt("failed", () => structuredClone(Symbol("s"), { transfer: [kept] }));
console.log(kept.detached);
