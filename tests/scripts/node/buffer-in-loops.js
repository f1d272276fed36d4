// parallel: must
const bytes = Buffer.alloc(4 * 3000);
for (let i = 0; i < 3000; i++) bytes.writeUInt32BE(Math.imul(i, 2654435761) >>> 0, 4 * i); // hot

const digests = Array.from({ length: 300 }, (_, i) => Buffer.from(`é${i}`).toString("base64") + bytes.toString("hex", i, i + 3));
console.log(require("zlib").crc32(bytes), require("zlib").crc32(digests.join()));

// Each turn reads, through the host, what the turn before it wrote.
const chain = Buffer.alloc(501, 1);
for (let i = 0; i < 500; i++) chain[i + 1] = parseInt(chain.toString("hex", i, i + 1), 16) + 7;
console.log(chain.subarray(490));
