// Operators on values that are not both numbers.
const values = [undefined, null, true, 0, 1, "", "1", "a", 1n, [], [1], {}];
for (const a of values) {
  console.log(values.map((b) => (a == b ? "=" : a < b ? "<" : a > b ? ">" : ".")).join(""));
}
console.log(1 + "2", [] + {}, null + 1, "3" * "4", "7" % 4, -"0", ~"5", "2" ** 3, true << 4);
console.log(2 ** 53 | 0, -(2 ** 31) - 1 + "" >> 0, "4294967297.5" >>> 0, -5n, ~5n, 7n % 4n);

const order = [];
const noisy = (name) => ({ [Symbol.toPrimitive]: (hint) => order.push(name + " " + hint) });
noisy("a") > noisy("b");
noisy("c") + noisy("d");
`${noisy("e")}`;
console.log(order);

const closed = [];
const counting = {
  [Symbol.iterator]: () => ({ next: () => ({ value: 1 }), return: () => (closed.push(1), {}) }),
};
const [first, second] = counting;
for (const each of counting) if (each) break;
console.log(first, second, closed, 1 instanceof { [Symbol.hasInstance]: () => "yes" });
