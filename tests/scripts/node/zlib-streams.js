// The streams of `zlib` give node's bytes, however the input is cut and flushed.
const zlib = require("zlib");
const { Readable } = require("stream");
const { buffer } = require("stream/consumers");
const { inherits } = require("util");

let seed = 1;
const word = () => ["lane ", "spine ", "launch\n", `${seed % 999}`][(seed = (seed * 48271) % 2147483647) % 4];
const data = Buffer.from(Array.from({ length: 4000 }, word).join("").repeat(4));
const digest = (bytes) => `${bytes.length}:${zlib.crc32(bytes)}`;
const cut = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, k) => bytes.subarray(k * size, (k + 1) * size));
const through = (codec, pieces) => Readable.from(pieces).pipe(codec);

async function flushed(options, kind) {
  const codec = zlib.createDeflate(options);
  for (const piece of cut(data, 30000)) {
    codec.write(piece);
    codec.flush(kind);
  }
  const bytes = await buffer(codec.end());
  return digest(bytes) + zlib.inflateSync(bytes, options).equals(data);
}

require("./in-turn.cjs")({
  async levels() {
    const results = [];
    for (const level of [0, 1, 6]) results.push(digest(await buffer(through(zlib.createGzip({ level }), cut(data, 7001)))));
    return results;
  },
  flushes: () => Promise.all([1, 2, 3, 5].map((kind) => flushed({ level: kind - 1 }, kind))),
  dictionary: () => flushed({ dictionary: data.subarray(0, 500) }, 2),
  async pieces() {
    const twice = Buffer.concat([zlib.gzipSync(data), zlib.gzipSync("more")]);
    const whole = await buffer(through(new zlib.Unzip(), [twice.subarray(0, 1), ...cut(twice.subarray(1), 999)]));
    return [digest(whole), await zlib.createGunzip().end(twice).reduce((most, it) => Math.max(most, it.length), 0)];
  },
  async bounded() {
    const codec = zlib.createInflate().end(zlib.deflateSync(Buffer.alloc(500000)));
    await new Promise((resolve) => codec.once("readable", () => setTimeout(resolve, 20)));
    return [codec.readableLength < 70000, (await buffer(codec)).length];
  },
  trailing: async () => `${await buffer(zlib.createInflate().end(Buffer.concat([zlib.deflateSync("a"), data])))}`,
  cutShort: () => buffer(zlib.createGunzip().end(zlib.gzipSync(data).subarray(0, 99))),
  damaged: () => buffer(zlib.createInflateRaw().end("\xff\xff")),
  unfinished: () => zlib.deflateRawSync("abc", { finishFlush: zlib.constants.Z_SYNC_FLUSH }),
  byHand() {
    function Reader() { zlib.Inflate.call(this, { chunkSize: 64 }); }
    inherits(Reader, zlib.Inflate);
    const [reader, input, output] = [new Reader(), zlib.deflateSync("hello"), Buffer.alloc(8)];
    reader._handle.writeSync(reader._finishFlushFlag, input, 0, input.length, output, 1, 7);
    return [output, reader._writeState, digest(new Reader()._processChunk(zlib.deflateSync(data), zlib.Z_FINISH))];
  },
});
