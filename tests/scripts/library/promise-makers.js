// `Promise.withResolvers`, `Promise.try` and `Array.fromAsync`.
const show = (promise) =>
  promise.then(console.log, (error) => console.log(error.name, error.message));
async function* slowly(...values) {
  try {
    for (const value of values) yield await value;
  } finally {
    console.log("closed");
  }
}
const fail = () => {
  throw new RangeError("from the callback");
};

async function main() {
  const { promise, resolve } = Promise.withResolvers();
  resolve("resolved outside");
  await show(promise);
  await show(Promise.try((a, b) => (console.log("at once"), a + b), 1, 2));
  await show(Promise.try(fail));
  class Later extends Promise {}
  console.log(Later.withResolvers().promise instanceof Later, Later.try(() => 1) instanceof Later);

  await show(Array.fromAsync(slowly(1, 2, 3), async (n, i) => n * 10 + i));
  await show(Array.fromAsync([Promise.resolve("a"), "b"]));
  await show(Array.fromAsync({ length: 2, 0: Promise.resolve(1) }));
  await show(
    Array.fromAsync(
      "ab",
      function (letter) {
        return letter + this.end;
      },
      { end: "!" },
    ),
  );
  class List extends Array {}
  await show(List.fromAsync(new Set([1])));
  await show(Array.fromAsync(slowly(1, 2), fail));
  await show(Array.fromAsync([], 1));
  await show(Array.fromAsync(null));

  const order = [];
  let ticks = Promise.resolve();
  for (let tick = 0; tick < 9; tick++) ticks = ticks.then(() => order.push(tick));
  await Promise.all([ticks, Array.fromAsync([1, 2], (n) => order.push(`value ${n}`))]);
  console.log(order.join());
}
main();
