// Converts between PNG files and the pictures of `picture.js`.
const zlib = require("node:zlib");

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const [GREY, RGB, PALETTE, GREY_ALPHA, RGBA] = [0, 2, 3, 4, 6];
const CHANNELS = { [GREY]: 1, [RGB]: 3, [PALETTE]: 1, [GREY_ALPHA]: 2, [RGBA]: 4 };

function chunk(type, data) {
  const bytes = Buffer.alloc(12 + data.length);
  bytes.writeUInt32BE(data.length, 0);
  bytes.write(type, 4);
  bytes.set(data, 8);
  bytes.writeUInt32BE(zlib.crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function encodePng({ width, height, pixels }) {
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  header.set([8, RGB], 8);

  // A zero before each row says that it is not filtered.
  const stride = 3 * width;
  const rows = new Uint8Array((1 + stride) * height);
  for (let y = 0; y < height; y++) {
    rows.set(pixels.subarray(y * stride, (y + 1) * stride), y * (1 + stride) + 1);
  }

  const chunks = [chunk("IHDR", header), chunk("IDAT", zlib.deflateSync(rows)), chunk("IEND", [])];
  return Buffer.concat([SIGNATURE, ...chunks]);
}

// The data of all the chunks of one type.
function dataOf(file, type) {
  const parts = [];
  for (let at = SIGNATURE.length; at + 12 <= file.length; at += 12 + file.readUInt32BE(at)) {
    const data = file.subarray(at + 8, at + 8 + file.readUInt32BE(at));
    if (file.toString("latin1", at + 4, at + 8) === type) parts.push(data);
  }
  return Buffer.concat(parts);
}

// What a row's filter expects a byte to be, from its neighbours.
function predict(filter, left, above, corner) {
  if (filter === 0) return 0;
  if (filter === 1) return left;
  if (filter === 2) return above;
  if (filter === 3) return (left + above) >> 1;
  const fromLeft = Math.abs(above - corner);
  const fromAbove = Math.abs(left - corner);
  const fromCorner = Math.abs(left + above - 2 * corner);
  if (fromLeft <= fromAbove && fromLeft <= fromCorner) return left;
  return fromAbove <= fromCorner ? above : corner;
}

function unfilter(row, filter, previous, step) {
  for (let i = 0; i < row.length; i++) {
    if (i < step) row[i] += predict(filter, 0, previous[i], 0);
    else row[i] += predict(filter, row[i - step], previous[i], previous[i - step]);
  }
}

// Of a sample of 16 bits, this gives the high 8.
function sampleAt(row, index, depth) {
  const bit = index * depth;
  if (depth >= 8) return row[bit >> 3];
  return (row[bit >> 3] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1);
}

// Transparency is dropped.
function decodePng(file) {
  const header = dataOf(file, "IHDR");
  const [depth, type, , , isInterlaced] = header.subarray(8);
  const channels = CHANNELS[type];
  if (!SIGNATURE.equals(file.subarray(0, 8)) || !channels) throw new Error("This is not a PNG file");
  if (isInterlaced) throw new Error("Save the PNG file without interlacing");

  const [width, height] = [header.readUInt32BE(0), header.readUInt32BE(4)];
  const stride = 1 + Math.ceil((width * channels * depth) / 8);
  const rows = zlib.inflateSync(dataOf(file, "IDAT"));
  if (rows.length !== stride * height) throw new Error("The PNG file is damaged");

  const palette = dataOf(file, "PLTE");
  const scale = 255 / (2 ** Math.min(depth, 8) - 1);
  const pixels = new Uint8ClampedArray(3 * width * height);
  let previous = new Uint8Array(stride);
  for (let y = 0; y < height; y++) {
    const row = rows.subarray(y * stride + 1, (y + 1) * stride);
    unfilter(row, rows[y * stride], previous, Math.ceil((channels * depth) / 8));
    previous = row;
    for (let x = 0; x < width; x++) {
      for (let c = 0; c < 3; c++) {
        const sample = sampleAt(row, x * channels + (channels < 3 ? 0 : c), depth);
        pixels[3 * (y * width + x) + c] = type === PALETTE ? palette[3 * sample + c] : sample * scale;
      }
    }
  }
  return { width, height, pixels };
}

module.exports = { encodePng, decodePng };
