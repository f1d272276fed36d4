const log = [];
const flush = (label) => console.log(label, log.splice(0).join(" "));
const resource = (name, failure) => ({
  [Symbol.dispose]() {
    log.push(name);
    if (failure) throw failure;
  },
});
const slow = (name, failure) => ({
  async [Symbol.asyncDispose]() {
    await null;
    log.push(name);
    if (failure) throw failure;
  },
});
const describe = (error) =>
  error instanceof SuppressedError ? `(${error.error} over ${describe(error.suppressed)})` : `${error}`;

new Function("resource", "using whole = resource('function')")(resource);
{
  using a = resource("a"), nothing = null, of = resource("b");
  using c = resource("c");
  log.push("body");
}
flush("block");

function early() {
  using a = resource("a");
  return log.push("returned");
}
early();
outer: for (using item of [resource("x"), resource("y"), resource("z")]) {
  for (using whole = resource("inner"); ; ) {
    if (log.includes("x")) break outer;
    continue outer;
  }
}
;for (using item of [resource("after a leading semicolon")]);
flush("jumps");

function* steps() {
  using a = resource("closed");
  yield 1;
}
for (const _ of steps()) break;
flush("generator");

for (const failure of [undefined, "body"]) {
  try {
    using a = resource("a", "first"), b = resource("b"), c = resource("c", "second");
    if (failure) throw failure;
  } catch (error) {
    flush(describe(error));
  }
}
for (const bad of [1, {}]) {
  try {
    using a = resource("a"), b = bad;
  } catch (error) {
    flush(describe(error));
  }
}

// A variable may have the name too.
let using = [1], x;
using
x = 2;
for (using of [[3]]) log.push(using, x);
flush("variable");
console.log(eval("1; { using a = null; }"), eval("{ let using, y; using\ny = 4; y }"));
for (const text of [
  "using a = null",
  "switch (0) { case 0: using a = null }",
  "for (using a in {});",
  "for (using a;;);",
  "for (using a = null, [b] = [];;) break;",
  "() => { for (await using a of []); }",
]) {
  try {
    eval(text);
  } catch (error) {
    console.log(error.name, text);
  }
}

const squares = Array.from({ length: 2000 }, (_, i) => {
  const box = { value: i, [Symbol.dispose]() { this.value *= this.value; } };
  {
    using held = box;
    held.value++;
  }
  return box.value;
});
console.log(squares.reduce((sum, square) => sum + square));

async function main() {
  let tick = Promise.resolve();
  for (let k = 0; k < 9; k++) tick = tick.then(() => log.push(k));
  {
    using a = resource("a");
    await using b = null, c = undefined;
  }
  {
    await using a = slow("a"), b = resource("b"), c = null;
    using d = resource("d");
  }
  log.push("end");
  await tick;
  flush("ticks");
  try {
    await using a = slow("a", "first"), b = resource("b", "second");
    throw "body";
  } catch (error) {
    flush(describe(error));
  }
  for (await using item of [slow("x"), slow("y")]) log.push("turn");
  for await (await using item of [slow("z")]) log.push("turn");
  flush("loops");
}
main();
