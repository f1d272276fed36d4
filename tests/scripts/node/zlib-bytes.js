// Compressing gives node's very bytes, with every option.
const attempt = require("./attempt.cjs");
const zlib = require("zlib");

let seed = 1;
const random = (bound) => (seed = (seed * 16807) % 2147483647) % bound;
const squares = Buffer.from(`${Array.from({ length: 3000 }, (_, i) => i * i)}`);
const noise = Buffer.from(new Uint8Array(9000).map(() => random(256)));
const skewed = Buffer.from(new Uint8Array(9000).map(() => Math.clz32(random(2 ** 31))));
const mixed = Buffer.concat([squares, noise, skewed, Buffer.alloc(40000), squares, noise]);
const inputs = [Buffer.alloc(0), Buffer.from("aaaaab"), squares, noise, skewed, mixed];
const dictionary = squares.subarray(500, 3000);

const choices = [
  ...Array.from({ length: 10 }, (_, level) => ({ level })),
  ...[1, 2, 3, 4].map((strategy) => ({ strategy })),
  { memLevel: 1 },
  { memLevel: 9, level: 2 },
  { windowBits: 9 },
  { level: 0, chunkSize: 50000 },
  { level: 0, memLevel: 2 },
  { dictionary },
];
for (const options of choices) {
  const results = [zlib.deflateSync, zlib.deflateRawSync].flatMap((compress) =>
    inputs.map((input) => compress(input, options)),
  );
  const isRestored = zlib.crc32(zlib.inflateSync(results[5], options)) === zlib.crc32(mixed);
  console.log(Object.keys(options).join(), zlib.crc32(Buffer.concat(results)), isRestored);
}

const packed = zlib.deflateSync(squares, { dictionary });
const gzipped = zlib.gzipSync(squares);
attempt(
  () => gzipped.length,
  () => zlib.inflateSync(packed),
  () => zlib.inflateSync(packed, { dictionary: noise }),
  () => zlib.inflateRawSync(zlib.deflateRawSync(squares, { dictionary }), { dictionary }).length,
  () => zlib.gunzipSync(gzipped, { maxOutputLength: 100 }),
  () => zlib.gunzipSync(gzipped.subarray(0, 900), { finishFlush: zlib.Z_SYNC_FLUSH }).length,
  () => zlib.gunzipSync(Buffer.concat([gzipped, gzipped, Buffer.alloc(3)])).length,
  () => zlib.gunzipSync(Buffer.concat([gzipped, Buffer.from("junk")])).length,
  () => zlib.inflateSync(zlib.deflateSync(squares), { windowBits: 9 }),
  () => zlib.deflateSync("", { strategy: 5 }),
  () => zlib.deflateSync("", { memLevel: "1" }),
  () => zlib.deflateSync("", { dictionary: "a" }),
  () => zlib.gzipSync("", { windowBits: 8 }),
);
