// Writes pictures for the other examples.
const fs = require("node:fs");
const zlib = require("node:zlib");

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const BITS_PER_CHANNEL = 8;
const RGB = 2;

function chunk(type, data) {
  const bytes = Buffer.alloc(12 + data.length);
  bytes.writeUInt32BE(data.length, 0);
  bytes.write(type, 4);
  bytes.set(data, 8);
  bytes.writeUInt32BE(zlib.crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

// `pixels` has a red, a green and a blue byte for each pixel, row by row from the top.
function writePng(file, width, height, pixels) {
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  header.set([BITS_PER_CHANNEL, RGB], 8);

  // A zero before each row says that it is not filtered.
  const stride = 3 * width;
  const rows = new Uint8Array((1 + stride) * height);
  for (let y = 0; y < height; y++) {
    rows.set(pixels.subarray(y * stride, (y + 1) * stride), y * (1 + stride) + 1);
  }

  const chunks = [chunk("IHDR", header), chunk("IDAT", zlib.deflateSync(rows)), chunk("IEND", [])];
  fs.writeFileSync(file, Buffer.concat([SIGNATURE, ...chunks]));
  console.log(`Wrote ${file}, ${width} by ${height}`);
}

module.exports = { writePng };
