// parallel: must
// An error that is made in a split loop has the whole stack, whether it is kept or thrown.
const frames = require("./frames.cjs");

class Checker {
  check(value) {
    if (value % 100 === 99) throw new RangeError("bad " + value);
    return value;
  }
  collect(count) {
    const outcomes = new Array(count).fill(0);
    for (let i = 0; i < count; i++) { // hot
      try {
        outcomes[i] = this.check(i);
      } catch (error) {
        outcomes[i] = error;
      }
    }
    return outcomes.filter((outcome) => outcome instanceof Error);
  }
}

function descend(depth, task) {
  return depth === 0 ? task() : descend(depth - 1, task);
}

function summarise(stacks) {
  const distinct = new Set(stacks.map((stack) => frames(stack).replace(/bad \d+/, "bad")));
  console.log(stacks.length, ...distinct);
}

const rows = Array.from({ length: 2000 }, (_, i) => (i === 1500 ? null : { value: i }));
summarise(descend(2, () => new Checker().collect(2000)).map((error) => error.stack));
summarise(rows.slice(0, 300).map(() => new Error("read at once").stack));
try {
  descend(1, () => rows.map((row) => row.value * 2));
} catch (error) {
  summarise([error.stack]);
}

Error.stackTraceLimit = Infinity;
const deep = descend(100, () => rows.slice(0, 100).map(() => new Error()));
console.log(new Set(deep.map((error) => frames(error.stack).split(" | ").length)));
