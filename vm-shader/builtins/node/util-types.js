// `util.types`.
"use strict";

const { isAsyncFunction, isGeneratorFunction, kindOf, unbox } = require("./engine");
const { declareMissing } = require("./errors");

const KINDS = `ArrayBuffer BigInt64Array BigUint64Array DataView Date Float32Array Float64Array
  Int16Array Int32Array Int8Array Map MapIterator Promise Proxy RegExp Set SetIterator Uint16Array
  Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet`;

const isOfKind = (kind) => (value) => kindOf(value) === kind;

for (const kind of KINDS.split(/\s+/)) exports["is" + kind] = isOfKind(kind);
for (const type of ["BigInt", "Boolean", "Number", "String", "Symbol"]) {
  exports[`is${type}Object`] = (value) =>
    kindOf(value) === "Boxed" && typeof unbox(value) === type.toLowerCase();
}
Object.assign(exports, {
  isAnyArrayBuffer: isOfKind("ArrayBuffer"),
  isArgumentsObject: isOfKind("Arguments"),
  isArrayBufferView: (value) => ArrayBuffer.isView(value),
  isAsyncFunction,
  isBoxedPrimitive: isOfKind("Boxed"),
  isExternal: isOfKind("External"),
  isGeneratorFunction,
  isGeneratorObject: isOfKind("Generator"),
  isNativeError: isOfKind("Error"),
  isSharedArrayBuffer: isOfKind("SharedArrayBuffer"),
  isTypedArray: (value) => ArrayBuffer.isView(value) && kindOf(value) !== "DataView",
});
declareMissing(exports, "util.types", "isCryptoKey isKeyObject isModuleNamespaceObject");
