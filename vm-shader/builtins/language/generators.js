// Generator objects. One has finished once its `GENERATOR_FRAME` is `undefined`.

const GENERATOR_STATE = GENERATOR_RESUME_MODE + 1;
// During `yield*`, the iteration source that resumptions are passed to.
const GENERATOR_DELEGATE = GENERATOR_RESUME_MODE + 2;

const GENERATOR_STARTING = 0;
const GENERATOR_PAUSED = 1;
const GENERATOR_RUNNING = 2;

function newGenerator(kind, frame, prototype) {
  const generator = __allocateObject(kind, prototype, 0);
  __poke(generator, GENERATOR_FRAME, frame);
  __poke(generator, GENERATOR_STATE, GENERATOR_STARTING);
  return generator;
}

function createGenerator(frame, callee) {
  const prototype = prototypeFromConstructor(callee, generatorPrototype);
  return newGenerator(CLASS_GENERATOR, frame, prototype);
}

function delegateTo(generator, iterable) {
  const isAsync = __class(generator) === CLASS_ASYNC_GENERATOR;
  const source = isAsync ? openAsyncIterator(iterable) : openIteratorSource(iterable);
  __store(generator, GENERATOR_DELEGATE, source);
}

// The method of a source's iterator that takes this kind of resumption. It is a hole if the
// iterator lacks `throw` or `return`.
function resumingMethod(source, mode) {
  if (mode === RESUME_NEXT) return __peek(source, SOURCE_NEXT);
  const name = mode === RESUME_THROW ? "throw" : "return";
  return getMethod(__peek(source, SOURCE_ITERATOR), name) ?? __hole;
}

function requireIteratorResult(result) {
  if (!__hasTag(result, TAG_OBJECT)) throwBadIteratorResult(result);
  return result;
}

function missingThrowError() {
  return newTypeError("The iterator does not provide a 'throw' method");
}

function wrongReceiverError(kind, methodName, receiver) {
  const method = `[${kind}].prototype.${methodName}`;
  return newTypeError(
    `Method ${method} called on incompatible receiver ${describeValue(receiver)}`,
  );
}

// Marks the generator as running. Returns false if it has finished, or does so by not starting.
function beginResumption(generator, mode) {
  if (mode !== RESUME_NEXT && __load(generator, GENERATOR_STATE) === GENERATOR_STARTING) {
    __store(generator, GENERATOR_FRAME, undefined);
  }
  __store(generator, GENERATOR_STATE, GENERATOR_RUNNING);
  return __load(generator, GENERATOR_FRAME) !== undefined;
}

function resumeGenerator(generator, mode, value, methodName) {
  if (__class(generator) !== CLASS_GENERATOR) {
    throw wrongReceiverError("Generator", methodName, generator);
  }
  if (__load(generator, GENERATOR_STATE) === GENERATOR_RUNNING) {
    throwTypeError("Generator is already running");
  }
  let result = undefined;
  try {
    if (beginResumption(generator, mode)) result = runGenerator(generator, mode, value);
    else if (mode === RESUME_THROW) throw value;
    else result = { value: mode === RESUME_RETURN ? value : undefined, done: true };
  } finally {
    __store(generator, GENERATOR_STATE, GENERATOR_PAUSED);
    if (result === undefined) __store(generator, GENERATOR_FRAME, undefined);
  }
  return result;
}

// Runs the generator and its delegates until one of them yields. Returns the iterator result.
function runGenerator(generator, mode, value) {
  for (;;) {
    const source = __load(generator, GENERATOR_DELEGATE);
    if (source !== undefined) {
      try {
        const result = sendToDelegate(source, mode, value);
        if (result !== undefined) {
          if (!result.done) return result;
          value = result.value;
          if (mode === RESUME_THROW) mode = RESUME_NEXT;
        }
      } catch (error) {
        mode = RESUME_THROW;
        value = error;
      }
      __store(generator, GENERATOR_DELEGATE, undefined);
    }
    value = resumeCoroutine(generator, mode, value);
    if (__load(generator, GENERATOR_DELEGATE) === undefined) {
      return { value, done: __load(generator, GENERATOR_FRAME) === undefined };
    }
    mode = RESUME_NEXT;
    value = undefined;
  }
}

// Gives the delegate's result, or `undefined` if it has no `return` to pass a return to.
function sendToDelegate(source, mode, value) {
  const iterator = __peek(source, SOURCE_ITERATOR);
  const method = resumingMethod(source, mode);
  if (!__hasTag(method, TAG_HOLE)) return requireIteratorResult(__call(method, iterator, value));
  if (mode === RESUME_RETURN) return undefined;
  closeIteratorObject(iterator);
  throw missingThrowError();
}

defineMethods(generatorPrototype, {
  next(value) {
    return resumeGenerator(this, RESUME_NEXT, value, "next");
  },
  return(value) {
    return resumeGenerator(this, RESUME_RETURN, value, "return");
  },
  throw(exception) {
    return resumeGenerator(this, RESUME_THROW, exception, "throw");
  },
});
defineToStringTag(generatorPrototype, "Generator");
