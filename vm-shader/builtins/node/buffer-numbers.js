// The methods of `Buffer` that read and write numbers, such as `readUInt32BE`.
"use strict";

const { requireInteger, requireType, throwCoded, throwOutOfRange } = require("./errors");

const BYTE_ORDERS = [
  ["LE", true],
  ["BE", false],
];

// How many integers each number of bytes can hold.
const INTEGER_COUNTS = [1, 2 ** 8, 2 ** 16, 2 ** 24, 2 ** 32, 2 ** 40, 2 ** 48];

function requireRoom(buffer, offset, size) {
  const last = buffer.length - size;
  if (offset >>> 0 === offset && offset <= last) return;
  if (last < 0 && Number.isInteger(offset)) {
    const message = "Attempt to access memory outside buffer bounds";
    throwCoded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message);
  }
  requireInteger(offset, "offset", 0, last);
}

function throwValueRange(value, size, isSigned) {
  const n = typeof value === "bigint" ? "n" : "";
  const bits = size * 8 - (isSigned ? 1 : 0);
  const power = `2${n} ** ${bits}${n}`;
  const range =
    size > 4
      ? `>= ${isSigned ? `-(${power})` : "0" + n} and < ${power}`
      : `>= ${isSigned ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`;
  throwOutOfRange("value", range, value);
}

function readInteger(buffer, offset, size, isSigned, isLittle) {
  requireRoom(buffer, offset, size);
  const step = isLittle ? -1 : 1;
  let at = isLittle ? offset + size - 1 : offset;
  let value = isSigned ? (buffer[at] << 24) >> 24 : buffer[at];
  for (let k = 1; k < size; k++) value = value * 256 + buffer[(at += step)];
  return value;
}

function writeInteger(buffer, value, offset, size, isSigned, isLittle) {
  value = +value;
  const limit = isSigned ? INTEGER_COUNTS[size] / 2 : INTEGER_COUNTS[size];
  if (value > limit - 1 || value < (isSigned ? -limit : 0)) throwValueRange(value, size, isSigned);
  requireRoom(buffer, offset, size);
  value = Math.trunc(value);
  for (let k = 0; k < size; k++, value = Math.floor(value / 256)) {
    buffer[offset + (isLittle ? k : size - 1 - k)] = value;
  }
  return offset + size;
}

// Node spells the unsigned ones both ways.
function definePair(name, read, write) {
  for (const spelling of [name, name.replace("UInt", "Uint")]) {
    exports["read" + spelling] = read;
    exports["write" + spelling] = write;
  }
}

function defineInteger(name, size, isSigned, isLittle) {
  definePair(
    name,
    function (offset = 0) {
      return readInteger(this, offset, size, isSigned, isLittle);
    },
    function (value, offset = 0) {
      return writeInteger(this, value, offset, size, isSigned, isLittle);
    },
  );
}

function defineAnyWidth(name, isSigned, isLittle) {
  const checked = (size) => requireInteger(size, "byteLength", 1, 6);
  definePair(
    name,
    function (offset, size) {
      return readInteger(this, offset, checked(size), isSigned, isLittle);
    },
    function (value, offset, size) {
      return writeInteger(this, value, offset, checked(size), isSigned, isLittle);
    },
  );
}

// `type` is as `DataView` names it.
function defineViewed(name, type, size, isLittle, check) {
  const { ["get" + type]: get, ["set" + type]: set } = DataView.prototype;
  const viewAt = (buffer, offset) => {
    requireRoom(buffer, offset, size);
    return new DataView(buffer.buffer, buffer.byteOffset + offset, size);
  };
  definePair(
    name,
    function (offset = 0) {
      return get.call(viewAt(this, offset), 0, isLittle);
    },
    function (value, offset = 0) {
      check?.(value);
      set.call(viewAt(this, offset), 0, value, isLittle);
      return offset + size;
    },
  );
}

for (const isSigned of [true, false]) {
  const kind = isSigned ? "Int" : "UInt";
  const wrap = isSigned ? BigInt.asIntN : BigInt.asUintN;
  const check = (value) => {
    if (wrap(64, requireType(value, "value", "bigint")) !== value) {
      throwValueRange(value, 8, isSigned);
    }
  };
  defineInteger(kind + "8", 1, isSigned, true);
  for (const [order, isLittle] of BYTE_ORDERS) {
    defineInteger(`${kind}16${order}`, 2, isSigned, isLittle);
    defineInteger(`${kind}32${order}`, 4, isSigned, isLittle);
    defineAnyWidth(kind + order, isSigned, isLittle);
    defineViewed(`Big${kind}64${order}`, isSigned ? "BigInt64" : "BigUint64", 8, isLittle, check);
  }
}
for (const [order, isLittle] of BYTE_ORDERS) {
  defineViewed("Float" + order, "Float32", 4, isLittle);
  defineViewed("Double" + order, "Float64", 8, isLittle);
}
