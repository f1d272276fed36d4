// What a stack calls each frame.
const frames = require("./frames.cjs");
const here = () => console.log(frames(new Error("here").stack));

class Shape {
  constructor(isLoud) {
    if (isLoud) here();
  }
  static of() {
    here();
  }
  get size() {
    return here();
  }
  set size(value) {
    here();
  }
  #hidden() {
    here();
  }
  area() {
    this.#hidden();
  }
}
class Square extends Shape {
  area() {
    super.area();
  }
}
function Old() {}
Old.prototype.run = function () {
  here();
};
const tools = {
  plain() {
    here();
  },
  alias: function original() {
    here();
  },
  ["com" + "puted"]: () => here(),
};

new Square(true).area();
Square.of();
new Shape().size += 1;
new Old().run();
tools.plain();
tools.alias();
tools.computed();
tools.plain.call(5);
tools.plain.call(new Map());
tools.plain.call(undefined);
new Proxy({}, { get: tools.plain }).anything;
[1].forEach(function visit() {
  here();
});

const original = Error.prepareStackTrace;
Error.prepareStackTrace = (_, [site]) => [
  site.getTypeName(),
  site.getFunctionName(),
  site.getMethodName(),
  site.isToplevel(),
  site.isConstructor(),
  site.isEval(),
  site.isNative(),
  site.isAsync(),
  site.getFileName() === __filename,
];
const sited = { key: function inner() { return new Error().stack; } };
console.log(sited.key().join(), sited.key.call(null).join());
Error.prepareStackTrace = original;

const service = {
  async load() {
    await null;
    here();
  },
  async start() {
    await this.load().then(() => 1);
  },
};
async function main() {
  await service.start();
}
main();
