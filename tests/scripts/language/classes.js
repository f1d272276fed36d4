// Fields, private names, `super` and the errors of constructors.
function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}

class Shape {
  static count = 0;
  static #registry = [];
  static {
    var note = "ready";
    this.#registry.push(note);
  }
  #id = ++Shape.count;
  ["side" + "s"] = 0;
  constructor(label = `shape ${this.#id}`) {
    this.label = label;
  }
  get #twice() {
    return this.#id * 2;
  }
  set #twice(value) {
    this.#id = value / 2;
  }
  #bump() {
    return (this.#twice += 2);
  }
  describe() {
    return `${this.label} ${this.#bump()}`;
  }
  static has = (value) => #id in value && Shape.#registry[0];
}

class Square extends Shape {
  sides = 4;
  made = new.target;
  constructor() {
    const finish = () => super("square");
    finish();
  }
  describe() {
    return super.describe() + "!";
  }
}
class Tile extends Square {}

console.log(new Shape(), new Tile(), new Tile().describe(), Shape.has(new Tile()), Shape.has({}));
console.log(Object.getOwnPropertyNames(Shape), Shape.has.name, String(Tile));

attempt(() => Shape());
attempt(() => new (class extends Shape { constructor() { this.x = 1; } })());
attempt(() => new (class extends Shape { constructor() { super(); super(); } })());
attempt(() => new (class extends Shape { constructor() { return 1; } })());
attempt(() => new (class extends Shape { constructor() { return { other: true }; } })());
attempt(() => class extends 3 {});
attempt(() => class Own extends Own {});

const key = Symbol("key");
const literal = {
  __proto__: { greet: () => "hello" },
  greet() {
    return super.greet() + " again";
  },
  [key]: () => {},
  get [1 + 1]() {
    return 2;
  },
  ...{ copied: class {} },
};
console.log(literal.greet(), literal, Object.getOwnPropertyDescriptor(literal, 2).get.name);
attempt(() => {
  const { size } = literal.missing;
  return size;
});
attempt(() => literal.greet().missing());
attempt(() => [...literal]);
