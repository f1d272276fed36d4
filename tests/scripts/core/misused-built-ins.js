// Built-ins use intrinsics that check nothing. So every one of them is called on values of the wrong
// kind, and with a proxy that would see any private key or raw cell that a built-in let slip.
const { apply, construct, ownKeys, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
const isObject = (value) => Object(value) === value;

const roots = [Object, Function, Array, String, Number, Boolean, Symbol, BigInt, Date, RegExp];
roots.push(Map, Set, WeakMap, WeakSet, ArrayBuffer, DataView, Uint8Array, Error, AggregateError);
roots.push(Math, JSON, Reflect, Proxy, parseInt, decodeURIComponent, encodeURI);
roots.push((function* () {})(), "".matchAll(/a/g));
for (const iterable of [[], "", new Map(), new Set()]) roots.push(iterable[Symbol.iterator]());

const reached = new Set(roots);
const publicSymbols = new Set(ownKeys(Symbol).map((key) => Symbol[key]));
for (const object of reached) {
  const neighbours = [getPrototypeOf(object)];
  for (const key of ownKeys(object)) {
    const { value, get, set } = getOwnPropertyDescriptor(object, key);
    neighbours.push(value, get, set);
    publicSymbols.add(key);
  }
  for (const neighbour of neighbours) if (isObject(neighbour)) reached.add(neighbour);
}

const kinds = new Set("undefined object boolean number bigint string symbol function".split(" "));
const leaks = new Set();
function inspect(value) {
  if (!kinds.has(typeof value)) leaks.add("a value of no type");
  if (typeof value !== "symbol" || publicSymbols.has(value)) return;
  // node shows the proxies one symbol of its own.
  if (value !== ownSymbol && value.description !== "kIsNodeError") leaks.add(String(value));
}
const ownSymbol = Symbol("own");
const traps = {};
for (const name of ["get", "set", "has", "defineProperty", "getOwnPropertyDescriptor"])
  traps[name] = (...rest) => (inspect(rest[1]), Reflect[name](...rest));

const makers = [
  () => undefined,
  () => null,
  () => -1,
  () => 2.5,
  () => "ab",
  () => 3n,
  () => ownSymbol,
  () => ({ length: 3, 1: "x" }),
  () => [1, , {}],
  () => new Proxy([1, 2], traps),
  () => new Proxy(function () {}, traps),
  () => new Uint8Array(3),
  () => new ArrayBuffer(8),
  () => new DataView(new ArrayBuffer(8)),
  () => new Map([[1, 2]]),
  () => new Set([1]),
  () => /a/g,
  () => new Date(0),
  () => [1][Symbol.iterator](),
  () => (function* () {})(),
  () => Object.create(Map.prototype),
  () => Object.create(Uint8Array.prototype),
  () => (...rest) => rest.forEach(inspect),
];

// An argument gives the number of calls for each pair of a built-in and a receiver.
const tries = Number(process.argv[2] ?? 1);
let seed = 1;
const any = () => makers[((seed = (seed * 48271) % 2147483647) >> 4) % makers.length]();
function attempt(call) {
  try {
    call();
  } catch (error) {
    inspect(error);
  }
}
// `Array.fromAsync` and the like reject where the others throw.
process.on("unhandledRejection", inspect);
const functions = [...reached].filter((it) => typeof it === "function");
for (const builtIn of functions) {
  for (const receiver of makers) {
    for (let i = 0; i < tries; i++) {
      attempt(() => apply(builtIn, receiver(), [any(), any(), any()]));
      attempt(() => construct(builtIn, [receiver(), any(), any()]));
    }
  }
}
console.log(functions.length > 400, [...leaks]);
