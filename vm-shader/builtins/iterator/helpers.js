// The methods that make one iterator from another. Each gives a *helper*.

const HELPER_SOURCE = OBJECT_FIELDS;
// `(helper, source)` gives the next value or a hole. It is `undefined` once the helper is done.
const HELPER_ADVANCE = OBJECT_FIELDS + 1;
const HELPER_IS_RUNNING = OBJECT_FIELDS + 2;
// The source that `flatMap` is in the middle of, or `undefined`.
const HELPER_INNER_SOURCE = OBJECT_FIELDS + 3;

const iteratorHelperPrototype = newObject(iteratorPrototype);

function newIteratorHelper(iterator, advance) {
  const source = newIteratorSource(iterator);
  const helper = __allocateObject(CLASS_ITERATOR_HELPER, iteratorHelperPrototype, 0);
  __store(helper, HELPER_SOURCE, source);
  __store(helper, HELPER_ADVANCE, advance);
  return helper;
}

// Gives what `work(helper, source)` does, which ends the helper if it is a hole or an exception.
function runHelper(helper, work) {
  if (__load(helper, HELPER_IS_RUNNING)) throwTypeError("Generator is already running");
  if (__load(helper, HELPER_ADVANCE) === undefined) return __hole;
  const source = __peek(helper, HELPER_SOURCE);
  let value = __hole;
  __store(helper, HELPER_IS_RUNNING, true);
  try {
    value = work(helper, source);
  } finally {
    if (__hasTag(value, TAG_HOLE)) {
      // Only an exception leaves the source open.
      closeSource(source, true);
      __store(helper, HELPER_ADVANCE, undefined);
    }
    __store(helper, HELPER_IS_RUNNING, undefined);
  }
  return value;
}

function stepHelper(helper) {
  return runHelper(helper, __load(helper, HELPER_ADVANCE));
}

function closeHelper(helper, source) {
  const inner = __load(helper, HELPER_INNER_SOURCE);
  if (inner !== undefined) closeSource(inner);
  closeSource(source);
  return __hole;
}

// Steps the source without reading its value. Returns whether it had one.
function skipInSource(source) {
  __store(source, SOURCE_IS_DONE, true);
  const result = __call(__peek(source, SOURCE_NEXT), __peek(source, SOURCE_ITERATOR));
  if (requireIteratorResult(result).done) return false;
  __store(source, SOURCE_IS_DONE, false);
  return true;
}

// The count for `take` or `drop`. A wrong one closes the iterator.
function toIteratorLimit(iterator, limit, method) {
  requireObject(iterator, "Iterator.prototype." + method);
  try {
    const number = +limit;
    if (number > -1) return toIntegerOrInfinity(number);
    throwRangeError(describeValue(limit) + " must be positive");
  } catch (error) {
    closeIteratorQuietly(iterator);
    throw error;
  }
}

defineIterator(iteratorHelperPrototype, CLASS_ITERATOR_HELPER, "Iterator Helper", stepHelper);
defineMethods(iteratorHelperPrototype, {
  return() {
    if (__class(this) !== CLASS_ITERATOR_HELPER) {
      throwWrongReceiver("Iterator Helper.prototype.return", this);
    }
    runHelper(this, closeHelper);
    return iteratorResult(undefined, true);
  },
});

defineMethods(iteratorPrototype, {
  map(callback) {
    requireIteratorCallback(this, callback, "map");
    let k = 0;
    return newIteratorHelper(this, (helper, source) => {
      const value = takeFromSource(source);
      return __hasTag(value, TAG_HOLE) ? value : callback(value, k++);
    });
  },
  filter(predicate) {
    requireIteratorCallback(this, predicate, "filter");
    let k = 0;
    return newIteratorHelper(this, (helper, source) => {
      for (;;) {
        const value = takeFromSource(source);
        if (__hasTag(value, TAG_HOLE) || predicate(value, k++)) return value;
      }
    });
  },
  take(limit) {
    let left = toIteratorLimit(this, limit, "take");
    return newIteratorHelper(this, (helper, source) =>
      left-- > 0 ? takeFromSource(source) : closeHelper(helper, source),
    );
  },
  drop(limit) {
    let left = toIteratorLimit(this, limit, "drop");
    return newIteratorHelper(this, (helper, source) => {
      for (; left > 0; left--) if (!skipInSource(source)) return __hole;
      return takeFromSource(source);
    });
  },
  flatMap(callback) {
    requireIteratorCallback(this, callback, "flatMap");
    let k = 0;
    return newIteratorHelper(this, (helper, source) => {
      for (;;) {
        const inner = __load(helper, HELPER_INNER_SOURCE);
        const innerValue = inner === undefined ? __hole : takeFromSource(inner);
        if (!__hasTag(innerValue, TAG_HOLE)) return innerValue;
        const value = takeFromSource(source);
        if (__hasTag(value, TAG_HOLE)) return value;
        const mapped = requireObject(callback(value, k++), "Iterator.prototype.flatMap");
        __store(helper, HELPER_INNER_SOURCE, openFlattenable(mapped));
      }
    });
  },
});
