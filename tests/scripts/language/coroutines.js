// Generators, async functions and async generators, and the order of their steps.
function* inner() {
  try {
    return (yield 1) + (yield 2);
  } catch (error) {
    yield "caught " + error;
  } finally {
    console.log("inner ends");
  }
}
function* outer() {
  try {
    yield [yield* inner(), yield* [7]];
  } finally {
    yield "cleanup";
  }
}
let generator = outer();
console.log([0, 10, 20, 0, 0, 0].map((sent) => generator.next(sent).value));
generator = outer();
console.log(generator.next(), generator.throw("up"), generator.return(5), generator.next());
console.log(outer().return(1), String(generator), Object.getPrototypeOf(outer).constructor.name);

const order = [];
async function worker(name, fails = name.missing.property) {
  order.push(name + " starts");
  await null;
  order.push(name + " goes on");
  if (fails) throw new Error(name + " fails");
  return Promise.resolve(name);
}
worker("a", false).then((value) => order.push(value + " is done"));
worker("b", true).catch((error) => order.push(error.message));
worker("c").catch((error) => order.push(error.name));

async function* numbers() {
  try {
    yield* [Promise.resolve(1), 2];
    yield await Promise.reject(3).catch((reason) => reason);
    yield 4;
  } finally {
    await null;
    order.push("numbers end");
  }
}

async function main() {
  for await (const number of numbers()) {
    order.push(number);
    if (number === 3) break;
  }
  const queued = numbers();
  const requests = [queued.next(), queued.return("early"), queued.next(), queued.throw("late")];
  console.log(await Promise.allSettled(requests));
  console.log(order);
}
main();
