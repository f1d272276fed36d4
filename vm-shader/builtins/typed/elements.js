// The kinds of typed array, and their elements. A *kind* is the `CLASS_*` of a typed array.

// These are indexed by `kind - CLASS_INT8`.
const TYPED_KIND_NAMES = [
  "Int8Array",
  "Uint8Array",
  "Uint8ClampedArray",
  "Int16Array",
  "Uint16Array",
  "Int32Array",
  "Uint32Array",
  "Float32Array",
  "Float64Array",
  "Float16Array",
  "BigInt64Array",
  "BigUint64Array",
];
const TYPED_KIND_SIZES = [1, 1, 1, 2, 2, 4, 4, 4, 8, 2, 8, 8];
const typedKindPrototypes = [];
const typedKindConstructors = [];

function isTypedArray(value) {
  const kind = __class(value);
  return kind >= CLASS_INT8 && kind <= CLASS_BIGUINT64;
}

// Whether it is an attached typed array with no properties of its own, and the original `length`.
function isPlainTypedArray(value) {
  const kind = __class(value);
  if (kind < CLASS_INT8 || kind > CLASS_BIGUINT64) return false;
  return (
    __lowBits(__load(value, 0)) === ROOT_SHAPES + kind * SHAPE_WORDS &&
    __load(value, OBJECT_PROTOTYPE) === typedKindPrototypes[kind - CLASS_INT8] &&
    isProtected(PROTECT_TYPED_LENGTH) &&
    !isDetachedView(value)
  );
}

function typedArrayName(array) {
  return TYPED_KIND_NAMES[__class(array) - CLASS_INT8];
}

function typedElementSize(array) {
  return TYPED_KIND_SIZES[__class(array) - CLASS_INT8];
}

function holdsBigInts(array) {
  return __class(array) >= CLASS_BIGINT64;
}

function requireSameContent(array, other) {
  if (holdsBigInts(array) === holdsBigInts(other)) return;
  throwTypeError("Cannot mix BigInt and other types, use explicit conversions");
}

// The length of the receiver of a typed array method.
function typedLength(array, method) {
  const kind = __class(array);
  if (kind < CLASS_INT8 || kind > CLASS_BIGUINT64) throwNotTypedArray();
  if (isDetachedView(array)) throwDetachedArray(method);
  return __peek(array, TYPED_LENGTH);
}

function throwNotTypedArray() {
  throwTypeError("this is not a typed array.");
}

// A typed array with the standard prototype, over a range that the caller has checked.
function newTypedView(kind, buffer, byteOffset, length) {
  const array = __allocateObject(kind, typedKindPrototypes[kind - CLASS_INT8], 0);
  __store(array, TYPED_DATA, __peek(buffer, BUFFER_DATA));
  __poke(array, TYPED_LENGTH, length | 0);
  __poke(array, TYPED_BYTE_OFFSET, byteOffset | 0);
  __store(array, TYPED_BUFFER, buffer);
  return array;
}

function newTypedArray(kind, length) {
  const buffer = newArrayBuffer(arrayBufferPrototype, length * TYPED_KIND_SIZES[kind - CLASS_INT8]);
  return newTypedView(kind, buffer, 0, length);
}

// IsValidIntegerIndex
function isTypedIndex(array, index) {
  if (!(index >= 0 && index < viewLength(array))) return false;
  return __hasTag(index, TAG_INT) || ((index | 0) === index && 1 / index > 0);
}

function toTypedElement(array, value) {
  return holdsBigInts(array) ? toBigInt(value) : +value;
}

// The low and high halves of an 8-byte element.
function elementHalves(array, index) {
  const byteOffset = __peek(array, TYPED_BYTE_OFFSET) + index * 8;
  return newTypedView(CLASS_INT32, __peek(array, TYPED_BUFFER), byteOffset, 2);
}

// The elements of a `Float16Array` as their bits.
function halfBitsOf(array) {
  const buffer = __peek(array, TYPED_BUFFER);
  const byteOffset = __peek(array, TYPED_BYTE_OFFSET);
  return newTypedView(CLASS_UINT16, buffer, byteOffset, __peek(array, TYPED_LENGTH));
}

function clampToByte(number) {
  if (!(number > 0)) return 0;
  return number >= 255 ? 255 : roundHalfToEven(number);
}

// For a small number that is not negative.
function roundHalfToEven(number) {
  const whole = number | 0;
  const fraction = number - whole;
  return fraction > 0.5 || (fraction === 0.5 && whole & 1) ? whole + 1 : whole;
}

// These two are the kernel's slow paths, so they give it only the forms that it handles itself.
function typedGet(array, index) {
  if (!isTypedIndex(array, index)) return undefined;
  const kind = __class(array);
  if (kind <= CLASS_FLOAT64) return array[index | 0];
  if (kind === CLASS_FLOAT16) return fromHalfBits(halfBitsOf(array)[index | 0]);
  const halves = elementHalves(array, index);
  return bigIntFromWords(halves[1], halves[0], kind === CLASS_BIGINT64);
}

function typedSet(array, index, value) {
  const kind = __class(array);
  value = kind < CLASS_BIGINT64 ? +value : toBigInt(value);
  if (!isTypedIndex(array, index)) return;
  if (kind >= CLASS_BIGINT64) {
    const halves = elementHalves(array, index);
    halves[0] = bigIntWord(value, 0);
    halves[1] = bigIntWord(value, 1);
    return;
  }
  if (kind === CLASS_FLOAT16) {
    halfBitsOf(array)[index | 0] = toHalfBits(value);
    return;
  }
  if (kind === CLASS_UINT8_CLAMPED) value = clampToByte(value);
  else if (kind < CLASS_FLOAT32) value |= 0;
  array[index | 0] = value;
}
