// Array iterators, and the protectors that let compiled code do without them.

const ITERATE_KEYS = 0;
const ITERATE_VALUES = 1;
const ITERATE_ENTRIES = 2;

// `undefined` once the iterator is done.
const ARRAY_ITERATOR_TARGET = OBJECT_FIELDS;
const ARRAY_ITERATOR_INDEX = OBJECT_FIELDS + 1;
const ARRAY_ITERATOR_KIND = OBJECT_FIELDS + 2;

const arrayIteratorPrototype = newObject(iteratorPrototype);

function newArrayIterator(target, kind) {
  const iterator = __allocateObject(CLASS_ARRAY_ITERATOR, arrayIteratorPrototype, 0);
  __store(iterator, ARRAY_ITERATOR_TARGET, target);
  __poke(iterator, ARRAY_ITERATOR_INDEX, 0);
  __poke(iterator, ARRAY_ITERATOR_KIND, kind);
  return iterator;
}

function throwWrongReceiver(method, receiver) {
  throwTypeError(`Method ${method} called on incompatible receiver ${describeValue(receiver)}`);
}

function iteratedLength(target) {
  if (!isTypedArray(target)) return lengthOfArrayLike(target);
  if (isDetachedView(target)) throwDetached("Array Iterator.prototype.next");
  return __peek(target, TYPED_LENGTH);
}

defineIterator(arrayIteratorPrototype, CLASS_ARRAY_ITERATOR, "Array Iterator", (iterator) => {
  const target = __load(iterator, ARRAY_ITERATOR_TARGET);
  if (target === undefined) return __hole;
  const index = __load(iterator, ARRAY_ITERATOR_INDEX);
  if (index >= (__class(target) === CLASS_ARRAY ? target.length : iteratedLength(target))) {
    __store(iterator, ARRAY_ITERATOR_TARGET, undefined);
    return __hole;
  }
  __store(iterator, ARRAY_ITERATOR_INDEX, index + 1);
  const kind = __peek(iterator, ARRAY_ITERATOR_KIND);
  if (kind === ITERATE_KEYS) return index;
  return kind === ITERATE_VALUES ? target[index] : [index, target[index]];
});

defineMethods(arrayPrototype, {
  keys() {
    return newArrayIterator(toObject(this), ITERATE_KEYS);
  },
  entries() {
    return newArrayIterator(toObject(this), ITERATE_ENTRIES);
  },
  values() {
    return newArrayIterator(toObject(this), ITERATE_VALUES);
  },
});
const originalArrayValues = arrayPrototype.values;
defineData(arrayPrototype, symbolIterator, originalArrayValues, PROPERTY_HIDDEN);
defineData(
  arrayPrototype,
  symbolUnscopables,
  {
    __proto__: null,
    at: true,
    copyWithin: true,
    entries: true,
    fill: true,
    find: true,
    findIndex: true,
    findLast: true,
    findLastIndex: true,
    flat: true,
    flatMap: true,
    includes: true,
    keys: true,
    toReversed: true,
    toSorted: true,
    toSpliced: true,
    values: true,
  },
  PROPERTY_CONFIGURABLE,
);

protect(arrayPrototype, symbolIterator, PROTECT_ARRAY_ITERATION);
protect(arrayIteratorPrototype, "next", PROTECT_ARRAY_ITERATION);
protect(arrayIteratorPrototype, "return", PROTECT_ARRAY_ITERATION);
protect(iteratorPrototype, "return", PROTECT_ARRAY_ITERATION);
protect(objectPrototype, "return", PROTECT_ARRAY_ITERATION);
protect(arrayPrototype, "constructor", PROTECT_ARRAY_SPECIES);
protect(Array, symbolSpecies, PROTECT_ARRAY_SPECIES);
