// parallel: must
// `WeakRef` and `FinalizationRegistry` while their targets are alive, in a split loop too.
const shared = { step: 3 };
const sharedRef = new WeakRef(shared);
const targets = Array.from({ length: 2000 }, (_, id) => ({ id }));
const refs = targets.map(({ id }) => new WeakRef({ n: id * sharedRef.deref().step })); // hot
// Nothing else holds these targets, but they last as long as the task that made them.
console.log(refs.reduce((sum, ref) => sum + ref.deref().n, 0));

const registry = new FinalizationRegistry((held) => console.log("never", held));
targets.forEach((target) => registry.register(target, target.id));
targets.forEach((target, id) => registry.register(target, id, targets[id >> 1]));
console.log(
  targets.filter((target) => registry.unregister(target)).length,
  registry.unregister(targets[0]),
);

class Link extends WeakRef {}
const symbol = Symbol("target");
console.log(
  sharedRef,
  [new Link(shared)],
  registry,
  new WeakRef(symbol).deref(),
  String(sharedRef),
);

const failures = [
  () => new WeakRef(Symbol.for("registered")),
  () => WeakRef(shared),
  () => sharedRef.deref.call({}),
  () => new FinalizationRegistry(),
  () => registry.register(1),
  () => registry.register(shared, shared),
  () => registry.register(shared, 1, 2),
  () => registry.unregister(),
];
for (const failure of failures) {
  try {
    failure();
  } catch (error) {
    console.log(error.name, error.message);
  }
}
