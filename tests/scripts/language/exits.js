// What happens on the way out of loops and try blocks.
function counted(label, failsToClose) {
  let n = 0;
  return {
    [Symbol.iterator]() {
      return this;
    },
    next: () => ({ value: n, done: n++ > 2 }),
    return() {
      console.log("closing", label);
      if (failsToClose) throw new Error("from " + label);
      return {};
    },
  };
}

outer: for (const a of counted("outer")) {
  for (const b of counted("inner")) {
    try {
      if (a === 0) continue outer;
      if (b === 1) break outer;
    } finally {
      console.log("finally", a, b);
    }
  }
}

try {
  for (const x of counted("stubborn", true)) {
    try {
      if (x === 0) break;
    } catch {
      console.log("the wrong handler");
    }
  }
} catch (error) {
  console.log(error.message);
}

try {
  const [first = null.x, second = first.y.z] = counted("pattern", true);
  console.log(first, second);
  for (const x of counted("thrown", true)) throw x;
} catch (error) {
  console.log(error.message);
}

function overridden() {
  let value = "early";
  for (;;) {
    try {
      try {
        return value;
      } finally {
        if (value === "early") {
          value = "late";
          continue;
        }
      }
    } finally {
      value += "!";
    }
  }
}
console.log(overridden());

const seen = [];
const shrinking = Object.assign(Object.create({ inherited: 1, b: 1 }), { a: 1, b: 2, c: 3 });
for (const key in shrinking) seen.push(key), delete shrinking.c;
for (let i = 0; i < 9 && seen.length < 6; i++) seen.push(i);
block: {
  switch (seen.length) {
    default:
      seen.push("default");
    case 6:
      seen.push("six");
    case 7:
      break block;
  }
  seen.push("after");
}
console.log(seen);

const kinds = [-1, 0, -0, 2, 2.5, 7, 9, 40, NaN, "3", 3n, undefined].map((value) => {
  switch (value) {
    case 9: case 8: case 7: return "high";
    default: return "other";
    case 0: case 1: case 2: case 3: return "low";
    case -1: return "negative";
    case 2: return "repeated";
  }
});
console.log(kinds.join());

const turns = [];
for (let n = 3; n--; ) turns.push(n);
for (let n = -1; n-- && n > -4; ) turns.push(n);
for (let n = 2n; n--; ) turns.push(n);
for (let i = -1; ++i < 2; ) turns.push(i);
for (let i = "1"; i + 1 < 20; i = 30) turns.push(i);
console.log(turns.join());
