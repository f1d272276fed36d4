// The slow paths of iteration. A *source* is an array or typed array that is read by index, or a
// block with these words and the two that `layout.rs` names.

const SOURCE_ITERATOR = 1;
const SOURCE_NEXT = 2;
// The `step` of `defineIterator` if the source's `next` is the original, or else a hole.
const SOURCE_STEP = 5;
// A guess at how many values it has. It serves as a loop's bound, so that a long loop is offered
// for a launch.
const SOURCE_EXPECTED = 6;
const UNKNOWN_COUNT = 1 << 29;

// By class: `{next, step}` for the built-in iterators, and holes for the rest.
const nativeIterators = __allocate(KIND_BLOCK, CLASS_COUNT);

const iteratorPrototype = newObject(objectPrototype);
defineMethods(iteratorPrototype, {
  [symbolIterator]() {
    return this;
  },
});

function iteratorResult(value, done) {
  return { value, done };
}

// Gives a built-in iterator's prototype its `next` and its tag. `step(iterator)` gives the next
// value or a hole, so loops that call it need no result objects.
function defineIterator(prototype, iteratorClass, tag, step) {
  defineMethods(prototype, {
    next() {
      if (__class(this) !== iteratorClass) throwWrongReceiver(tag + ".prototype.next", this);
      const value = step(this);
      return __hasTag(value, TAG_HOLE) ? { value: undefined, done: true } : { value, done: false };
    },
  });
  defineToStringTag(prototype, tag);
  __store(nativeIterators, iteratorClass + 1, { next: prototype.next, step });
}

function throwNotIterable(value, label) {
  if (label !== undefined) throwTypeError(label + " is not iterable");
  const subject = describeTypedValue(value);
  throwTypeError(subject + " is not iterable (cannot read property Symbol(Symbol.iterator))");
}

function throwBadIteratorResult(result) {
  throwTypeError(`Iterator result ${describeValue(result)} is not an object`);
}

function slowOpenIterator(iterable) {
  if (__hasTag(iterable, TAG_STRING) && iteratesAsList(iterable)) return listCodePoints(iterable);
  const method = iterable === undefined || iterable === null ? undefined : iterable[symbolIterator];
  if (!isCallable(method)) throwNotIterable(iterable, calleeLabel(__frameBase()));
  const iterator = __call(method, iterable);
  if (!__hasTag(iterator, TAG_OBJECT)) {
    throwTypeError("Result of the Symbol.iterator method is not an object");
  }
  return newIteratorSource(iterator);
}

// GetIteratorDirect
function newIteratorSource(iterator) {
  const next = iterator.next;
  const source = __allocate(KIND_BLOCK, SOURCE_EXPECTED);
  __poke(source, SOURCE_ITERATOR, iterator);
  __poke(source, SOURCE_NEXT, next);
  __poke(source, SOURCE_IS_DONE, false);
  __poke(source, SOURCE_EXPECTED, expectedCount(iterator));
  const native = __peek(nativeIterators, __class(iterator) + 1);
  if (!__hasTag(native, TAG_HOLE) && native.next === next) __poke(source, SOURCE_STEP, native.step);
  return source;
}

function expectedCount(iterator) {
  const kind = __class(iterator);
  if (kind === CLASS_MAP_ITERATOR || kind === CLASS_SET_ITERATOR) {
    const table = __load(iterator, TABLE_ITERATOR_TABLE);
    return table === undefined ? 0 : tableSize(table);
  }
  if (kind !== CLASS_ARRAY_ITERATOR) return UNKNOWN_COUNT;
  const target = __load(iterator, ARRAY_ITERATOR_TARGET);
  if (target === undefined) return 0;
  if (isTypedArray(target)) return __peek(target, TYPED_LENGTH);
  return __class(target) === CLASS_ARRAY ? target.length | 0 : UNKNOWN_COUNT;
}

// A source that is always a block. A string's original iterator cannot tell it from its wrapper.
function openIteratorSource(iterable) {
  const isListed = __hasTag(iterable, TAG_STRING) && iteratesAsList(iterable);
  return slowOpenIterator(isListed ? toObject(iterable) : iterable);
}

function slowIteratorBound(source, index) {
  if (!__hasTag(source, TAG_BLOCK)) {
    // An iterator that has ended does not mind that its array is detached later.
    const hasEnded = isTypedArray(source) && index > __peek(source, TYPED_LENGTH);
    return hasEnded ? 0 : iteratedLength(source);
  }
  if (__load(source, SOURCE_IS_DONE)) return 0;
  __store(source, SOURCE_IS_DONE, true);
  const step = __peek(source, SOURCE_STEP);
  if (__hasTag(step, TAG_HOLE)) {
    const result = __call(__peek(source, SOURCE_NEXT), __peek(source, SOURCE_ITERATOR));
    if (!__hasTag(result, TAG_OBJECT)) throwBadIteratorResult(result);
    if (result.done) return 0;
    __store(source, SOURCE_VALUE, result.value);
  } else {
    const value = step(__peek(source, SOURCE_ITERATOR));
    if (__hasTag(value, TAG_HOLE)) return 0;
    __store(source, SOURCE_VALUE, value);
  }
  __store(source, SOURCE_IS_DONE, false);
  const expected = __peek(source, SOURCE_EXPECTED);
  return index < expected ? expected : index + 1;
}

function slowIteratorValue(source, index) {
  return __hasTag(source, TAG_BLOCK) ? __load(source, SOURCE_VALUE) : source[index];
}

function slowIteratorTake(source, index) {
  return slowIteratorBound(source, index) > index ? slowIteratorValue(source, index) : undefined;
}

// The next value of a source that is a block, or a hole once it is done.
function takeFromSource(source) {
  return slowIteratorBound(source, 0) > 0 ? __load(source, SOURCE_VALUE) : __hole;
}

function iteratorRest(source, index) {
  const rest = [];
  for (; slowIteratorBound(source, index) > index; index++) {
    __append(rest, slowIteratorValue(source, index));
  }
  return rest;
}

function slowCloseIterator(source, unused, unusedThird, isThrowing) {
  if (!__hasTag(source, TAG_BLOCK) || __load(source, SOURCE_IS_DONE)) return;
  __store(source, SOURCE_IS_DONE, true);
  const iterator = __peek(source, SOURCE_ITERATOR);
  if (isThrowing) closeIteratorQuietly(iterator);
  else closeIteratorObject(iterator);
}

function closeIteratorQuietly(iterator) {
  try {
    closeIteratorObject(iterator);
  } catch {
    // The exception that is already on its way wins.
  }
}

function closeSource(source, isThrowing = false) {
  slowCloseIterator(source, undefined, undefined, isThrowing);
}

function closeIteratorObject(iterator) {
  const method = getMethod(iterator, "return");
  if (method === undefined) return;
  const result = __call(method, iterator);
  if (!__hasTag(result, TAG_OBJECT)) throwBadIteratorResult(result);
}
