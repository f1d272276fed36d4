// Hashes, HMAC and PBKDF2. The state of a hash is a string, which the host turns into the next one.
"use strict";

const { Buffer } = require("./buffer");
const { bytesOf, findEncoding, viewBytes } = require("./bytes");
const { LazyTransform } = require("./crypto-stream");
const { cryptoBindings, decodeBytes, kindOf } = require("./engine");
const errors = require("./errors");

const { requireInteger, requireType, throwArgumentType, throwCoded, throwUnsupported } = errors;
const { finishHash, pbkdf2, startHmac, updateHash } = cryptoBindings();

// The host's name for each algorithm, and OpenSSL's other names for it.
const ALIASES = {
  md5: "RSA-MD5 md5WithRSAEncryption ssl3-md5",
  ripemd160: "RSA-RIPEMD160 ripemd ripemd160WithRSA rmd160",
  sha1: "RSA-SHA1 RSA-SHA1-2 sha1WithRSAEncryption ssl3-sha1",
};
for (const bits of ["224", "256", "384", "512", "512-224", "512-256"]) {
  ALIASES[`sha${bits}`] = `RSA-SHA${bits.replace("-", "/")} sha${bits}WithRSAEncryption`;
  if (bits.length > 3) continue;
  ALIASES[`sha3-${bits}`] = `RSA-SHA3-${bits} id-rsassa-pkcs1-v1_5-with-sha3-${bits}`;
}

const ALGORITHMS = { __proto__: null };
for (const [name, aliases] of Object.entries(ALIASES)) {
  for (const alias of [name, ...aliases.split(" ")]) ALGORITHMS[alias.toLowerCase()] = name;
}

const getHashes = () => Object.entries(ALIASES).flat().join(" ").split(" ").sort();

// `undefined` if node has none of that name either.
function findAlgorithm(name) {
  if (ALGORITHMS[name]) return ALGORITHMS[name];
  const plain = name
    .toLowerCase()
    .replace(/^sha2?-(?=1$|\d{3})/, "sha")
    .replace(/^sha512\//, "sha512-")
    .replace(/^ripemd-/, "ripemd");
  if (/^(blake2|shake|(rsa-)?sm3|md5-sha1$)/.test(plain)) throwUnsupported(`the hash ${name}`);
  return ALGORITHMS[plain];
}

function requireDigest(name) {
  return (
    findAlgorithm(name) ??
    errors.throwTypeErrorWith("ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`)
  );
}

// The host takes UTF-8 as a text, which saves making its bytes.
function inputOf(data, encoding) {
  if (typeof data !== "string") return bytesOf(data, "data");
  const known = encoding === undefined ? "utf8" : (findEncoding(encoding) ?? "utf8");
  if (known === "hex" && data.length % 2 === 1) {
    errors.throwArgumentValue("encoding", encoding, `is invalid for data of length ${data.length}`);
  }
  return known === "utf8" ? data : bytesOf(data, "data", known);
}

function secretOf(value, name, kinds = "ArrayBuffer, Buffer, TypedArray, or DataView", encoding) {
  if (kindOf(value) === "ArrayBuffer") return viewBytes(value);
  if (typeof value === "string" || ArrayBuffer.isView(value)) return bytesOf(value, name, encoding);
  throwArgumentType(name, `of type string or an instance of ${kinds}`, value);
}

function outputOf(memory, encoding) {
  const known = encoding ? findEncoding(encoding) : undefined;
  return known ? decodeBytes(new Uint8Array(memory), known) : Buffer.from(memory);
}

const ALGORITHM = Symbol("algorithm");
// `undefined` once the hash has been finished.
const STATE = Symbol("state");
const OUTER_STATE = Symbol("outerState");

function stateOf(hash) {
  return hash[STATE] ?? throwCoded(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
}

function Hash(algorithm, options) {
  if (!new.target) return new Hash(algorithm, options);
  const isCopy = algorithm instanceof Hash;
  const name = isCopy
    ? algorithm[ALGORITHM]
    : findAlgorithm(requireType(algorithm, "algorithm", "string"));
  if (name === undefined) throw new Error("Digest method not supported");
  const length = options?.outputLength;
  if (length !== undefined && length !== finishHash(name, "", "").byteLength) {
    throwUnsupported(`the outputLength option of the hash ${name}`);
  }
  this._options = options;
  this[ALGORITHM] = name;
  this[STATE] = isCopy ? stateOf(algorithm) : "";
}

function Hmac(algorithm, key, options) {
  if (!new.target) return new Hmac(algorithm, key, options);
  requireType(algorithm, "hmac", "string");
  const kinds = "ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
  const secret = secretOf(key, "key", kinds, options?.encoding);
  this._options = options;
  this[ALGORITHM] = requireDigest(algorithm);
  [this[STATE], this[OUTER_STATE]] = startHmac(this[ALGORITHM], secret);
}

function finish(hash) {
  const inner = finishHash(hash[ALGORITHM], stateOf(hash), "");
  const outer = hash[OUTER_STATE];
  return outer === undefined ? inner : finishHash(hash[ALGORITHM], outer, new Uint8Array(inner));
}

const sharedMethods = {
  update(data, encoding) {
    this[STATE] = updateHash(this[ALGORITHM], stateOf(this), inputOf(data, encoding));
    return this;
  },
  _transform(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  },
  _flush(callback) {
    if (this[STATE] !== undefined) this.push(Buffer.from(finish(this)));
    callback();
  },
};

for (const { prototype } of [Hash, Hmac]) {
  Object.assign(Object.setPrototypeOf(prototype, LazyTransform), sharedMethods);
}

Hash.prototype.copy = function copy(options) {
  return new Hash(this, options);
};

Hash.prototype.digest = function digest(encoding) {
  const memory = finish(this);
  this[STATE] = undefined;
  return outputOf(memory, encoding);
};

// Unlike a hash, it gives nothing the second time.
Hmac.prototype.digest = function digest(encoding) {
  const memory = this[STATE] === undefined ? new ArrayBuffer(0) : finish(this);
  this[STATE] = undefined;
  return outputOf(memory, encoding);
};

function hash(algorithm, input, encoding = "hex") {
  const name = findAlgorithm(requireType(algorithm, "algorithm", "string"));
  if (typeof input !== "string" && !ArrayBuffer.isView(input)) {
    const kinds = "of type string or an instance of Buffer, TypedArray, or DataView";
    throwArgumentType("input", kinds, input);
  }
  requireType(encoding, "outputEncoding", "string");
  if (!findEncoding(encoding) && encoding.toLowerCase() !== "buffer") {
    errors.throwArgumentValue("outputEncoding", encoding);
  }
  if (name === undefined) throw new Error(`Digest method ${algorithm} is not supported`);
  return outputOf(finishHash(name, "", inputOf(input)), encoding);
}

function pbkdf2Sync(password, salt, iterations, keylen, digest) {
  requireType(digest, "digest", "string");
  const secrets = [secretOf(password, "password"), secretOf(salt, "salt")];
  requireInteger(iterations, "iterations", 1, 2 ** 31 - 1, "&&");
  requireInteger(keylen, "keylen", 0, 2 ** 31 - 1, "&&");
  return Buffer.from(pbkdf2(requireDigest(digest), ...secrets, iterations, keylen));
}

module.exports = { Hash, Hmac, getHashes, hash, pbkdf2Sync };
