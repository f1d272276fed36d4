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

// The word of a source that has the iterator's buffer, or `undefined`.
const SOURCE_BUFFER = SOURCE_NEXT + 1;

// The private key of that buffer, once an iterator has one.
let symbolBuffer = undefined;

// One of node's iterators says that its `next` does no more than give `values[at++]` in a settled
// promise, while over `least` of them are left. A loop may then take those without waiting.
function offerBufferedValues(iterator, buffer) {
  symbolBuffer ??= createSymbol("buffer", true);
  __define(toObject(iterator), symbolBuffer, { next: iterator.next, buffer });
}

function bufferOfIterator(iterator, next) {
  if (symbolBuffer === undefined || __class(iterator) !== CLASS_OBJECT) return undefined;
  const offer = hasOwn(iterator, symbolBuffer) ? iterator[symbolBuffer] : undefined;
  return offer !== undefined && offer.next === next ? offer.buffer : undefined;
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
  const buffer = bufferOfIterator(iterator, next);
  const source = __allocate(KIND_BLOCK, SOURCE_BUFFER);
  __poke(source, SOURCE_BUFFER, buffer);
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

// Skipping an `await` cannot be seen unless another job would have run during it.
function takeValueAtHand(run) {
  if (run.isAtStart) {
    run.isAtStart = false;
    return run.first;
  }
  const { buffer } = run;
  const mustWait =
    microtasks.first !== undefined || buffer.values.length - buffer.at <= buffer.least;
  return mustWait ? __hole : buffer.values[buffer.at++];
}

// An iteration source of the value, and of those after it that need no waiting for.
function valuesAtHand(first, buffer) {
  const spare = buffer === undefined ? 0 : (buffer.values.length - buffer.at - buffer.least) | 0;
  if (spare <= 0 || microtasks.first !== undefined) return [first];
  const run = { first, isAtStart: true, buffer };
  const source = __allocate(KIND_BLOCK, SOURCE_EXPECTED);
  __poke(source, SOURCE_ITERATOR, run);
  __poke(source, SOURCE_IS_DONE, false);
  __poke(source, SOURCE_STEP, takeValueAtHand);
  __poke(source, SOURCE_EXPECTED, spare + 1);
  return source;
}

// A loop that can be split passes its source, and gets the values at hand in place of the one.
function valueOrHole(result, source) {
  if (requireIteratorResult(result).done) return __hole;
  if (source === undefined) return result.value;
  return valuesAtHand(result.value, __peek(source, SOURCE_BUFFER));
}
