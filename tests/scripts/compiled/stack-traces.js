// tier: compiled
// An error's stack lists inlined frames and native ones, each with its line, as the interpreter's does.
const places = (stack) => stack.split("\n").slice(1, 6).map((line) => line.replace(/^\s*at |\(?[^ (]*\.js|:\d+\)?$/g, ""));
function innermost(i, object) {
  if (i === 150) throw new Error("thrown");
  if (i % 100 === 99) return new Error("made");
  return object.field;
}
class Holder {
  constructor(i, object) {
    this.result = innermost(i, object);
  }
}
function middle(i, object) {
  return new Holder(i, object).result;
}
function recursive(depth, i, object) {
  if (depth === 0) return middle(i, object);
  return recursive(depth - 1, i, object);
}
function always() {
  const holder = {};
  Error.captureStackTrace(holder);
  return holder.stack;
}
const wrapper = () => always();
function main() {
  const seen = new Set();
  for (let i = 0; i < 300; i++) { // hot
    try {
      const result = recursive(1, i, i === 250 ? null : { field: i });
      if (result instanceof Error) throw result;
    } catch (error) {
      console.log(i, error.message, places(error.stack));
    }
    seen.add(places(wrapper()).slice(0, 3).join());
  }
  console.log(seen);
}
main();
