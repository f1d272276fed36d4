// Async generator objects. They serve the requests in their queue one at a time, and count as
// running from the start of a request until its promise is settled.

// A record with the `first` and `last` of a linked list of requests.
const GENERATOR_QUEUE = GENERATOR_RESUME_MODE + 3;

function createAsyncGenerator(frame, callee) {
  const prototype = prototypeFromConstructor(callee, asyncGeneratorPrototype);
  const generator = newGenerator(CLASS_ASYNC_GENERATOR, frame, prototype);
  __store(generator, GENERATOR_QUEUE, { first: undefined, last: undefined });
  return generator;
}

function requestResumption(generator, mode, value, methodName) {
  const promise = newPromise();
  if (__class(generator) !== CLASS_ASYNC_GENERATOR) {
    rejectPromise(promise, wrongReceiverError("AsyncGenerator", methodName, generator));
    return promise;
  }
  const queue = __load(generator, GENERATOR_QUEUE);
  const request = { mode, value, promise, next: undefined };
  if (queue.first === undefined) queue.first = request;
  else queue.last.next = request;
  queue.last = request;
  if (__load(generator, GENERATOR_STATE) !== GENERATOR_RUNNING) serveRequests(generator);
  return promise;
}

// Calls `proceed(mode, result)` once the value settles, with `RESUME_THROW` as the mode if it fails.
function afterAwaiting(value, mode, proceed) {
  let promise;
  try {
    promise = promiseResolve(value);
  } catch (error) {
    return proceed(RESUME_THROW, error);
  }
  performThen(
    promise,
    (result) => proceed(mode, result),
    (reason) => proceed(RESUME_THROW, reason),
  );
}

function serveRequests(generator) {
  const queue = __load(generator, GENERATOR_QUEUE);
  while (queue.first !== undefined) {
    const { mode, value } = queue.first;
    const proceed = beginResumption(generator, mode) ? passResumption : finishRequest;
    if (mode === RESUME_RETURN) {
      return afterAwaiting(value, mode, (outcome, result) => proceed(generator, outcome, result));
    }
    if (proceed === passResumption) return passResumption(generator, mode, value);
    settleRequest(generator, mode, mode === RESUME_THROW ? value : undefined);
  }
  __store(generator, GENERATOR_STATE, GENERATOR_PAUSED);
}

function settleRequest(generator, mode, value) {
  const queue = __load(generator, GENERATOR_QUEUE);
  const { promise, next } = queue.first;
  queue.first = next;
  if (mode === RESUME_THROW) return rejectPromise(promise, value);
  resolvePromise(promise, iteratorResult(value, __load(generator, GENERATOR_FRAME) === undefined));
}

function finishRequest(generator, mode, value) {
  settleRequest(generator, mode, value);
  serveRequests(generator);
}

// Resumes the delegate if there is one, and otherwise the generator's own code.
function passResumption(generator, mode, value) {
  const source = __load(generator, GENERATOR_DELEGATE);
  if (source === undefined) return runAsyncGenerator(generator, mode, value);
  const stopDelegating = (outcome, result) => {
    __store(generator, GENERATOR_DELEGATE, undefined);
    runAsyncGenerator(generator, outcome, result);
  };
  const receive = (outcome, result) => {
    if (outcome === RESUME_THROW) return stopDelegating(outcome, result);
    let isDone;
    try {
      isDone = requireIteratorResult(result).done;
      result = result.value;
    } catch (error) {
      return stopDelegating(RESUME_THROW, error);
    }
    if (isDone) stopDelegating(outcome, result);
    else finishRequest(generator, RESUME_NEXT, result);
  };
  const refuse = (outcome, result) =>
    stopDelegating(RESUME_THROW, outcome === RESUME_THROW ? result : missingThrowError());

  let proceed = receive;
  try {
    const method = resumingMethod(source, mode);
    if (!__hasTag(method, TAG_HOLE)) {
      value = __call(method, __peek(source, SOURCE_ITERATOR), value);
    } else if (mode === RESUME_RETURN) {
      proceed = stopDelegating;
    } else {
      proceed = refuse;
      value = returnAsyncIterator(source);
    }
  } catch (error) {
    return stopDelegating(RESUME_THROW, error);
  }
  if (__hasTag(value, TAG_HOLE)) return refuse(RESUME_NEXT, undefined);
  afterAwaiting(value, mode === RESUME_RETURN ? mode : RESUME_NEXT, proceed);
}

function runAsyncGenerator(generator, mode, value) {
  try {
    value = resumeCoroutine(generator, mode, value);
  } catch (error) {
    __store(generator, GENERATOR_FRAME, undefined);
    return finishRequest(generator, RESUME_THROW, error);
  }
  if (__hasTag(value, TAG_HOLE)) return;
  const isDelegating = __load(generator, GENERATOR_DELEGATE) !== undefined;
  if (isDelegating) passResumption(generator, RESUME_NEXT, undefined);
  else finishRequest(generator, RESUME_NEXT, value);
}

defineMethods(asyncGeneratorPrototype, {
  next(value) {
    return requestResumption(this, RESUME_NEXT, value, "next");
  },
  return(value) {
    return requestResumption(this, RESUME_RETURN, value, "return");
  },
  throw(exception) {
    return requestResumption(this, RESUME_THROW, exception, "throw");
  },
});
defineToStringTag(asyncGeneratorPrototype, "AsyncGenerator");
