// Which traps each operation reaches, and what a proxy may not say.
const calls = [];
const spy = new Proxy({}, { get: (_, trap) => (...rest) => (calls.push(trap), Reflect[trap](...rest)) });
const watched = new Proxy(Object.assign(function () {}, { a: 1 }), spy);
const steps = [
  () => watched.a,
  () => (watched.b = 2),
  () => "a" in watched,
  () => delete watched.b,
  () => watched(),
  () => new watched(),
  () => watched instanceof Object,
  () => (Object.create(watched).inherited = 1),
  () => Object.keys(new Proxy({ a: 1 }, spy)),
  () => Object.freeze(new Proxy({ a: 1 }, spy)),
];
for (const step of steps) {
  step();
  console.log(calls.splice(0).join(" "));
}

const { proxy, revoke } = Proxy.revocable([], {});
console.log(Array.isArray(proxy));
revoke();
const frozen = Object.freeze({ a: 1 });
const lies = [
  () => proxy.length,
  () => new Proxy(frozen, { get: () => 2 }).a,
  () => "a" in new Proxy(frozen, { has: () => false }),
  () => Reflect.ownKeys(new Proxy(frozen, { ownKeys: () => [] })),
];
for (const lie of lies) {
  try {
    lie();
  } catch (error) {
    console.log(error.message);
  }
}
