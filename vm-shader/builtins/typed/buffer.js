// `ArrayBuffer`, and copying between buffers.

const MAX_BUFFER_BYTES = 0x7ffffff8;

const arrayBufferPrototype = newObject(objectPrototype);

function newArrayBuffer(prototype, byteLength) {
  if (byteLength > MAX_BUFFER_BYTES) throwRangeError("Array buffer allocation failed");
  const data = __allocate(KIND_BYTES, byteLength | 0);
  const buffer = __allocateObject(CLASS_ARRAY_BUFFER, prototype, 0);
  __store(buffer, BUFFER_DATA, data);
  return buffer;
}

function bufferByteLength(buffer) {
  return __length(__peek(buffer, BUFFER_DATA));
}

// ToIndex, but a value out of range gives -1, so that the caller can word the error.
function toIndexOrNegative(value) {
  const index = __hasTag(value, TAG_INT) ? value : toIntegerOrInfinity(value);
  return index < 0 || index > MAX_ARRAY_LIKE_LENGTH ? -1 : index;
}

// Copies upwards, in the widest units that both offsets allow. Whole words are for the spine only,
// since a launch checks them as values.
function copyBytes(target, to, source, from, count) {
  if (count >= 8 && ((to | from) & 7) === 0 && !__inLane()) {
    const targetData = __peek(target, BUFFER_DATA);
    const sourceData = __peek(source, BUFFER_DATA);
    __copyWords(targetData, (to >> 3) + 1, sourceData, (from >> 3) + 1, count >> 3);
    to += count & ~7;
    from += count & ~7;
    count &= 7;
  }
  if (count === 0) return;
  const isWide = ((to | from | count) & 3) === 0;
  const kind = isWide ? CLASS_INT32 : CLASS_UINT8;
  const length = isWide ? count >> 2 : count;
  const targetView = newTypedView(kind, target, to, length);
  const sourceView = newTypedView(kind, source, from, length);
  for (let k = 0; k < length; k++) targetView[k] = sourceView[k];
}

function cloneBytes(source, from, count) {
  const clone = newArrayBuffer(arrayBufferPrototype, count);
  copyBytes(clone, 0, source, from, count);
  return clone;
}

// `copyBytes` for ranges that may overlap.
function moveBytes(target, to, source, from, count) {
  if (target === source && from < to && to < from + count) {
    source = cloneBytes(source, from, count);
    from = 0;
  }
  copyBytes(target, to, source, from, count);
}

function ArrayBuffer(length, options = undefined) {
  if (new.target === undefined) throwNeedsNew("ArrayBuffer");
  length = toIndexOrNegative(length);
  if (length < 0) throwRangeError("Invalid array buffer length");
  if (__hasTag(options, TAG_OBJECT) && options.maxByteLength !== undefined) {
    throwUnsupported("Resizable ArrayBuffer");
  }
  return newArrayBuffer(prototypeFromConstructor(new.target, arrayBufferPrototype), length);
}

function requireArrayBuffer(value, method) {
  if (__class(value) !== CLASS_ARRAY_BUFFER) throwWrongReceiver(method, value);
}

defineConstructor(ArrayBuffer, arrayBufferPrototype);
defineMethods(ArrayBuffer, {
  isView(value) {
    return isTypedArray(value) || __class(value) === CLASS_DATA_VIEW;
  },
});
defineSpecies(ArrayBuffer);
defineMethods(arrayBufferPrototype, {
  get byteLength() {
    requireArrayBuffer(this, "get ArrayBuffer.prototype.byteLength");
    return bufferByteLength(this);
  },
  slice(start, end) {
    requireArrayBuffer(this, "ArrayBuffer.prototype.slice");
    const length = bufferByteLength(this);
    start = relativeIndex(start, length, 0);
    const count = __max(relativeIndex(end, length, length) - start, 0);
    const species = speciesConstructor(this, ArrayBuffer);
    const result = __construct(species, species, count);
    requireArrayBuffer(result, "ArrayBuffer.prototype.slice");
    if (result === this) {
      throwTypeError("ArrayBuffer subclass returned this from species constructor");
    }
    if (bufferByteLength(result) < count) {
      throwTypeError("Derived ArrayBuffer constructor created a buffer which was too small");
    }
    copyBytes(result, 0, this, start, count);
    return result;
  },
});
defineToStringTag(arrayBufferPrototype, "ArrayBuffer");
defineGlobal("ArrayBuffer", ArrayBuffer);
