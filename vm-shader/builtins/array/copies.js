// The array methods that copy elements into a new array.

// Copies `count` elements, leaving holes where the source has none.
function definePresent(result, to, source, from, count) {
  for (let k = 0; k < count; k++) {
    const value = __getPresent(source, from + k);
    if (!__hasTag(value, TAG_HOLE)) __define(result, to + k, value);
  }
}

// The result of `slice` and `splice`.
function sliceElements(object, length, start, count, species) {
  if (species === undefined && isPlainArrayOf(object, length)) {
    return copyElements(object, start, count);
  }
  const result = newArrayOfSpecies(species, count);
  definePresent(result, 0, object, start, count);
  result.length = count;
  return result;
}

function isConcatSpreadable(value) {
  if (!__hasTag(value, TAG_OBJECT)) return false;
  const spreadable = value[symbolIsConcatSpreadable];
  return spreadable === undefined ? isArray(value) : !!spreadable;
}

// Adds one argument of `concat` at `index`, and returns the next index. `isOwn` says that no
// script can have seen the result.
function concatItem(result, isOwn, index, item) {
  if (!isConcatSpreadable(item)) {
    checkGrownLength(index, 1);
    __define(result, index, item);
    return index + 1;
  }
  const length = lengthOfArrayLike(item);
  const end = index + length;
  if (isOwn && __isPlainArray(item) && __isPlainArray(result) && end <= MAX_BLOCK_LENGTH) {
    const block = reserveElements(result, end);
    __copyWords(block, (index + 1) | 0, __load(item, ARRAY_ELEMENTS), 1, length | 0);
    __store(result, ARRAY_LENGTH, end | 0);
  } else {
    checkGrownLength(index, length);
    definePresent(result, index, item, 0, length);
  }
  return end;
}

defineMethods(arrayPrototype, {
  slice(start, end) {
    const object = __isPlainArray(this) ? this : toObject(this);
    const length = lengthOfArrayLike(object);
    start = start === undefined ? 0 : relativeIndex(start, length, 0);
    end = end === undefined ? length : relativeIndex(end, length, length);
    return sliceElements(object, length, start, __max(end - start, 0), arraySpecies(object));
  },
  concat(item, ...surplus) {
    const count = __argumentCount();
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "concat");
    const species = arraySpecies(object);
    const isOwn = species === undefined;
    const result = isOwn ? [] : __construct(species, species, 0);
    if (isOwn && __isPlainArray(object)) {
      expectElements(result, object.length + (__isPlainArray(item) ? item.length : count));
    }
    let length = concatItem(result, isOwn, 0, object);
    if (count > 0) length = concatItem(result, isOwn, length, item);
    for (let k = 1; k < count; k++) length = concatItem(result, isOwn, length, surplus[k - 1]);
    if (!isOwn || result.length !== length) result.length = length;
    return result;
  },
  toReversed() {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    const result = newArray(length);
    for (let k = 0; k < length; k++) __define(result, k, object[length - 1 - k]);
    return result;
  },
  toSpliced(start, count, ...items) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    start = relativeIndex(start, length, 0);
    count = spliceCount(__argumentCount(), count, length - start);
    const growth = items.length - count;
    checkGrownLength(length, growth);
    const result = newArray(length + growth);
    for (let k = 0; k < start; k++) __define(result, k, object[k]);
    for (let k = 0; k < items.length; k++) __define(result, start + k, items[k]);
    for (let k = start + count; k < length; k++) __define(result, k + growth, object[k]);
    return result;
  },
  with(index, value) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    const relative = toIntegerOrInfinity(index);
    index = relative < 0 ? length + relative : relative;
    if (index < 0 || index >= length) throwRangeError(`Invalid index : ${relative}`);
    const result = newArray(length);
    for (let k = 0; k < length; k++) __define(result, k, k === index ? value : object[k]);
    return result;
  },
});
