// `DataView`. Its fields are a typed array's, except that the first is a `Uint8Array` of its range.

const DATA_VIEW_BYTES = TYPED_DATA;

const dataViewPrototype = newObject(objectPrototype);

function DataView(buffer, byteOffset = undefined, byteLength = undefined) {
  if (new.target === undefined) throwNeedsNew("DataView");
  if (__class(buffer) !== CLASS_ARRAY_BUFFER) {
    throwTypeError("First argument to DataView constructor must be an ArrayBuffer");
  }
  const offset = toIndexOrNegative(byteOffset);
  if (offset < 0) throwStartOffset(byteOffset);
  if (isDetachedBuffer(buffer)) throwDetached("DataView constructor");
  const available = bufferByteLength(buffer) - offset;
  if (available < 0) throwStartOffset(byteOffset);
  const length = byteLength === undefined ? available : toIndexOrNegative(byteLength);
  if (length < 0 || length > available) {
    throwRangeError("Invalid DataView length " + describeValue(byteLength));
  }
  const prototype = prototypeFromConstructor(new.target, dataViewPrototype);
  if (isDetachedBuffer(buffer)) throwDetached("DataView constructor");
  const view = __allocateObject(CLASS_DATA_VIEW, prototype, 0);
  __store(view, DATA_VIEW_BYTES, newTypedView(CLASS_UINT8, buffer, offset, length));
  __poke(view, TYPED_LENGTH, length | 0);
  __poke(view, TYPED_BYTE_OFFSET, offset | 0);
  __store(view, TYPED_BUFFER, buffer);
  return view;
}

function dataViewField(view, field, name) {
  if (__class(view) !== CLASS_DATA_VIEW) throwWrongReceiver("get DataView.prototype." + name, view);
  if (field !== TYPED_BUFFER && isDetachedView(view))
    throwDetached("get DataView.prototype." + name);
  return __peek(view, field);
}

function throwViewOffset() {
  throwRangeError("Offset is outside the bounds of the DataView");
}

// Checks the receiver and converts the offset. The end of the range is checked on access.
function viewOffset(view, offset, method) {
  if (__class(view) === CLASS_DATA_VIEW && __hasTag(offset, TAG_INT) && offset >= 0) return offset;
  return convertViewOffset(view, offset, method);
}

function convertViewOffset(view, offset, method) {
  if (__class(view) !== CLASS_DATA_VIEW) throwWrongReceiver("DataView.prototype." + method, view);
  offset = toIndexOrNegative(offset);
  if (offset < 0) throwViewOffset();
  return offset;
}

// The view's bytes, if it has `size` of them at `offset`.
function viewBytes(view, offset, size, method) {
  if (isDetachedView(view)) throwDetached("DataView.prototype." + method);
  if (offset > __peek(view, TYPED_LENGTH) - size) throwViewOffset();
  return __peek(view, DATA_VIEW_BYTES);
}

function readUint16(bytes, at, isLittleEndian) {
  return isLittleEndian ? bytes[at] | (bytes[at + 1] << 8) : (bytes[at] << 8) | bytes[at + 1];
}

function writeInt16(bytes, at, bits, isLittleEndian) {
  bytes[at] = isLittleEndian ? bits : bits >> 8;
  bytes[at + 1] = isLittleEndian ? bits >> 8 : bits;
}

function swapBytes(bits) {
  return (bits << 24) | ((bits & 0xff00) << 8) | ((bits >> 8) & 0xff00) | ((bits >> 24) & 0xff);
}

function readInt32(bytes, at, isLittleEndian) {
  const bits = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  return isLittleEndian ? bits : swapBytes(bits);
}

function writeInt32(bytes, at, bits, isLittleEndian) {
  if (!isLittleEndian) bits = swapBytes(bits);
  bytes[at] = bits;
  bytes[at + 1] = bits >> 8;
  bytes[at + 2] = bits >> 16;
  bytes[at + 3] = bits >> 24;
}

function readFloat64(bytes, at, isLittleEndian) {
  const high = readInt32(bytes, isLittleEndian ? at + 4 : at, isLittleEndian);
  const low = readInt32(bytes, isLittleEndian ? at : at + 4, isLittleEndian);
  const magnitude = high & 0x7fffffff;
  const isNaN = magnitude > 0x7ff00000 || (magnitude === 0x7ff00000 && low !== 0);
  return isNaN ? NaN : __fromBits(high, low);
}

function readBigInt64(bytes, at, isLittleEndian, signed) {
  const high = readInt32(bytes, isLittleEndian ? at + 4 : at, isLittleEndian);
  const low = readInt32(bytes, isLittleEndian ? at : at + 4, isLittleEndian);
  return bigIntFromWords(high, low, signed);
}

function writeHalves(bytes, at, high, low, isLittleEndian) {
  writeInt32(bytes, at, isLittleEndian ? low : high, isLittleEndian);
  writeInt32(bytes, at + 4, isLittleEndian ? high : low, isLittleEndian);
}

function writeFloat64(bytes, at, number, isLittleEndian) {
  writeHalves(
    bytes,
    at,
    __highBits(__toDouble(number)),
    __lowBits(__toDouble(number)),
    isLittleEndian,
  );
}

function writeBigInt64(bytes, at, value, isLittleEndian) {
  writeHalves(bytes, at, bigIntWord(value, 1), bigIntWord(value, 0), isLittleEndian);
}

defineConstructor(DataView, dataViewPrototype);
defineMethods(dataViewPrototype, {
  get buffer() {
    return dataViewField(this, TYPED_BUFFER, "buffer");
  },
  get byteLength() {
    return dataViewField(this, TYPED_LENGTH, "byteLength");
  },
  get byteOffset() {
    return dataViewField(this, TYPED_BYTE_OFFSET, "byteOffset");
  },
  getInt8(offset) {
    offset = viewOffset(this, offset, "getInt8");
    const bytes = viewBytes(this, offset, 1, "getInt8");
    return (bytes[offset] << 24) >> 24;
  },
  setInt8(offset, value) {
    offset = viewOffset(this, offset, "setInt8");
    value = +value;
    viewBytes(this, offset, 1, "setInt8")[offset] = value;
  },
  getUint8(offset) {
    offset = viewOffset(this, offset, "getUint8");
    const bytes = viewBytes(this, offset, 1, "getUint8");
    return bytes[offset];
  },
  setUint8(offset, value) {
    offset = viewOffset(this, offset, "setUint8");
    value = +value;
    viewBytes(this, offset, 1, "setUint8")[offset] = value;
  },
  getInt16(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getInt16");
    const bytes = viewBytes(this, offset, 2, "getInt16");
    return (readUint16(bytes, offset, isLittleEndian) << 16) >> 16;
  },
  setInt16(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setInt16");
    value = +value | 0;
    writeInt16(viewBytes(this, offset, 2, "setInt16"), offset, value, isLittleEndian);
  },
  getUint16(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getUint16");
    const bytes = viewBytes(this, offset, 2, "getUint16");
    return readUint16(bytes, offset, isLittleEndian);
  },
  setUint16(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setUint16");
    value = +value | 0;
    writeInt16(viewBytes(this, offset, 2, "setUint16"), offset, value, isLittleEndian);
  },
  getInt32(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getInt32");
    const bytes = viewBytes(this, offset, 4, "getInt32");
    return readInt32(bytes, offset, isLittleEndian);
  },
  setInt32(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setInt32");
    value = +value | 0;
    writeInt32(viewBytes(this, offset, 4, "setInt32"), offset, value, isLittleEndian);
  },
  getUint32(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getUint32");
    const bytes = viewBytes(this, offset, 4, "getUint32");
    return readInt32(bytes, offset, isLittleEndian) >>> 0;
  },
  setUint32(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setUint32");
    value = +value | 0;
    writeInt32(viewBytes(this, offset, 4, "setUint32"), offset, value, isLittleEndian);
  },
  getFloat16(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getFloat16");
    const bytes = viewBytes(this, offset, 2, "getFloat16");
    return fromHalfBits(readUint16(bytes, offset, isLittleEndian));
  },
  setFloat16(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setFloat16");
    value = toHalfBits(+value);
    writeInt16(viewBytes(this, offset, 2, "setFloat16"), offset, value, isLittleEndian);
  },
  getFloat32(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getFloat32");
    const bytes = viewBytes(this, offset, 4, "getFloat32");
    return __fromFloat32Bits(readInt32(bytes, offset, isLittleEndian));
  },
  setFloat32(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setFloat32");
    value = __toFloat32Bits(+value);
    writeInt32(viewBytes(this, offset, 4, "setFloat32"), offset, value, isLittleEndian);
  },
  getFloat64(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getFloat64");
    const bytes = viewBytes(this, offset, 8, "getFloat64");
    return readFloat64(bytes, offset, isLittleEndian);
  },
  setFloat64(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setFloat64");
    value = +value;
    writeFloat64(viewBytes(this, offset, 8, "setFloat64"), offset, value, isLittleEndian);
  },
  getBigInt64(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getBigInt64");
    const bytes = viewBytes(this, offset, 8, "getBigInt64");
    return readBigInt64(bytes, offset, isLittleEndian, true);
  },
  setBigInt64(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setBigInt64");
    value = toBigInt(value);
    writeBigInt64(viewBytes(this, offset, 8, "setBigInt64"), offset, value, isLittleEndian);
  },
  getBigUint64(offset, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "getBigUint64");
    const bytes = viewBytes(this, offset, 8, "getBigUint64");
    return readBigInt64(bytes, offset, isLittleEndian, false);
  },
  setBigUint64(offset, value, isLittleEndian = undefined) {
    offset = viewOffset(this, offset, "setBigUint64");
    value = toBigInt(value);
    writeBigInt64(viewBytes(this, offset, 8, "setBigUint64"), offset, value, isLittleEndian);
  },
});
defineToStringTag(dataViewPrototype, "DataView");
defineGlobal("DataView", DataView);
