// The iteration sources of `for await` and of `yield*` in async generators.

defineMethods(asyncIteratorPrototype, {
  [symbolAsyncIterator]() {
    return this;
  },
});

// Wraps an ordinary iterator, whose source is the wrapper's `source`. Scripts never see one.
const syncWrapperPrototype = {
  next(value) {
    return resumeWrapped(this.source, RESUME_NEXT, __argumentCount() > 0 ? [value] : []);
  },
  return(value) {
    return resumeWrapped(this.source, RESUME_RETURN, __argumentCount() > 0 ? [value] : []);
  },
  throw(exception) {
    return resumeWrapped(this.source, RESUME_THROW, [exception]);
  },
};

function resumeWrapped(source, mode, values) {
  const promise = newPromise();
  try {
    const method = resumingMethod(source, mode);
    if (!__hasTag(method, TAG_HOLE)) {
      const iterator = __peek(source, SOURCE_ITERATOR);
      const result = requireIteratorResult(__callList(method, iterator, values));
      const done = !!result.done;
      performThen(promiseResolve(result.value), (value) => ({ value, done }), undefined, promise);
    } else if (mode === RESUME_RETURN) {
      resolvePromise(promise, iteratorResult(values.length > 0 ? values[0] : undefined, true));
    } else {
      rejectPromise(promise, values[0]);
    }
  } catch (error) {
    rejectPromise(promise, error);
  }
  return promise;
}

function openAsyncIterator(iterable) {
  const isNullish = iterable === undefined || iterable === null;
  const method = isNullish ? undefined : getMethod(iterable, symbolAsyncIterator);
  let iterator;
  if (method === undefined) {
    iterator = newObject(syncWrapperPrototype);
    __define(iterator, "source", openIteratorSource(iterable));
  } else {
    iterator = __call(method, iterable);
    if (!__hasTag(iterator, TAG_OBJECT)) {
      throwTypeError("Result of the Symbol.asyncIterator method is not an object");
    }
  }
  const next = iterator.next;
  const source = __allocate(KIND_BLOCK, SOURCE_NEXT);
  __poke(source, SOURCE_ITERATOR, iterator);
  __poke(source, SOURCE_NEXT, next);
  return source;
}

function stepAsyncIterator(source) {
  return __call(__peek(source, SOURCE_NEXT), __peek(source, SOURCE_ITERATOR));
}

function returnAsyncIterator(source) {
  const method = resumingMethod(source, RESUME_RETURN);
  return __hasTag(method, TAG_HOLE) ? method : __call(method, __peek(source, SOURCE_ITERATOR));
}

function valueOrHole(result) {
  return requireIteratorResult(result).done ? __hole : result.value;
}
