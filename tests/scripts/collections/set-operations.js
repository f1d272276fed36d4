// The methods that relate one set to another, or to anything that is like a set.
const METHODS =
  "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom";
const methods = METHODS.split(" ");
const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};

// The smaller side decides the order of an intersection.
const small = new Set([3, -0, NaN]);
const large = new Set([NaN, 0, 1, 2, 3, "3"]);
for (const name of methods) console.log(name, small[name](large), large[name](small));
console.log(small.union(new Map([["key", "value"]])), small.difference(small));

// Each method asks only what it needs, and closes the keys if it stops early.
for (const size of [1, 9]) {
  for (const name of methods) {
    const calls = [];
    const setLike = {
      size,
      has: (key) => calls.push(`has ${key}`) % 2,
      *keys() {
        try {
          for (const key of [2, -0, 7]) yield (calls.push(`key ${key}`), key);
        } finally {
          calls.push("end");
        }
      },
    };
    console.log(name, new Set([1, 2, 3])[name](setLike), calls.join());
  }
}

const changing = new Set([1, 2, 3]);
const has = (key) => (changing.delete(2), key < 5 && changing.add(key + 3), true);
console.log(changing.intersection({ size: Infinity, has, keys() {} }));

class Bag extends Set {}
console.log(new Bag([1]).union(new Bag([2])));

const wrong = [1, [], { size: -1 }, { size: 1 }, { size: 1, has }, { size: 1, has, keys() {} }];
for (const other of wrong) console.log(attempt(() => small.union(other)));
console.log(attempt(() => small.union.call({}, small)));
