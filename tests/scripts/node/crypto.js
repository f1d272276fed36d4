// Hashes, HMAC, PBKDF2 and random numbers.
const crypto = require("crypto");
const attempt = require("./attempt.cjs");

const bytes = Buffer.from(Array.from({ length: 300 }, (_, k) => (k * 7) & 255));
const sizes = ["224", "256", "384", "512"];
const names = ["md5", "sha1", "ripemd160", "sha512-224", "sha512-256"];
for (const name of [...names, ...sizes.flatMap((size) => [`sha${size}`, `sha3-${size}`])]) {
  const hash = crypto.createHash(name).update("é😀\ud800").update(bytes.subarray(3, 200));
  const copy = hash.copy().update(new Float64Array([1.5]));
  console.log(name, crypto.getHashes().includes(name), hash.digest("hex"), copy.digest("base64"));
  for (const key of ["", "key", bytes]) {
    console.log(crypto.createHmac(name, key).update("a").update("6263", "hex").digest("base64url"));
  }
  console.log(crypto.pbkdf2Sync(bytes, "salt", 3, 70, name).toString("base64"));
}

const finished = crypto.createHash("md5");
const signed = crypto.createHmac("SHA-1", new ArrayBuffer(2));
const { randomBytes, randomFillSync, randomInt, timingSafeEqual } = crypto;
const isNoisy = (array) => new Set(array).size > 8;
attempt(
  () => [finished.digest(), signed.digest("latin1").length, signed.digest("hex")],
  () => finished.digest(),
  () => finished.update("a"),
  () => finished.copy(),
  () => signed.update("a"),
  () => ["RSA-SHA256", "SHA-256", "sha2-256", "SHA-512/256"].map((name) => crypto.hash(name, "a")),
  () => [crypto.hash("sha1", bytes, "buffer"), crypto.hash("md5", "", "base64")],
  () => crypto.Hash("md5").update("é", "latin1").update("a", "utf16le").digest("unknown"),
  () => crypto.hash("sha256", crypto.createHash("sha256").update(Buffer.alloc(1e5, 1)).digest()),
  () => crypto.createHash("sha9"),
  () => crypto.createHash(),
  () => crypto.createHash("md5").update(5),
  () => crypto.createHmac("sha9", "key"),
  () => crypto.createHmac("md5", 5),
  () => crypto.hash("sha9", "a"),
  () => crypto.hash("md5", 5),
  () => crypto.hash("md5", "a", "unknown"),
  () => crypto.pbkdf2Sync("a", "b", 0, 8, "md5"),
  () => crypto.pbkdf2Sync("a", "b", 1, 1.5, "md5"),
  () => crypto.pbkdf2Sync("a", 5, 1, 8, "md5"),
  () => crypto.pbkdf2Sync("a", "b", 1, 8, "sha9"),
  () => crypto.pbkdf2Sync("a", "b", 1, 8),
  () => [timingSafeEqual(bytes, Buffer.from(bytes)), timingSafeEqual(bytes, Buffer.alloc(300))],
  () => timingSafeEqual(bytes, Buffer.alloc(1)),
  () => [randomBytes(0), randomBytes(2.5).length, isNoisy(randomBytes(70000).subarray(-64))],
  () => randomBytes(-1),
  () => randomBytes("1"),
  () => [...randomFillSync(new BigUint64Array(4), 1, 2)].map((value) => value > 0n),
  () => randomFillSync(Buffer.alloc(4), 5),
  () => randomFillSync(Buffer.alloc(4), 2, 3),
  () => randomFillSync([]),
  () => [...new Set(Array.from({ length: 300 }, () => randomInt(-1, 3)))].sort(),
  () => randomInt(1),
  () => randomInt(2, 2),
  () => randomInt(1.5),
  () => randomInt(2 ** 48),
  () =>
    /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
  () => [globalThis.crypto === crypto.webcrypto, globalThis.crypto.randomUUID().length],
  () => isNoisy(globalThis.crypto.getRandomValues(new Int16Array(64))),
  () => crypto.getRandomValues(new Float32Array(1)),
  () => crypto.getRandomValues(new Uint8Array(65537)),
  () => [crypto.webcrypto, typeof crypto.createCipheriv],
);

const { promisify } = require("util");
(async () => {
  console.log(await promisify(crypto.pbkdf2)("a", "b", 2, 8, "sha256"));
  console.log((await promisify(randomBytes)(3)).length, await promisify(randomInt)(4, 5));
  console.log(isNoisy(await promisify(crypto.randomFill)(Buffer.alloc(64))));
  console.log(await crypto.subtle.digest("SHA-1", bytes));
})();
