// What generators and async functions share, and the calls of async functions.
//
// A *coroutine* is a generator object, or a block for one call of an async function. Both have the
// words `GENERATOR_FRAME` and `GENERATOR_RESUME_MODE`.

const ASYNC_CALL_PROMISE = GENERATOR_RESUME_MODE + 1;
// No script sees the function that goes on after an `await`, so this word of it is free.
const HANDLER_COROUTINE = FUNCTION_LENGTH;

const generatorPrototype = newObject(iteratorPrototype);
const asyncIteratorPrototype = newObject(objectPrototype);
const asyncGeneratorPrototype = newObject(asyncIteratorPrototype);

const generatorFunctionPrototype = defineFunctionKind(
  "GeneratorFunction",
  "function*",
  generatorPrototype,
);
const asyncFunctionPrototype = defineFunctionKind("AsyncFunction", "async function", undefined);
const asyncGeneratorFunctionPrototype = defineFunctionKind(
  "AsyncGeneratorFunction",
  "async function*",
  asyncGeneratorPrototype,
);

// Makes the constructor of a kind of function, and returns the prototype of such functions.
function defineFunctionKind(name, keywords, instancePrototype) {
  const constructor = function (...parts) {
    return functionFromText(keywords, parts, new.target, prototype);
  };
  const prototype = newObject(functionPrototype);
  if (instancePrototype !== undefined) {
    defineData(prototype, "prototype", instancePrototype, PROPERTY_CONFIGURABLE);
    defineData(instancePrototype, "constructor", prototype, PROPERTY_CONFIGURABLE);
  }
  __store(constructor, OBJECT_PROTOTYPE, Function);
  __store(constructor, FUNCTION_LENGTH, 1);
  __store(constructor, FUNCTION_NAME, name);
  defineConstructor(constructor, prototype);
  defineData(prototype, "constructor", constructor, PROPERTY_CONFIGURABLE);
  defineToStringTag(prototype, name);
  return prototype;
}

function finishClosure(closure) {
  const record = __lowBits(__peek(closure, FUNCTION_CODE));
  const flags = __lowBits(__programWord(record + RECORD_FLAGS));
  if (!(flags & FUNCTION_IS_GENERATOR)) {
    __store(closure, OBJECT_PROTOTYPE, asyncFunctionPrototype);
    return closure;
  }
  const isAsync = flags & FUNCTION_IS_ASYNC;
  const kind = isAsync ? asyncGeneratorFunctionPrototype : generatorFunctionPrototype;
  const instances = newObject(isAsync ? asyncGeneratorPrototype : generatorPrototype);
  __store(closure, OBJECT_PROTOTYPE, kind);
  addOwn(closure, "prototype", instances, PROPERTY_WRITABLE);
  return closure;
}

function resumeCoroutine(coroutine, mode, value) {
  __store(coroutine, GENERATOR_RESUME_MODE, mode);
  return __resume(__load(coroutine, GENERATOR_FRAME), value);
}

function createAsyncCall(frame) {
  const call = __allocate(KIND_BLOCK, ASYNC_CALL_PROMISE);
  __poke(call, GENERATOR_FRAME, frame);
  __poke(call, ASYNC_CALL_PROMISE, newPromise());
  return call;
}

function resolveAsyncCall(call, value) {
  const promise = __peek(call, ASYNC_CALL_PROMISE);
  resolvePromise(promise, value);
  return promise;
}

function rejectAsyncCall(call, reason) {
  const promise = __peek(call, ASYNC_CALL_PROMISE);
  rejectPromise(promise, reason);
  return promise;
}

// An async function's first suspension returns its promise to the caller. An async generator
// suspends with a hole, which tells an `await` from a `yield`.
function awaitValue(coroutine, value) {
  const isCall = __hasTag(coroutine, TAG_BLOCK);
  const resume = isCall ? resumeCoroutine : runAsyncGenerator;
  // `captureFrames` finds the coroutine as the receiver.
  const proceed = (result) => __call(resume, coroutine, coroutine, RESUME_NEXT, result);
  const fail = (reason) => __call(resume, coroutine, coroutine, RESUME_THROW, reason);
  __poke(proceed, HANDLER_COROUTINE, coroutine);
  performThen(promiseResolve(value), proceed, fail);
  return isCall ? __peek(coroutine, ASYNC_CALL_PROMISE) : __hole;
}

// The async call that a promise's handler would resume, or `undefined`.
function awaitingCall(handler) {
  if (__class(handler) !== CLASS_FUNCTION) return undefined;
  const coroutine = __load(handler, HANDLER_COROUTINE);
  return __hasTag(coroutine, TAG_BLOCK) ? coroutine : undefined;
}
