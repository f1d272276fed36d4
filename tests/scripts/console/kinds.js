// How each kind of object is shown.
class Shape {}
class Circle extends Shape {
  static unit = 1;
}
class List extends Array {}
console.log(Shape, Circle, function named() {}, () => {}, function* steps() {}, async function wait() {});
console.log(Object.assign(() => {}, { a: 1 }), Math.max, List.of(1, 2), Object.create(Circle.prototype));
console.log(Object(1), Object("ab"), Object(Symbol("s")), Object(2n), /a/g, new Date(0), new Date(NaN));
console.log(Object.create(null), { __proto__: null, a: 1 }, { [Symbol.toStringTag]: "Tag" }, Math, JSON);
console.log({ get a() { return 1; }, set b(_) {}, get c() { return 1; }, set c(_) {}, "d-e": 1, [Symbol("f")]: 2 });
console.log(new Map([[1, 2]]).entries(), new Map([[1, 2]]).keys(), new Set("ab").values(), [].values());
console.log(new WeakMap(), new WeakSet(), new ArrayBuffer(3), new DataView(new ArrayBuffer(2), 1));
console.log(Promise.resolve({ a: 1 }), new Promise(() => {}), new Proxy({ a: 1 }, {}), (function* () {})());
console.log((function () { return arguments; })(1, "a"), Object.assign([1, , 3], { key: true }));
console.log([[[[1]]], { a: { b: new Circle(), c: new Map([[1, 2]]), d: [] } }]);
console.log({ [Symbol.for("nodejs.util.inspect.custom")]: (depth) => `custom at ${depth}` });

const withStack = (error) => Object.assign(error, { stack: `${error}\n    at here` });
class ParseError extends Error {}
console.log(withStack(new ParseError("bad", { cause: 1 })), [Object.assign(withStack(new RangeError("far")), { code: 7 })]);
