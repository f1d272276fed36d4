// Detached buffers. Nothing lists a buffer's views, so they keep their fields, and each use asks the
// buffer once `PROTECT_NO_DETACHED` is broken.

function isDetachedBuffer(buffer) {
  return __lowBits(__peek(buffer, BUFFER_DATA)) === EMPTY_BLOCK;
}

// For a typed array or a `DataView`. It spells out `isProtected`, which saves each method a call.
function isDetachedView(view) {
  const protectors = __load(__fromBits(TAG_BLOCK, EMPTY_BLOCK), PROTECTORS);
  return (protectors & PROTECT_NO_DETACHED) === 0 && isDetachedBuffer(__peek(view, TYPED_BUFFER));
}

function viewLength(view) {
  return isDetachedView(view) ? 0 : __peek(view, TYPED_LENGTH);
}

function throwDetached(operation) {
  throwTypeError(`Cannot perform ${operation} on a detached ArrayBuffer`);
}

function throwDetachedArray(method) {
  throwDetached("%TypedArray%.prototype." + method);
}

// For an array or a typed array that has been read by index in place of an iterator.
function requireIterableStill(list) {
  if (isTypedArray(list) && isDetachedView(list)) throwDetached("Array Iterator.prototype.next");
}

function transferBuffer(buffer, newLength, method) {
  requireArrayBuffer(buffer, method);
  const length = newLength === undefined ? bufferByteLength(buffer) : toIndexOrNegative(newLength);
  if (length < 0) throwRangeError("Invalid array buffer length");
  if (isDetachedBuffer(buffer)) throwDetached(method);
  const oldLength = bufferByteLength(buffer);
  let result;
  if (length === oldLength) {
    result = bufferOfCell(arrayBufferPrototype, __peek(buffer, BUFFER_DATA));
  } else {
    result = newArrayBuffer(arrayBufferPrototype, length);
    copyBytes(result, 0, buffer, 0, __min(length, oldLength) | 0);
  }
  // Lanes take every length to be fixed, and the host call sends an iteration to the spine.
  __host.detachBuffer(buffer);
  breakProtector(PROTECT_NO_DETACHED);
  return result;
}

defineMethods(arrayBufferPrototype, {
  transfer(newLength = undefined) {
    return transferBuffer(this, newLength, "ArrayBuffer.prototype.transfer");
  },
  transferToFixedLength(newLength = undefined) {
    return transferBuffer(this, newLength, "ArrayBuffer.prototype.transferToFixedLength");
  },
  get detached() {
    requireArrayBuffer(this, "get ArrayBuffer.prototype.detached");
    return isDetachedBuffer(this);
  },
});
