// `ArrayBuffer`, and copying between buffers.

const MAX_BUFFER_BYTES = 0x7ffffff8;
const WIDE_COPY_MIN_BYTES = 16;

const arrayBufferPrototype = newObject(objectPrototype);

function newArrayBuffer(prototype, byteLength) {
  if (byteLength > MAX_BUFFER_BYTES) throwRangeError("Array buffer allocation failed");
  return bufferOfCell(prototype, __allocate(KIND_BYTES, byteLength | 0));
}

function bufferOfCell(prototype, data) {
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

// Copies upwards.
function copyBytes(target, to, source, from, count) {
  // A species can make `slice` copy onto its own source, and bytes then repeat one by one.
  const repeats = target === source && from < to && to < from + count;
  if (count >= WIDE_COPY_MIN_BYTES && !repeats && !__inLane()) {
    const head = (0 - to) & 7;
    const middle = (count - head) & ~7;
    copyFewBytes(target, to, source, from, head);
    copyWholeWords(target, to + head, source, from + head, middle);
    to += head + middle;
    from += head + middle;
    count -= head + middle;
  }
  copyFewBytes(target, to, source, from, count);
}

function copyFewBytes(target, to, source, from, count) {
  if (count === 0) return;
  const isWide = ((to | from | count) & 3) === 0;
  const kind = isWide ? CLASS_INT32 : CLASS_UINT8;
  const length = isWide ? count >> 2 : count;
  const targetView = newTypedView(kind, target, to, length);
  const sourceView = newTypedView(kind, source, from, length);
  for (let k = 0; k < length; k++) targetView[k] = sourceView[k];
}

// `to` and `count` are multiples of 8. It is for the spine only, since a launch checks whole words
// as values, and would count the bytes around the source as read.
function copyWholeWords(target, to, source, from, count) {
  if ((from & 7) === 0) {
    const targetData = __peek(target, BUFFER_DATA);
    const sourceData = __peek(source, BUFFER_DATA);
    __copyWords(targetData, (to >> 3) + 1, sourceData, (from >> 3) + 1, count >> 3);
    return;
  }
  const skipped = (from & 3) << 3;
  if (skipped === 0) return copyFewBytes(target, to, source, from, count);
  const length = count >> 2;
  const targetView = newTypedView(CLASS_INT32, target, to, length);
  const sourceView = newTypedView(CLASS_INT32, source, from & ~3, length + 1);
  let lower = sourceView[0];
  for (let k = 0; k < length; k++) {
    const upper = sourceView[k + 1];
    targetView[k] = (lower >>> skipped) | (upper << (32 - skipped));
    lower = upper;
  }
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

function requireAttachedBuffer(value, method) {
  requireArrayBuffer(value, method);
  if (isDetachedBuffer(value)) throwDetached(method);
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
    requireAttachedBuffer(this, "ArrayBuffer.prototype.slice");
    const length = bufferByteLength(this);
    start = relativeIndex(start, length, 0);
    const count = __max(relativeIndex(end, length, length) - start, 0);
    const species = speciesConstructor(this, ArrayBuffer);
    const result = __construct(species, species, count);
    requireAttachedBuffer(result, "ArrayBuffer.prototype.slice");
    if (result === this) {
      throwTypeError("ArrayBuffer subclass returned this from species constructor");
    }
    if (bufferByteLength(result) < count) {
      throwTypeError("Derived ArrayBuffer constructor created a buffer which was too small");
    }
    requireAttachedBuffer(this, "ArrayBuffer.prototype.slice");
    copyBytes(result, 0, this, start, count);
    return result;
  },
});
defineToStringTag(arrayBufferPrototype, "ArrayBuffer");
defineGlobal("ArrayBuffer", ArrayBuffer);
