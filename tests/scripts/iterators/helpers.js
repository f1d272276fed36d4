// `Iterator` and its helpers: what they give, how much they read, and when they close their source.
let log = [];
function* count(name, end = Infinity) {
  try {
    for (let n = 0; n < end; n++) yield (log.push(name + n), n);
  } finally {
    log.push(name + " closed");
  }
}
function show(work) {
  log = [];
  try {
    console.log(work(), log.join());
  } catch (error) {
    console.log(`${error.name}: ${error.message}`, log.join());
  }
}
const fail = () => {
  throw new Error("from the callback");
};

show(() => [
  ...count("a")
    .drop(2)
    .filter((n, i) => i % 2)
    .map((n, i) => [n, i])
    .take(2),
]);
show(() =>
  count("a", 3)
    .flatMap((n) => count("b", n))
    .toArray(),
);
show(() => count("a").take(0).next());
show(() => count("a", 2).drop(Infinity).next());
show(() => [count("a", 4).reduce((sum, n, i) => sum + n * i), count("b", 0).reduce(fail, "none")]);
show(() => [count("a").some((n) => n > 1), count("b").every((n) => n < 1)]);
show(() => [
  count("a").find((n) => n > 1),
  count("b", 1).find((n) => n),
  count("c", 1).forEach(String),
]);
show(() => new Map([[1, 2]]).entries().map(String).toArray());
show(() =>
  "a1b2"
    .matchAll(/\d/g)
    .map((match) => match.index)
    .toArray(),
);
show(() => {
  const nested = count("a").flatMap(() => count("b"));
  return [nested.next(), nested.return(5), nested.next()];
});

const bare = () => ({
  n: 0,
  next() {
    return { done: this.n > 2, value: this.n++ };
  },
});
show(() => [
  Iterator.from(bare())
    .map((n) => -n)
    .toArray(),
  Iterator.from(bare()).return(),
]);
show(() => [...Iterator.from("a😀")]);
class Ones extends Iterator {
  next() {
    return { done: false, value: 1 };
  }
}
show(() => [new Ones(), new Ones().take(2).toArray(), count("a") instanceof Iterator]);
show(() => [count("a"), [].values(), count("a").map(String), Iterator.from(bare())]);

// Old code gives its own iterators a constructor and a tag by assignment.
const heir = Object.create(Iterator.prototype);
heir.constructor = Ones;
heir[Symbol.toStringTag] = "Heir";
console.log(Object.keys(heir), String(heir), Iterator.prototype.constructor.name);

show(() => count("a").map(fail).next());
show(() => count("a").forEach(fail));
show(() =>
  count("a")
    .flatMap(() => "text")
    .next(),
);
show(() => count("a", 0).reduce(fail));
show(() => count("a").map(1));
show(() => count("a").take(-1));
show(() => count("a").drop());
show(() => new Iterator());
show(() => Iterator.from(1));
show(() => {
  const looped = count("a").map(() => looped.next());
  return looped.next();
});
