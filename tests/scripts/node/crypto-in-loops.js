// parallel: must on the CPU
const { createHash, createHmac, pbkdf2Sync } = require("crypto");

const prefix = createHash("sha1").update("shared");
const salt = Buffer.from("salt");
function digestOf(k) {
  const plain = createHash("sha256").update(`item ${k}`).update(salt).digest("hex");
  const signed = createHmac("md5", salt).update(plain).digest();
  const key = pbkdf2Sync(signed, salt, 2, 8, "sha512");
  return prefix.copy().update(key).digest("base64");
}

// The first call loads what the others need.
const digests = new Array(1000).fill(digestOf(0));
for (let k = 0; k < digests.length; k++) digests[k] = digestOf(k); // hot
console.log(createHash("sha256").update(digests.join()).digest("hex"));
