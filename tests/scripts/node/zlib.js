const attempt = require("./attempt.cjs");
const zlib = require("zlib");

const data = Buffer.from(Array.from({ length: 70000 }, (_, i) => (i * i) % 251));
for (const [pack, unpack] of [["deflate", "inflate"], ["deflateRaw", "inflateRaw"], ["gzip", "gunzip"], ["gzip", "unzip"], ["deflate", "unzip"]]) {
  const sizes = [0, 1, 9, undefined].map((level) => {
    const packed = zlib[pack + "Sync"](data, { level });
    return zlib[unpack + "Sync"](packed).equals(data) && packed.length < data.length;
  });
  console.log(pack, unpack, sizes);
}
console.log(zlib.deflateSync(""), zlib.deflateSync("hello"), zlib.deflateRawSync(new Uint16Array([1]).buffer), zlib.gzipSync("é").subarray(10));
console.log(zlib.inflateSync(Buffer.from("789ccb48cdc9c957c8402701680308b1", "hex")).toString());
console.log(zlib.gunzipSync(Buffer.concat([zlib.gzipSync("two "), zlib.gzipSync("streams")])).toString());
console.log(zlib.crc32("hello"), zlib.crc32("llo", zlib.crc32("he")), zlib.crc32(data.subarray(3)));

const damaged = zlib.deflateSync("hello");
damaged[damaged.length - 1] ^= 1;
attempt(
  () => zlib.inflateSync("not deflated"),
  () => zlib.inflateSync(damaged),
  () => zlib.inflateSync(damaged.subarray(0, 5)),
  () => zlib.gunzipSync(damaged),
  () => zlib.inflateSync(""),
  () => zlib.deflateSync(5),
  () => zlib.deflateSync("", { level: 10 }),
);
require("util").promisify(zlib.gzip)("later").then((packed) => console.log(zlib.gunzipSync(packed).toString()));
