// `util.types`.
"use strict";

const { kindOf } = require("./engine");
const { declareMissing } = require("./errors");

const KINDS = `ArrayBuffer BigInt64Array BigUint64Array DataView Date Float32Array Float64Array
  Int16Array Int32Array Int8Array Map Promise Proxy RegExp Set Uint16Array Uint32Array Uint8Array
  Uint8ClampedArray WeakMap WeakSet`;

const isOfKind = (kind) => (value) => kindOf(value) === kind;

for (const kind of KINDS.split(/\s+/)) exports["is" + kind] = isOfKind(kind);
Object.assign(exports, {
  isAnyArrayBuffer: isOfKind("ArrayBuffer"),
  isArgumentsObject: isOfKind("Arguments"),
  isArrayBufferView: (value) => ArrayBuffer.isView(value),
  isBoxedPrimitive: isOfKind("Boxed"),
  isNativeError: isOfKind("Error"),
  isTypedArray: (value) => ArrayBuffer.isView(value) && kindOf(value) !== "DataView",
});
declareMissing(
  exports,
  "util.types",
  `isAsyncFunction isBigIntObject isBooleanObject isGeneratorFunction isGeneratorObject
  isMapIterator isModuleNamespaceObject isNumberObject isSetIterator isSharedArrayBuffer
  isStringObject isSymbolObject`,
);
