// `Iterator`, `Iterator.from`, and the methods that use an iterator up.

const ITERATOR_WRAPPER_SOURCE = OBJECT_FIELDS;

const iteratorWrapperPrototype = newObject(iteratorPrototype);

function Iterator() {
  const target = new.target;
  if (target === undefined) throwNeedsNew("Iterator");
  if (target === Iterator) throwTypeError("Abstract class Iterator not directly constructable");
  return newObject(prototypeFromConstructor(target, iteratorPrototype));
}

// GetIteratorFlattenable: a source for an iterable, or for an iterator that is not one.
function openFlattenable(value) {
  const method = getMethod(value, symbolIterator);
  const iterator = method === undefined ? value : __call(method, value);
  if (!__hasTag(iterator, TAG_OBJECT)) throwTypeError(describeValue(value) + " is not iterable");
  return newIteratorSource(iterator);
}

// Checks what a method that takes a function has been given. A wrong argument closes the iterator.
function requireIteratorCallback(iterator, callback, method) {
  if (!__hasTag(iterator, TAG_OBJECT)) requireObject(iterator, "Iterator.prototype." + method);
  if (isCallable(callback)) return;
  closeIteratorQuietly(iterator);
  throwTypeError(describeTypedValue(callback) + " is not a function");
}

// Lets `for…of` go through an iterator that may not be iterable.
function iterableOver(iterator) {
  return { [symbolIterator]: () => iterator };
}

// The first value for which the predicate's truth is `wanted`, or a hole.
function searchIterator(iterator, predicate, wanted, method) {
  requireIteratorCallback(iterator, predicate, method);
  let k = 0;
  for (const value of iterableOver(iterator)) if (!!predicate(value, k++) === wanted) return value;
  return __hole;
}

// These two properties are accessors, so that a frozen prototype does not stop assignments to them.
function setOnIterator(receiver, key, value, setterName) {
  requireObject(receiver, setterName);
  if (receiver === iteratorPrototype) {
    const name = describeValue(key);
    throwTypeError(`Cannot assign to read only property '${name}' of object '[object Object]'`);
  }
  if (hasOwn(receiver, key)) receiver[key] = value;
  else __define(receiver, key, value);
}

function wrappedSource(wrapper, method) {
  if (__class(wrapper) === CLASS_ITERATOR_WRAPPER) return __peek(wrapper, ITERATOR_WRAPPER_SOURCE);
  throwWrongReceiver("%WrapForValidIteratorPrototype%." + method, wrapper);
}

defineConstructor(Iterator, iteratorPrototype);
defineMethods(Iterator, {
  from(value) {
    if (!__hasTag(value, TAG_STRING)) requireObject(value, "Iterator.from");
    const source = openFlattenable(value);
    const iterator = __peek(source, SOURCE_ITERATOR);
    if (hasInChain(iterator, iteratorPrototype)) return iterator;
    const wrapper = __allocateObject(CLASS_ITERATOR_WRAPPER, iteratorWrapperPrototype, 0);
    __store(wrapper, ITERATOR_WRAPPER_SOURCE, source);
    return wrapper;
  },
});
defineGlobal("Iterator", Iterator);

defineMethods(iteratorWrapperPrototype, {
  next() {
    const source = wrappedSource(this, "next");
    return __call(__peek(source, SOURCE_NEXT), __peek(source, SOURCE_ITERATOR));
  },
  return() {
    const iterator = __peek(wrappedSource(this, "return"), SOURCE_ITERATOR);
    const method = getMethod(iterator, "return");
    return method === undefined ? iteratorResult(undefined, true) : __call(method, iterator);
  },
});

defineMethods(iteratorPrototype, {
  get constructor() {
    return Iterator;
  },
  set constructor(value) {
    setOnIterator(this, "constructor", value, "set Iterator.prototype.constructor");
  },
  reduce(callback, accumulator = undefined) {
    let hasStart = __argumentCount() >= 2;
    requireIteratorCallback(this, callback, "reduce");
    let k = 0;
    for (const value of iterableOver(this)) {
      accumulator = hasStart ? callback(accumulator, value, k) : value;
      hasStart = true;
      k++;
    }
    if (!hasStart) throwTypeError("Reduce of a done iterator with no initial value");
    return accumulator;
  },
  toArray() {
    return iteratorRest(newIteratorSource(requireObject(this, "Iterator.prototype.toArray")), 0);
  },
  forEach(callback) {
    requireIteratorCallback(this, callback, "forEach");
    let k = 0;
    for (const value of iterableOver(this)) callback(value, k++);
  },
  some(predicate) {
    return !__hasTag(searchIterator(this, predicate, true, "some"), TAG_HOLE);
  },
  every(predicate) {
    return __hasTag(searchIterator(this, predicate, false, "every"), TAG_HOLE);
  },
  find(predicate) {
    return fieldOr(searchIterator(this, predicate, true, "find"), undefined);
  },
  get [symbolToStringTag]() {
    return "Iterator";
  },
  set [symbolToStringTag](value) {
    setOnIterator(this, symbolToStringTag, value, "set Iterator.prototype[Symbol.toStringTag]");
  },
});
