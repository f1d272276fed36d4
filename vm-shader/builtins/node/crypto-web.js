// The global `crypto`, which node's module calls `webcrypto`.
"use strict";

const { randomFillSync, randomUUID, requireMemory } = require("./crypto-random");
const { kindOf } = require("./engine");
const { DOMException, declareMissing } = require("./errors");

const MOST_RANDOM_VALUES = 65536;

function failure(message, name, code) {
  return Object.defineProperty(new DOMException(message, name), "code", { value: code });
}

class SubtleCrypto {
  async digest(algorithm, data) {
    const name = `${algorithm?.name ?? algorithm}`;
    if (!/^sha-(1|256|384|512)$/i.test(name)) {
      throw failure("Unrecognized algorithm name", "NotSupportedError", 9);
    }
    const bytes = require("./crypto-hash").hash(name, requireMemory(data, "data"), "buffer");
    return new Promise((resolve) => setImmediate(resolve, bytes.buffer));
  }
}
declareMissing(
  SubtleCrypto.prototype,
  "crypto.subtle",
  "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
);

const subtle = new SubtleCrypto();

class Crypto {
  get subtle() {
    return subtle;
  }

  getRandomValues(array) {
    if (!/^(Big)?(Int|Uint)/.test(kindOf(array))) {
      const message = "The data argument must be an integer-type TypedArray";
      throw failure(message, "TypeMismatchError", 17);
    }
    if (array.byteLength > MOST_RANDOM_VALUES) {
      throw failure("The requested length exceeds 65,536 bytes", "QuotaExceededError", 22);
    }
    return randomFillSync(array);
  }

  randomUUID() {
    return randomUUID();
  }
}
for (const { name, prototype } of [Crypto, SubtleCrypto]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

exports.crypto = new Crypto();
