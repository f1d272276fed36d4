// The array methods that change their receiver. Each has a short path for plain arrays, and then
// follows the specification for any other object.

// Trimming uses up capacity, so a short queue is quicker with its elements moved down.
const SHORT_SHIFT_LENGTH = 16;

// Copies a property, or its absence.
function moveProperty(object, to, from) {
  const value = __getPresent(object, from);
  if (__hasTag(value, TAG_HOLE)) delete object[to];
  else object[to] = value;
}

// Replaces `removed` elements of any array-like with `items`, and returns its new length.
function replaceProperties(object, length, start, removed, items) {
  const growth = items.length - removed;
  if (growth < 0) {
    for (let k = start + removed; k < length; k++) moveProperty(object, k + growth, k);
    for (let k = length - 1; k >= length + growth; k--) delete object[k];
  } else if (growth > 0) {
    for (let k = length - 1; k >= start + removed; k--) moveProperty(object, k + growth, k);
  }
  for (let k = 0; k < items.length; k++) object[start + k] = items[k];
  object.length = length + growth;
  return length + growth;
}

function pushProperties(object, items) {
  const length = lengthOfArrayLike(object);
  if (length + items.length > MAX_ARRAY_LIKE_LENGTH) {
    const action = `Pushing ${items.length} elements on an array-like of length ${length}`;
    throwTypeError(action + " is disallowed, as the total surpasses 2**53-1");
  }
  return replaceProperties(object, length, length, 0, items);
}

function popProperty(object) {
  const length = lengthOfArrayLike(object);
  const value = length === 0 ? undefined : object[length - 1];
  if (length !== 0) delete object[length - 1];
  object.length = __max(length - 1, 0);
  return value;
}

// `push` for all but one item on a plain array.
function pushAll(receiver, count, first, surplus) {
  if (!__isPlainArray(receiver)) {
    return pushProperties(toObject(receiver), allArguments(count, first, surplus));
  }
  if (count === 0) return receiver.length;
  __append(receiver, first);
  for (let k = 0; k < count - 2; k++) __append(receiver, surplus[k]);
  return __append(receiver, surplus[count - 2]);
}

// How many elements `splice` and `toSpliced` take out, given how many arguments they got.
function spliceCount(argumentCount, count, available) {
  if (argumentCount < 2) return argumentCount === 0 ? 0 : available;
  return __min(__max(toIntegerOrInfinity(count), 0), available);
}

function checkGrownLength(length, growth) {
  if (length + growth > MAX_ARRAY_LIKE_LENGTH) throwTypeError("Invalid array length");
}

function reverseProperties(object, length) {
  for (let low = 0, high = length - 1; low < high; low++, high--) {
    const lowValue = __getPresent(object, low);
    const highValue = __getPresent(object, high);
    if (!__hasTag(highValue, TAG_HOLE)) object[low] = highValue;
    else if (!__hasTag(lowValue, TAG_HOLE)) delete object[low];
    if (!__hasTag(lowValue, TAG_HOLE)) object[high] = lowValue;
    else if (!__hasTag(highValue, TAG_HOLE)) delete object[high];
  }
  return object;
}

// Reverses the words from `low` to `high`, inclusive.
function reverseWords(block, low, high) {
  for (; low < high; low++, high--) {
    const value = __load(block, low);
    __store(block, low, __load(block, high));
    __store(block, high, value);
  }
}

// Removes the first word of a plain array's block. A long one is trimmed: its header moves up a
// word, and leaves behind that of an empty block for any dead register that still points there.
function dropFirstElement(array, length) {
  const block = __load(array, ARRAY_ELEMENTS);
  if (length <= SHORT_SHIFT_LENGTH || (__inLane() && __lowBits(block) < ARENA_BASE)) {
    __copyWords(block, 1, block, 2, length - 1);
    __store(block, length, __hole);
    return;
  }
  if (!__inLane() && ((__lowBits(block) + 1) & (PAGE_WORDS - 1)) === 0) __host.keepHere(block);
  __poke(block, 1, __fromBits(KIND_BLOCK, (__length(block) - 1) | 0));
  __poke(block, 0, __fromBits(KIND_BLOCK, 0));
  __store(array, ARRAY_ELEMENTS, __fromBits(TAG_BLOCK, (__lowBits(block) + 1) | 0));
}

defineMethods(arrayPrototype, {
  // In a lane the new length may be a token, so it is only ever returned.
  push(item, ...surplus) {
    const count = __argumentCount();
    if (count === 1 && __isPlainArray(this)) return __append(this, item);
    return pushAll(this, count, item, surplus);
  },
  pop() {
    if (__isPlainArray(this)) {
      const length = __load(this, ARRAY_LENGTH);
      if (length === 0) return undefined;
      const block = __load(this, ARRAY_ELEMENTS);
      const value = __load(block, length);
      __store(block, length, __hole);
      __store(this, ARRAY_LENGTH, length - 1);
      return __hasTag(value, TAG_HOLE) ? undefined : value;
    }
    return popProperty(toObject(this));
  },
  shift() {
    if (__isPlainArray(this)) {
      const length = __load(this, ARRAY_LENGTH);
      if (length === 0) return undefined;
      const value = this[0];
      dropFirstElement(this, length);
      __store(this, ARRAY_LENGTH, length - 1);
      return value;
    }
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    const value = length === 0 ? undefined : object[0];
    replaceProperties(object, length, 0, __min(length, 1), []);
    return value;
  },
  unshift(item, ...surplus) {
    const items = allArguments(__argumentCount(), item, surplus);
    if (__isPlainArray(this) && this.length + items.length <= MAX_BLOCK_LENGTH) {
      replaceElements(this, 0, 0, items);
      return this.length;
    }
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    checkGrownLength(length, items.length);
    return replaceProperties(object, length, 0, 0, items);
  },
  splice(start, count, ...items) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    start = relativeIndex(start, length, 0);
    count = spliceCount(__argumentCount(), count, length - start);
    checkGrownLength(length, items.length - count);
    const species = arraySpecies(object);
    const removed = sliceElements(object, length, start, count, species);
    if (isPlainArrayOf(object, length) && length + items.length <= MAX_BLOCK_LENGTH) {
      replaceElements(object, start | 0, count | 0, items);
    } else {
      replaceProperties(object, length, start, count, items);
    }
    return removed;
  },
  reverse() {
    if (__isPlainArray(this)) {
      reverseWords(__load(this, ARRAY_ELEMENTS), 1, this.length);
      return this;
    }
    const object = toObject(this);
    return reverseProperties(object, lengthOfArrayLike(object));
  },
  fill(value, start = undefined, end = undefined) {
    if (__isPlainArray(this) && start === undefined && end === undefined) {
      __fillWords(__load(this, ARRAY_ELEMENTS), 1, value, __load(this, ARRAY_LENGTH));
      return this;
    }
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    start = relativeIndex(start, length, 0);
    end = relativeIndex(end, length, length);
    if (start < end && isPlainArrayOf(object, length)) {
      __fillWords(__load(object, ARRAY_ELEMENTS), (start + 1) | 0, value, (end - start) | 0);
    } else {
      for (let k = start; k < end; k++) object[k] = value;
    }
    return object;
  },
  copyWithin(target, start, end = undefined) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    const to = relativeIndex(target, length, 0);
    const from = relativeIndex(start, length, 0);
    const count = __min(relativeIndex(end, length, length) - from, length - to);
    if (count > 0 && isPlainArrayOf(object, length)) {
      moveElements(__load(object, ARRAY_ELEMENTS), to | 0, from | 0, count | 0);
    } else if (from < to && to < from + count) {
      for (let k = count - 1; k >= 0; k--) moveProperty(object, to + k, from + k);
    } else {
      for (let k = 0; k < count; k++) moveProperty(object, to + k, from + k);
    }
    return object;
  },
});
