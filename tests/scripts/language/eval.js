// `eval`, `Function` and `with`.
function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name);
  }
}

const outside = "outside";
function direct(parameter) {
  let local = 1;
  eval("local += parameter; var added = arguments.length; function made() { return outside; }");
  return [local, added, made(), delete added, typeof added];
}
attempt(() => direct(2, 3));
attempt(() => (0, eval)("typeof outside"));
attempt(() => eval("'use strict'; var own = 1;") + typeof own);
attempt(() => {
  let taken;
  eval("var taken");
});
attempt(() => eval("1 +"));
console.log(["1; if (false) 2;", "3; var x;", "try { 4 } finally { 5 }", 6].map((code) => eval(code)));

class Base {
  name() {
    return "base";
  }
}
class Derived extends Base {
  #secret = 7;
  constructor() {
    eval("super()");
    console.log(eval("[super.name(), this.#secret, new.target.name]"));
  }
}
new Derived();

const add = new Function("a", "b = 2", "return a + b");
console.log(add(1), add.name, String(add), Function("return this")() === globalThis);
attempt(() => Function("}), (function () {"));
attempt(() => Function("/*", "*/) {"));
const Generator = Object.getPrototypeOf(function* () {}).constructor;
console.log([...Generator("n", "yield n; yield n + 1")(1)]);

const scope = { x: 1, hidden: 1, [Symbol.unscopables]: { hidden: true }, who() { return this === scope; } };
let x = "variable";
let hidden = "variable";
let later;
with (scope) {
  x += 1;
  later = () => x;
  console.log(x, hidden, who(), typeof nowhere);
}
delete scope.x;
console.log(later());
