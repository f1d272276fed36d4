const attempts = [
  () => Map(),
  () => new Map([1]),
  () => new Map(1),
  () => new WeakMap([[1, 2]]),
  () => new WeakSet().add(1),
  () => new WeakMap().set(Symbol.for("a"), 1),
  () => Map.prototype.get.call({}, 1),
  () => Map.prototype.size,
  () => new Map().entries().next.call({}),
  () => new Set().values().next.call(1),
  () => [].values().next.call({}),
  () =>
    new (class extends Map {
      get set() {
        return 1;
      }
    })([]),
  () => [].map({}),
  () => [].map("a"),
  () => Array.prototype.map.call(null),
  () => Array.prototype.push.call(null),
  () => Array.prototype.indexOf.call(null),
  () => Array.prototype.includes.call(null),
  () => Array.prototype.concat.call(null),
  () => Array.prototype.find.call(null),
  () => Array.prototype.sort.call(null),
  () => [].flatMap(1),
  () => [].sort(1),
  () => [].toSorted(1),
  () => [].with(1, 1),
  () => [].reduce((a) => a),
  () => Array.from(null),
  () => Array.from(undefined),
  () => Array.from([], 1),
  () => Array.from({ [Symbol.iterator]: 1 }),
  () => Array.from({ length: 2 ** 32 }),
  () => Array.prototype.push.call({ length: 2 ** 53 - 1 }, 1),
  () => Array.prototype.unshift.call({ length: 2 ** 53 - 1 }, 1),
  () => Array.prototype.splice.call({ length: 2 ** 53 - 1 }, 0, 0, 1),
  () => Array.prototype.toSpliced.call({ length: 2 ** 53 - 1 }, 0, 0, 1),
  () => Object.freeze([1]).pop(),
  () => Object.freeze([1]).push(1),
  () => Object.assign([], { constructor: 1 }).map((x) => x),
  () => Uint8Array(),
  () => new Uint8Array(-1),
  () => new Uint8Array(2 ** 40),
  () => new Uint8Array({ length: 2 ** 40 }),
  () => new Uint32Array(new ArrayBuffer(7)),
  () => new Uint32Array(new ArrayBuffer(8), 1),
  () => new Uint32Array(new ArrayBuffer(8), 12),
  () => new Uint32Array(new ArrayBuffer(8), 4, 4),
  () => new Uint32Array(new ArrayBuffer(8), -4),
  () => new Uint32Array(new ArrayBuffer(8), 0, -4),
  () => new BigInt64Array(new Uint8Array(1)),
  () => new (Object.getPrototypeOf(Int8Array))(),
  () => Int8Array.prototype.map.call([]),
  () => Int8Array.from.call({}, []),
  () =>
    Int8Array.from.call(
      function () {
        return new Int8Array(0);
      },
      [1],
    ),
  () => Int8Array.from([], 1),
  () => new Int8Array(1).set([1, 2]),
  () => new Int8Array(1).set([1], -1),
  () => new Int8Array(1).with(2, 1),
  () => new Int8Array(1).sort(1),
  () => new ArrayBuffer(-1),
  () => new ArrayBuffer(2 ** 50),
  () => ArrayBuffer(),
  () => ArrayBuffer.prototype.slice.call({}),
  () => ArrayBuffer.prototype.byteLength,
  () =>
    Object.assign(new ArrayBuffer(4), {
      constructor: {
        [Symbol.species]: function () {
          return new ArrayBuffer(1);
        },
      },
    }).slice(),
  () => DataView(),
  () => new DataView({}),
  () => new DataView(new ArrayBuffer(1), 2),
  () => new DataView(new ArrayBuffer(1), -1),
  () => new DataView(new ArrayBuffer(1), 0, 2),
  () => new DataView(new ArrayBuffer(1)).getInt16(0),
  () => new DataView(new ArrayBuffer(1)).getInt16(-1),
];

for (const attempt of attempts) {
  try {
    console.log("no error:", attempt());
  } catch (error) {
    console.log(error.name + ": " + error.message);
  }
}
