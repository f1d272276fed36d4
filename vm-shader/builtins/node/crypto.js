// `crypto`: hashes and random numbers. It has no ciphers, keys or signatures.
"use strict";

const { Hash, Hmac, getHashes, hash, pbkdf2Sync } = require("./crypto-hash");
const { requireMemory, ...random } = require("./crypto-random");
const { crypto: webcrypto } = require("./crypto-web");
const { declareMissing } = require("./errors");
const { withCallback } = require("./later");

// It reads every byte and never branches on one, so its time does not tell where they differ.
function timingSafeEqual(first, second) {
  const [a, b] = [requireMemory(first, "buf1"), requireMemory(second, "buf2")];
  if (a.length !== b.length) {
    const error = new RangeError("Input buffers must have the same byte length");
    throw Object.assign(error, { code: "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH" });
  }
  let difference = 0;
  for (let k = 0; k < a.length; k++) difference |= a[k] ^ b[k];
  return difference === 0;
}

module.exports = {
  ...random,
  Hash,
  Hmac,
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  getFips: () => 0,
  getHashes,
  getRandomValues: webcrypto.getRandomValues,
  hash,
  pbkdf2: withCallback(pbkdf2Sync, "callback"),
  pbkdf2Sync,
  subtle: webcrypto.subtle,
  timingSafeEqual,
  webcrypto,
};
declareMissing(
  module.exports,
  "crypto",
  `Certificate Cipher Cipheriv Decipher Decipheriv DiffieHellman DiffieHellmanGroup ECDH KeyObject
  Sign Verify X509Certificate checkPrime checkPrimeSync createCipher createCipheriv createDecipher
  createDecipheriv createDiffieHellman createDiffieHellmanGroup createECDH createPrivateKey
  createPublicKey createSecretKey createSign createVerify diffieHellman generateKey generateKeyPair
  generateKeyPairSync generateKeySync generatePrime generatePrimeSync getCipherInfo getCiphers
  getCurves getDiffieHellman hkdf hkdfSync privateDecrypt privateEncrypt pseudoRandomBytes
  publicDecrypt publicEncrypt scrypt scryptSync secureHeapUsed setEngine setFips sign verify`,
);
// Packages read these as they load.
module.exports.constants = {
  RSA_PKCS1_PADDING: 1,
  RSA_NO_PADDING: 3,
  RSA_PKCS1_OAEP_PADDING: 4,
  RSA_PKCS1_PSS_PADDING: 6,
  RSA_PSS_SALTLEN_DIGEST: -1,
  RSA_PSS_SALTLEN_MAX_SIGN: -2,
  RSA_PSS_SALTLEN_AUTO: -2,
};
