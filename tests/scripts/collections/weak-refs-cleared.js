// Dead targets are cleared and reported, but not in the task that last used them.
const CHUNK_BYTES = 12 << 20;
const ballast = [];
const cleaned = [];
const registry = new FinalizationRegistry((held) => cleaned.push(held));
const alive = { name: "alive" };
const values = new WeakMap();
const refs = {};

function watch(name, target, token) {
  refs[name] = new WeakRef(target);
  registry.register(target, name, token);
  return target;
}

function setUp() {
  watch("alive", alive);
  watch("dead", {});
  const cycle = watch("cycle", {});
  cycle.self = cycle;
  values.set(alive, watch("value of a live key", {}));
  values.set({}, watch("value of a dead key", {}));
  const ownToken = {};
  watch("its own token", ownToken, ownToken);
  watch("unregistered", {}, alive);
  registry.unregister(alive);
}

const survivors = () => Object.keys(refs).filter((name) => refs[name].deref() !== undefined);

// Memory that stays in use brings on a full collection.
function waitForCleanups() {
  if (cleaned.length >= 4 || ballast.length > 40) return console.log(survivors(), cleaned.sort());
  ballast.push(new ArrayBuffer(CHUNK_BYTES));
  setTimeout(waitForCleanups);
}

setUp();
for (let i = 0; i < 4; i++) ballast.push(new ArrayBuffer(CHUNK_BYTES));
console.log(survivors().length, cleaned);
ballast.length = 0;
setTimeout(waitForCleanups);
