// Finding an element by its index or its value, in arrays and typed arrays.

function elementAt(object, length, index) {
  if (!__hasTag(index, TAG_INT)) index = toIntegerOrInfinity(index);
  if (index < 0) index += length;
  return index >= 0 && index < length ? object[index] : undefined;
}

function includesElement(object, length, search, from) {
  if (length === 0) return false;
  let k = from === undefined ? 0 : relativeIndex(from, length, 0);
  if (search === search) {
    for (; k < length; k++) if (object[k] === search) return true;
    return false;
  }
  for (; k < length; k++) {
    const value = object[k];
    if (value !== value) return true;
  }
  return false;
}

// Where `lastIndexOf` starts. It may be negative.
function lastSearchIndex(length, argumentCount, from) {
  if (argumentCount < 2 || length === 0) return length - 1;
  from = toIntegerOrInfinity(from);
  return from < 0 ? length + from : __min(from, length - 1);
}

defineMethods(arrayPrototype, {
  at(index) {
    if (__isPlainArray(this)) return elementAt(this, this.length, index);
    const object = toObject(this);
    return elementAt(object, lengthOfArrayLike(object), index);
  },
  includes(search, from = undefined) {
    if (__isPlainArray(this)) return includesElement(this, this.length, search, from);
    const object = toObject(this);
    return includesElement(object, lengthOfArrayLike(object), search, from);
  },
  indexOf(search, from = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "indexOf");
    const length = lengthOfArrayLike(object);
    if (length === 0) return -1;
    for (let k = from === undefined ? 0 : relativeIndex(from, length, 0); k < length; k++) {
      if (__getPresent(object, k) === search) return k;
    }
    return -1;
  },
  lastIndexOf(search, from = undefined) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    for (let k = lastSearchIndex(length, __argumentCount(), from); k >= 0; k--) {
      if (__getPresent(object, k) === search) return k;
    }
    return -1;
  },
});
