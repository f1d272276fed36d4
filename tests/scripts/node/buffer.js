const attempt = require("./attempt.cjs");

const text = "aé€😀\ud800z";
for (const encoding of ["utf8", "UTF-16LE", "latin1", "ascii", "hex", "base64", "base64url"]) {
  const written = Buffer.from(text).toString(encoding);
  console.log(encoding, JSON.stringify(written), Buffer.from(written, encoding), Buffer.byteLength(written, encoding));
}
console.log(["QQ", "QQ==QQ", "Q", "Q U\nJD", "-_+/"].map((digits) => Buffer.from(digits, "base64")));
console.log(Buffer.from("0a1g22", "hex"), Buffer.from([0xf0, 0x9f, 0x41, 0xff, 0xc3]).toString());
console.log(Buffer.alloc(0), Buffer.alloc(51, 1), { inside: Buffer.alloc(5, "ab") }, JSON.stringify(Buffer.of(1, 2)));
console.log(Buffer.from([257, -1, 1.9, "3"]), Buffer.from(new Uint16Array([1, 258])), Buffer.from({ type: "Buffer", data: [7] }));

const words = Buffer.from("one two one");
console.log(words instanceof Uint8Array, Buffer.isBuffer(words.map((x) => x + 1)), Buffer.isBuffer(new Uint8Array(1)));
console.log(words.indexOf("one", 1), words.lastIndexOf("o"), words.indexOf(119), words.indexOf("n", -3), words.includes("x"), words.indexOf(""));
console.log("%s and %s", words, new Uint8Array(1));
words.slice(4, 7).fill("é");
console.log(words, words.toString("latin1", 1, 3), words.toString("utf8", -4, 2), words.subarray(-3).toString());
console.log(words.copy(words, 2, 0, 20), words.write("€€", 7), words.write("ffee", "hex"), words);
console.log(Buffer.concat([words, new Uint8Array(2)]).length, Buffer.concat([Buffer.of(1), Buffer.of(2, 3)], 2), Buffer.concat([Buffer.of(1)], 3));
console.log([Buffer.of(2), Buffer.of(1, 0), Buffer.of(1)].sort(Buffer.compare), words.equals(Buffer.from(words)), Buffer.of(1, 2, 3, 4).swap16());

const floats = new Float32Array(2);
Buffer.from(floats.buffer, 4).writeFloatLE(1.5);
console.log(floats);
const cells = Buffer.alloc(10);
for (const [name, value] of Object.entries({ Int16: -2, UInt16: 513, Int32: -70000.5, Uint32: 2 ** 32 - 2, Float: 0.1, Double: -0.1, BigInt64: -5n, BigUInt64: 2n ** 63n })) {
  for (const order of ["LE", "BE"]) console.log(cells["write" + name + order](value, 1), cells["read" + name + order](1), cells);
}
console.log(cells.writeIntBE(-(2 ** 40), 0, 6), cells.readIntBE(0, 6), cells.readUIntLE(0, 3), cells.readInt8(0), cells.writeUInt8(255));

attempt(
  () => Buffer.from(1),
  () => Buffer.from("a", "utf9"),
  () => Buffer.from(new ArrayBuffer(2), 3),
  () => Buffer.alloc(-1),
  () => Buffer.alloc("1"),
  () => Buffer.concat(["a"]),
  () => cells.readUInt32LE(7),
  () => cells.readUInt8(0.5),
  () => Buffer.alloc(1).readDoubleBE(),
  () => cells.writeUInt8(256),
  () => cells.writeInt32BE(2 ** 40),
  () => cells.writeBigUInt64LE(-1n),
  () => cells.write("a", 11),
  () => cells.fill(1, 0, 11),
  () => [btoa("é?"), atob(" 6T8= ")],
  () => btoa("€"),
  () => atob("*"),
);

const encoder = new TextEncoder();
console.log(encoder.encode(text), encoder.encodeInto("a😀€", new Uint8Array(7)), encoder.encoding);
const decoder = new TextDecoder();
const marked = encoder.encode("\ufeff€😀\ufeff");
console.log(escape(decoder.decode(marked.buffer)), escape(new TextDecoder("utf8", { ignoreBOM: true }).decode(marked)));
console.log(Array.from(marked, (byte) => escape(decoder.decode(Uint8Array.of(byte), { stream: true }))).join(), decoder.decode());
attempt(
  () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xc3)),
  () => decoder.decode("text"),
);

// A buffer's length takes a short cut, until a script changes what it inherits.
const lengthOf = (bytes) => bytes.length;
console.log(lengthOf(cells));
Object.defineProperty(Buffer.prototype, "length", { get: () => -1, configurable: true });
const patched = [lengthOf(cells), lengthOf(new Uint8Array(3))];
delete Buffer.prototype.length;
console.log(patched, lengthOf(cells));
