// Shapes, dictionaries, key order, attributes and accessors.
const wide = {};
for (let i = 0; i < 300; i++) wide["key" + i] = i;
delete wide.key7;
console.log(Object.keys(wide).length, wide.key299, wide.key7, "key8" in wide);

const mixed = { b: 1, 2: 1, [Symbol("s")]: 1, a: 1, 4294967294: 1, 4294967295: 1, 1: 1, "-1": 1 };
console.log(Reflect.ownKeys(mixed), mixed["2"], mixed[2.0], mixed[-1]);

const stack = { a: 1, b: 2 };
delete stack.b;
stack.c = 3;
stack.b = 4;
console.log(stack);

const log = [];
const parent = {
  set later(value) {
    log.push(value);
  },
};
const child = Object.create(parent);
({}).later = 0;
child.later = 1;
console.log(log, Object.keys(child));

const changing = { x: 1, y: 2 };
Object.defineProperty(changing, "x", { get: () => 5 });
console.log(changing.x, Object.getOwnPropertyDescriptor(changing, "x"));
Object.defineProperty(changing, "x", { value: 6, enumerable: false });
console.log(changing, Object.getOwnPropertyDescriptors(changing));

class Counter {
  #count = 0;
  next() {
    return ++this.#count;
  }
}
const frozen = Object.freeze(new Counter());
console.log(frozen.next(), Object.isFrozen(frozen), Object.isSealed(Object.seal({ a: 1 })));

function Plain() {}
console.log(Object.getOwnPropertyNames(Plain.prototype), new Plain() instanceof Plain.bind(null));
const add = function (a, b, c) {
  return this.base + a + b + c;
}.bind({ base: 1 }, 2);
console.log(add(3, 4), add.length, add.name, Math.max.apply(null, { length: 2, 0: 1, 1: 9 }));
console.log(Object.entries(Object.assign({}, "ab", null, { z: 1 })), Object.fromEntries([[1, 2]]));
console.log([[], null, 1, "", Plain, new Error()].map((v) => Object.prototype.toString.call(v)));
console.log(Symbol.keyFor(Symbol.for("k")), Symbol.keyFor(Symbol("k")), Symbol().description);
