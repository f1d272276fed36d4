// `DisposableStack`, `AsyncDisposableStack`, `SuppressedError` and `Error.isError`.
const resource = (name) => ({ [Symbol.dispose]: () => console.log("disposed of", name) });
const thrower = (value) => () => {
  throw value;
};
const describe = (error) =>
  error instanceof SuppressedError ? [error.error, describe(error.suppressed)] : String(error);
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    console.log(describe(error));
  }
}

async function main() {
  const stack = new DisposableStack();
  stack.use(resource("the first"));
  stack.use(null);
  console.log(stack.adopt(7, (value) => console.log("adopted", value)));
  stack.defer(() => console.log("deferred"));
  const moved = stack.move();
  stack.dispose();
  console.log(stack.disposed, moved.disposed, moved);
  moved[Symbol.dispose]();
  moved.dispose();
  await attempt(() => moved.defer(String));
  await attempt(() => new DisposableStack().use(1));
  await attempt(() => new DisposableStack().use({}));

  for (const Stack of [DisposableStack, AsyncDisposableStack]) {
    const failing = new Stack();
    for (const value of [undefined, "second", "third"]) failing.defer(thrower(value));
    await attempt(() => (failing.dispose ?? failing.disposeAsync).call(failing));
  }

  const later = new AsyncDisposableStack();
  later.use(resource("a plain one"));
  later.use({ [Symbol.asyncDispose]: async () => console.log(await "awaited before the next") });
  const numbers = later.use(
    (async function* () {
      try {
        yield 1;
      } finally {
        console.log("async closed");
      }
    })(),
  );
  const letters = later.use(
    (function* () {
      try {
        yield "a";
      } finally {
        console.log("closed");
      }
    })(),
  );
  console.log(await numbers.next(), letters.next());
  console.log(await later.disposeAsync(), later.disposed);

  const errors = [new SuppressedError(), new (class extends TypeError {})()];
  const others = [Object.create(Error.prototype), new Proxy(new Error(), {}), "Error"];
  console.log(errors.map(Error.isError), others.map(Error.isError));
}
main();
