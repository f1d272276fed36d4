// `DataView`. Its fields are a typed array's, except that the first is a `Uint8Array` of its range.

const DATA_VIEW_BYTES = TYPED_DATA;

const dataViewPrototype = newObject(objectPrototype);

function DataView(buffer, byteOffset = undefined, byteLength = undefined) {
  if (new.target === undefined) throwNeedsNew("DataView");
  if (__class(buffer) !== CLASS_ARRAY_BUFFER) {
    throwTypeError("First argument to DataView constructor must be an ArrayBuffer");
  }
  const offset = toIndexOrNegative(byteOffset);
  const available = bufferByteLength(buffer) - offset;
  if (offset < 0 || available < 0) throwStartOffset(byteOffset);
  const length = byteLength === undefined ? available : toIndexOrNegative(byteLength);
  if (length < 0 || length > available) {
    throwRangeError("Invalid DataView length " + describeValue(byteLength));
  }
  const prototype = prototypeFromConstructor(new.target, dataViewPrototype);
  const view = __allocateObject(CLASS_DATA_VIEW, prototype, 0);
  __store(view, DATA_VIEW_BYTES, newTypedView(CLASS_UINT8, buffer, offset, length));
  __poke(view, TYPED_LENGTH, length | 0);
  __poke(view, TYPED_BYTE_OFFSET, offset | 0);
  __store(view, TYPED_BUFFER, buffer);
  return view;
}

function dataViewField(view, field, name) {
  if (__class(view) !== CLASS_DATA_VIEW) throwWrongReceiver("get DataView.prototype." + name, view);
  return __peek(view, field);
}

function throwViewOffset() {
  throwRangeError("Offset is outside the bounds of the DataView");
}

// Checks the receiver and converts the offset. The end of the range is checked on access.
function viewOffset(view, offset, method) {
  if (__class(view) !== CLASS_DATA_VIEW) throwWrongReceiver("DataView.prototype." + method, view);
  if (!__hasTag(offset, TAG_INT)) offset = toIndexOrNegative(offset);
  if (offset < 0) throwViewOffset();
  return offset;
}

// Up to four bytes as an int.
function readViewBits(view, offset, size, isLittleEndian) {
  const end = offset + size;
  if (end > __peek(view, TYPED_LENGTH)) throwViewOffset();
  const bytes = __peek(view, DATA_VIEW_BYTES);
  let bits = 0;
  if (isLittleEndian) for (let k = end - 1; k >= offset; k--) bits = (bits << 8) | bytes[k];
  else for (let k = offset; k < end; k++) bits = (bits << 8) | bytes[k];
  return bits;
}

function writeViewBits(view, offset, size, bits, isLittleEndian) {
  const end = offset + size;
  if (end > __peek(view, TYPED_LENGTH)) throwViewOffset();
  const bytes = __peek(view, DATA_VIEW_BYTES);
  if (isLittleEndian) for (let k = offset; k < end; k++, bits >>= 8) bytes[k] = bits;
  else for (let k = end - 1; k >= offset; k--, bits >>= 8) bytes[k] = bits;
}

function readViewValue(view, offset, kind, isLittleEndian) {
  const size = TYPED_KIND_SIZES[kind - CLASS_INT8];
  if (size < 8) {
    const bits = readViewBits(view, offset, size, isLittleEndian);
    if (kind === CLASS_FLOAT32) return __fromFloat32Bits(bits);
    if (kind === CLASS_INT8) return (bits << 24) >> 24;
    if (kind === CLASS_INT16) return (bits << 16) >> 16;
    return kind === CLASS_UINT32 ? bits >>> 0 : bits;
  }
  const high = readViewBits(view, isLittleEndian ? offset + 4 : offset, 4, isLittleEndian);
  const low = readViewBits(view, isLittleEndian ? offset : offset + 4, 4, isLittleEndian);
  if (kind !== CLASS_FLOAT64) return bigIntFromWords(high, low, kind === CLASS_BIGINT64);
  const magnitude = high & 0x7fffffff;
  const isNaN = magnitude > 0x7ff00000 || (magnitude === 0x7ff00000 && low !== 0);
  return isNaN ? NaN : __fromBits(high, low);
}

function writeViewValue(view, offset, kind, value, isLittleEndian) {
  value = kind < CLASS_BIGINT64 ? +value : toBigInt(value);
  const size = TYPED_KIND_SIZES[kind - CLASS_INT8];
  if (size < 8) {
    const bits = kind === CLASS_FLOAT32 ? __toFloat32Bits(value) : value | 0;
    return writeViewBits(view, offset, size, bits, isLittleEndian);
  }
  if (offset + size > __peek(view, TYPED_LENGTH)) throwViewOffset();
  const isFloat = kind === CLASS_FLOAT64;
  const high = isFloat ? __highBits(__toDouble(value)) : bigIntWord(value, 1);
  const low = isFloat ? __lowBits(__toDouble(value)) : bigIntWord(value, 0);
  writeViewBits(view, offset, 4, isLittleEndian ? low : high, isLittleEndian);
  writeViewBits(view, offset + 4, 4, isLittleEndian ? high : low, isLittleEndian);
}

function defineViewMethods(kind, getter, setter) {
  defineMethods(dataViewPrototype, {
    [getter](offset, isLittleEndian = undefined) {
      return readViewValue(this, viewOffset(this, offset, getter), kind, isLittleEndian);
    },
    [setter](offset, value, isLittleEndian = undefined) {
      writeViewValue(this, viewOffset(this, offset, setter), kind, value, isLittleEndian);
    },
  });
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
});
defineViewMethods(CLASS_INT8, "getInt8", "setInt8");
defineViewMethods(CLASS_UINT8, "getUint8", "setUint8");
defineViewMethods(CLASS_INT16, "getInt16", "setInt16");
defineViewMethods(CLASS_UINT16, "getUint16", "setUint16");
defineViewMethods(CLASS_INT32, "getInt32", "setInt32");
defineViewMethods(CLASS_UINT32, "getUint32", "setUint32");
defineViewMethods(CLASS_FLOAT32, "getFloat32", "setFloat32");
defineViewMethods(CLASS_FLOAT64, "getFloat64", "setFloat64");
defineViewMethods(CLASS_BIGINT64, "getBigInt64", "setBigInt64");
defineViewMethods(CLASS_BIGUINT64, "getBigUint64", "setBigUint64");
defineToStringTag(dataViewPrototype, "DataView");
defineGlobal("DataView", DataView);
