// The accessors of typed arrays, and the methods that take no callback.

// Filling fewer elements than this is quicker one by one.
const WORD_FILL_MIN_LENGTH = 32;

function typedField(array, field, name) {
  if (!isTypedArray(array)) throwWrongReceiver("get TypedArray.prototype." + name, array);
  return field !== TYPED_BUFFER && isDetachedView(array) ? 0 : __peek(array, field);
}

// Fills a range with whole words where it can, and returns where that ended. The first word is
// filled by element and then doubled, so that raw bits never sit in a register.
function fillTypedWords(array, value, start, end) {
  const size = typedElementSize(array);
  const offset = __peek(array, TYPED_BYTE_OFFSET);
  const firstWord = (offset + start * size + 7) >> 3;
  const wordCount = ((offset + end * size) >> 3) - firstWord;
  const seedEnd = (firstWord * 8 + 8 - offset) / size;
  for (let k = start; k < seedEnd; k++) array[k] = value;
  const data = __peek(array, TYPED_DATA);
  for (let done = 1; done < wordCount; done += done) {
    const count = __min(done, wordCount - done) | 0;
    __copyWords(data, firstWord + done + 1, data, firstWord + 1, count);
  }
  return (((firstWord + wordCount) * 8 - offset) / size) | 0;
}

function setFromTypedArray(target, offset, source) {
  const count = typedLength(source, "set");
  requireSameContent(target, source);
  if (offset + count > __peek(target, TYPED_LENGTH)) throwRangeError("offset is out of bounds");
  const buffer = __peek(target, TYPED_BUFFER);
  if (buffer === __peek(source, TYPED_BUFFER)) {
    if (__class(target) === __class(source)) {
      const size = typedElementSize(target);
      const to = __peek(target, TYPED_BYTE_OFFSET) + offset * size;
      return moveBytes(buffer, to, buffer, __peek(source, TYPED_BYTE_OFFSET), count * size);
    }
    source = convertTypedArray(__class(source), source);
  }
  copyTypedElements(target, offset, source, 0, count);
}

function reverseTypedArray(array, length) {
  for (let low = 0, high = length - 1; low < high; low++, high--) {
    const value = array[low];
    array[low] = array[high];
    array[high] = value;
  }
  return array;
}

function newTypedIterator(array, kind, method) {
  typedLength(array, method);
  return newArrayIterator(array, kind);
}

defineMethods(typedArrayPrototype, {
  get buffer() {
    return typedField(this, TYPED_BUFFER, "buffer");
  },
  get byteLength() {
    return typedField(this, TYPED_LENGTH, "byteLength") * typedElementSize(this);
  },
  get byteOffset() {
    return typedField(this, TYPED_BYTE_OFFSET, "byteOffset");
  },
  get length() {
    return typedField(this, TYPED_LENGTH, "length");
  },
  get [symbolToStringTag]() {
    return isTypedArray(this) ? typedArrayName(this) : undefined;
  },
  entries() {
    return newTypedIterator(this, ITERATE_ENTRIES, "entries");
  },
  keys() {
    return newTypedIterator(this, ITERATE_KEYS, "keys");
  },
  values() {
    return newTypedIterator(this, ITERATE_VALUES, "values");
  },
  at(index) {
    return elementAt(this, typedLength(this, "at"), index);
  },
  includes(search, from = undefined) {
    return includesElement(this, typedLength(this, "includes"), search, from);
  },
  indexOf(search, from = undefined) {
    const length = typedLength(this, "indexOf");
    if (length === 0) return -1;
    let k = relativeIndex(from, length, 0);
    if (isDetachedView(this)) return -1;
    for (; k < length; k++) if (this[k] === search) return k;
    return -1;
  },
  lastIndexOf(search, from = undefined) {
    let k = lastSearchIndex(typedLength(this, "lastIndexOf"), __argumentCount(), from);
    if (isDetachedView(this)) return -1;
    for (; k >= 0; k--) if (this[k] === search) return k;
    return -1;
  },
  join(separator) {
    return joinElements(this, typedLength(this, "join"), separator, undefined);
  },
  toLocaleString(locales = undefined, options = undefined) {
    return joinElements(this, typedLength(this, "toLocaleString"), ",", { locales, options });
  },
  copyWithin(target, start, end = undefined) {
    const length = typedLength(this, "copyWithin");
    const to = relativeIndex(target, length, 0);
    const from = relativeIndex(start, length, 0);
    const count = __min(relativeIndex(end, length, length) - from, length - to);
    if (count <= 0) return this;
    if (isDetachedView(this)) throwDetachedArray("copyWithin");
    const size = typedElementSize(this);
    const buffer = __peek(this, TYPED_BUFFER);
    const offset = __peek(this, TYPED_BYTE_OFFSET);
    moveBytes(buffer, offset + to * size, buffer, offset + from * size, count * size);
    return this;
  },
  fill(value, start = undefined, end = undefined) {
    const length = typedLength(this, "fill");
    if (!__isNumber(value) || holdsBigInts(this)) value = toTypedElement(this, value);
    start = start === undefined ? 0 : relativeIndex(start, length, 0) | 0;
    end = end === undefined ? length : relativeIndex(end, length, length) | 0;
    if (isDetachedView(this)) throwDetachedArray("fill");
    if (!__inLane() && end - start >= WORD_FILL_MIN_LENGTH) {
      start = fillTypedWords(this, value, start, end);
    }
    for (let k = start; k < end; k++) this[k] = value;
    return this;
  },
  reverse() {
    return reverseTypedArray(this, typedLength(this, "reverse"));
  },
  set(source, offset = undefined) {
    if (!isTypedArray(this)) throwNotTypedArray();
    if (!__hasTag(offset, TAG_INT)) offset = toIntegerOrInfinity(offset);
    if (offset < 0) throwRangeError("offset is out of bounds");
    const length = typedLength(this, "set");
    if (isTypedArray(source)) return setFromTypedArray(this, offset, source);
    source = toObject(source);
    const count = lengthOfArrayLike(source);
    if (offset + count > length) throwRangeError("offset is out of bounds");
    for (let k = 0; k < count; k++) this[offset + k] = source[k];
  },
  slice(start, end) {
    const length = typedLength(this, "slice");
    start = relativeIndex(start, length, 0);
    const count = __max(relativeIndex(end, length, length) - start, 0);
    const result = newTypedOfSpecies(this, count, "slice");
    if (count > 0 && isDetachedView(this)) throwDetachedArray("slice");
    copyTypedElements(result, 0, this, start, count);
    return result;
  },
  subarray(start, end) {
    if (!isTypedArray(this)) throwNotTypedArray();
    const length = viewLength(this);
    start = relativeIndex(start, length, 0);
    const count = __max(relativeIndex(end, length, length) - start, 0);
    const buffer = __peek(this, TYPED_BUFFER);
    const byteOffset = __peek(this, TYPED_BYTE_OFFSET) + start * typedElementSize(this);
    const species = typedSpecies(this);
    if (species === undefined) {
      if (isDetachedView(this)) throwDetached("Construct");
      return newTypedView(__class(this), buffer, byteOffset, count);
    }
    const result = __construct(species, species, buffer, byteOffset, count);
    if (!isTypedArray(result)) throwWrongReceiver("%TypedArray%.prototype.subarray", result);
    if (isDetachedView(result)) throwDetachedArray("subarray");
    requireSameContent(result, this);
    return result;
  },
  toReversed() {
    const length = typedLength(this, "toReversed");
    return reverseTypedArray(convertTypedArray(__class(this), this), length);
  },
  with(index, value) {
    const length = typedLength(this, "with");
    index = toIntegerOrInfinity(index);
    if (index < 0) index += length;
    value = toTypedElement(this, value);
    if (index < 0 || index >= viewLength(this)) throwRangeError("Invalid typed array index");
    const result = convertTypedArray(__class(this), this);
    result[index] = value;
    return result;
  },
});
defineData(typedArrayPrototype, "toString", arrayPrototype.toString, PROPERTY_HIDDEN);
defineData(typedArrayPrototype, symbolIterator, typedArrayPrototype.values, PROPERTY_HIDDEN);

protect(typedArrayPrototype, "length", PROTECT_TYPED_LENGTH);
protect(typedArrayPrototype, symbolIterator, PROTECT_ARRAY_ITERATION);
