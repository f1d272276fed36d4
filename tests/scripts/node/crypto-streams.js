// A hash is a stream too.
const { createHash, createHmac } = require("crypto");
const { Readable, Transform } = require("stream");
const { pipeline } = require("stream/promises");

(async () => {
  const hash = createHash("sha256");
  console.log(hash instanceof Transform, createHash("md5").writableLength);
  await pipeline(Readable.from(["a", Buffer.from("b"), "é"]), hash);
  console.log(hash instanceof Transform, hash.digest("hex"));

  await pipeline(
    Readable.from(["x", "y"]),
    createHmac("md5", "key").setEncoding("hex"),
    async (digests) => {
      for await (const digest of digests) console.log(digest);
    },
  );

  const written = createHash("md5", { highWaterMark: 4 });
  console.log(written.writableHighWaterMark, written.write("12345"));
  written.update("6").on("data", console.log).end("7");
})();
