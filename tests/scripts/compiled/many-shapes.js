// tier: compiled
// Each site meets one shape, then a few, then dozens, among them accessors, dictionaries, frozen
// objects, proxies and primitives.
let sets = 0;
class Accessors {
  #x = 1;
  get x() {
    return this.#x;
  }
  set x(value) {
    sets++;
    this.#x = value / 2;
  }
}
class Overriding extends Accessors {
  get x() {
    return super.x + 1;
  }
}
const dictionary = { gone: 1, x: 2 };
for (let k = 0; k < 200; k++) dictionary[`key${k}`] = k;
delete dictionary.gone;
const receivers = Array.from({ length: 30 }, (_, n) => {
  const object = {};
  for (let k = 0; k < n; k++) object[`pad${k}`] = k;
  object.x = n;
  return object;
});
receivers.push(
  new Accessors(),
  new Overriding(),
  Object.create(new Proxy({}, { get: () => 9, set: () => ++sets })),
  Object.create(Object.create({ x: 4 })),
  Object.create(Object.freeze({ x: 5 })),
  Object.create(null),
  Object.freeze({ x: 6 }),
  Object.preventExtensions({}),
  { set x(value) { sets += 100; } },
  dictionary,
  Object.assign([1, 2], { x: 7 }),
  Object.assign(() => {}, { x: 8 }),
  "text",
  12,
  Symbol.iterator,
);
const read = (object) => object.x ?? -1;
const readKeyed = (object, key) => object[key] ?? -1;
const write = (object, value) => void (object.x = value);
function writeStrictly(object, value) {
  "use strict";
  object.x = value;
}
let [sum, refusals] = [0, 0];
for (let i = 0; i < 700; i++) { // hot
  const object = receivers[i % (i < 100 ? 1 : i < 200 ? 4 : receivers.length)];
  sum += read(object) + readKeyed(object, i < 300 ? "x" : ["x", "pad3", "length", 1][i & 3]).toString().length;
  write(object, i);
  try {
    writeStrictly(object, read(object) + 1);
  } catch {
    refusals++;
  }
}
console.log(sum, sets, refusals, receivers.map(read).join());

// An accessor changes the object that it is read from, between two reads of a field.
const changing = {
  field: 1,
  get trigger() {
    if (this.field === 60) Object.defineProperty(this, "field", { get: () => 0.5, set() {} });
    else this.field++;
    return 0;
  },
};
let total = 0;
for (let i = 0; i < 100; i++) total += changing.field + changing.trigger + changing.field;
console.log(total);
