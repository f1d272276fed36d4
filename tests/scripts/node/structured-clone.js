const attempt = require("./attempt.cjs");

const memory = new ArrayBuffer(8);
const original = {
  list: Object.assign([1, , -0], { extra: 2n }),
  instance: new (class Point { x = 1; get y() { return 2; } })(),
  get computed() { return "now data"; },
  map: new Map([[{ key: 1 }, new Set([NaN])]]),
  views: [new Uint16Array(memory, 2, 2), new DataView(memory, 2)],
  others: [new Date(5), /a/gi, new String("boxed"), null],
  ["__proto__"]: { isOwn: true },
  [Symbol("skipped")]: 1,
};
original.self = original;
const copy = structuredClone(original);
copy.views[0][0] = 7;
console.dir(copy, { depth: 4 });
console.log(copy.self === copy, copy.list === original.list, copy.views[1].getUint8(0), original.views[0][0]);

const error = structuredClone(Object.assign(new RangeError("far", { cause: [1] }), { dropped: 1 }));
console.log(error instanceof RangeError, error.message, error.cause, error.dropped);
attempt(
  () => structuredClone({ method() {} }),
  () => structuredClone(Symbol("s")),
  () => structuredClone([new WeakMap()]),
  () => structuredClone(undefined),
);
