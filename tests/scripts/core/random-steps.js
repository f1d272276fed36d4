// Random steps on every kind of object. Each line is a hash of all that the steps could observe.
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const pick = (list) => list[random(list.length)];
const symbol = Symbol("s");
const keys = [0, 1, 2, 5, "1", -1, 1.5, "a", "b", "c", "d", "e", "f", "x".repeat(300), symbol];
const freshKey = () => (random(3) ? pick(keys) : "k" + random(30));

let hash = 0;
function note(value) {
  const text = String(value);
  if (process.argv[2] === "--trace") console.log(text);
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
}
const show = (object) => Object.entries(object).join(";");

const makers = {
  empty: () => ({}),
  literal: () => ({ a: 1, b: 2 }),
  bare: () => Object.create(null),
  array: () => [1, , 3],
  string: () => new String("ab"),
  error: () => new Error("m"),
  method: () => () => 0,
  proxy: () => new Proxy({ a: 1 }, {}),
  arguments: () =>
    (function (a, b) {
      "use strict";
      return arguments;
    })(1, 2, 3),
};
const flag = (name) => (random(3) ? { [name]: random(4) > 0 } : {});
const descriptor = (value) => ({
  ...flag("enumerable"),
  ...flag("configurable"),
  ...(random(4) ? { value, ...flag("writable") } : { get: () => value, set: note }),
});
const steps = [
  (object, key, value) => (object[key] = value),
  (object, key, value) => (object[key] = value),
  (object, key, value) => (object.c = object.d = object.e = value),
  (object, key, value) => Reflect.set(object, key, value),
  (object, key) => object[key],
  (object, key) => [key in object, Object.hasOwn(object, key)],
  (object, key) => delete object[key],
  (object, key, value) => Reflect.defineProperty(object, key, descriptor(value)),
  (object, key) => show(Object.getOwnPropertyDescriptor(object, key) ?? {}),
  (object) => Reflect.ownKeys(object).map(String),
  (object) => [show(object), show({ ...object }), show(Object.assign({ z: 0 }, object))],
  (object) => Array.isArray(object) && Reflect.set(object, "length", random(7)),
  (object, key, value, kind) => {
    // Behind a proxy, node visits keys that the specification says are shadowed.
    if (kind !== "proxy") for (const name in object) note(name);
  },
  (object) => random(20) || void pick([Object.freeze, Object.preventExtensions])(object),
];

for (const [kind, make] of Object.entries(makers)) {
  for (let round = 0; round < 40; round++) {
    const object = make();
    const family = [object, object, object, Object.create(object)];
    for (let turn = 0; turn < 60; turn++) note(pick(steps)(pick(family), freshKey(), turn, kind));
  }
  console.log(kind, hash);
}
