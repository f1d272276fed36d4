// `Promise`: its states, its reactions and its prototype.

const PROMISE_STATE = OBJECT_FIELDS;
const PROMISE_RESULT = OBJECT_FIELDS + 1;
// While it is pending: `undefined`, or the list of reactions.
const PROMISE_REACTIONS = OBJECT_FIELDS + 2;
const PROMISE_IS_HANDLED = OBJECT_FIELDS + 3;

const PROMISE_PENDING = 0;
const PROMISE_FULFILLED = 1;
const PROMISE_REJECTED = 2;

const promisePrototype = {};

// Promises that were rejected before anything handled them.
let unwatchedRejections = [];

function takeUnwatchedRejections() {
  const rejections = unwatchedRejections;
  if (rejections.length > 0) unwatchedRejections = [];
  return rejections;
}

function newPromise(prototype = promisePrototype) {
  const promise = __allocateObject(CLASS_PROMISE, prototype, 0);
  __poke(promise, PROMISE_STATE, PROMISE_PENDING);
  return promise;
}

function settlePromise(promise, state, result) {
  const reactions = __load(promise, PROMISE_REACTIONS);
  __store(promise, PROMISE_STATE, state);
  __store(promise, PROMISE_RESULT, result);
  if (reactions === undefined) return;
  __store(promise, PROMISE_REACTIONS, undefined);
  for (let k = 0; k < reactions.length; k++) {
    enqueueJob(microtasks, runReaction, reactions[k], promise);
  }
}

function rejectPromise(promise, reason) {
  if (!__load(promise, PROMISE_IS_HANDLED)) __append(unwatchedRejections, promise);
  settlePromise(promise, PROMISE_REJECTED, reason);
}

function resolvePromise(promise, value) {
  if (!__hasTag(value, TAG_OBJECT)) return settlePromise(promise, PROMISE_FULFILLED, value);
  if (value === promise) {
    return rejectPromise(promise, newTypeError("Chaining cycle detected for promise #<Promise>"));
  }
  let then;
  try {
    then = value.then;
  } catch (error) {
    return rejectPromise(promise, error);
  }
  if (!isCallable(then)) return settlePromise(promise, PROMISE_FULFILLED, value);
  enqueueJob(microtasks, () => runResolver(promise, then, value), undefined, undefined);
}

// Calls `resolver` with a pair of functions of which only the first call counts. They are made in
// a list so that they have no names.
function runResolver(promise, resolver, receiver) {
  let isDecided = false;
  const deciders = [
    (value) => {
      if (isDecided) return;
      isDecided = true;
      resolvePromise(promise, value);
    },
    (reason) => {
      if (isDecided) return;
      isDecided = true;
      rejectPromise(promise, reason);
    },
  ];
  try {
    __call(resolver, receiver, deciders[0], deciders[1]);
  } catch (error) {
    __call(deciders[1], undefined, error);
  }
}

// `derived` takes the handler's outcome. It is a promise, a capability, or `undefined`.
function performThen(promise, onFulfilled, onRejected, derived = undefined) {
  const reaction = { onFulfilled, onRejected, derived };
  __store(promise, PROMISE_IS_HANDLED, true);
  if (__load(promise, PROMISE_STATE) !== PROMISE_PENDING) {
    return enqueueJob(microtasks, runReaction, reaction, promise);
  }
  const reactions = __load(promise, PROMISE_REACTIONS);
  if (reactions === undefined) __store(promise, PROMISE_REACTIONS, [reaction]);
  else __append(reactions, reaction);
}

function runReaction({ onFulfilled, onRejected, derived }, promise) {
  let succeeded = __load(promise, PROMISE_STATE) === PROMISE_FULFILLED;
  let result = __load(promise, PROMISE_RESULT);
  const handler = succeeded ? onFulfilled : onRejected;
  if (derived === undefined) return handler?.(result);
  if (handler !== undefined) {
    try {
      result = handler(result);
      succeeded = true;
    } catch (error) {
      result = error;
      succeeded = false;
    }
  }
  if (__class(derived) !== CLASS_PROMISE) {
    __call(succeeded ? derived.resolve : derived.reject, undefined, result);
  } else if (succeeded) {
    resolvePromise(derived, result);
  } else {
    rejectPromise(derived, result);
  }
}

function newPromiseCapability(constructor) {
  if (!isConstructor(constructor)) {
    throwTypeError(describeValue(constructor) + " is not a constructor");
  }
  const capability = { promise: undefined, resolve: undefined, reject: undefined };
  capability.promise = new constructor((resolve, reject) => {
    if (capability.resolve !== undefined || capability.reject !== undefined) {
      throwTypeError("Promise executor has already been invoked with non-undefined arguments");
    }
    capability.resolve = resolve;
    capability.reject = reject;
  });
  if (!isCallable(capability.resolve) || !isCallable(capability.reject)) {
    throwTypeError("Promise resolve or reject function is not callable");
  }
  return capability;
}

function promiseResolve(value, constructor = Promise) {
  if (__class(value) === CLASS_PROMISE && value.constructor === constructor) return value;
  if (constructor === Promise) {
    const promise = newPromise();
    resolvePromise(promise, value);
    return promise;
  }
  const { promise, resolve } = newPromiseCapability(constructor);
  resolve(value);
  return promise;
}

// Stands for `await` in a built-in. `fail` gets a rejection, and whatever `proceed` throws.
function awaitThen(value, proceed, fail) {
  const onFulfilled = (result) => {
    try {
      proceed(result);
    } catch (error) {
      fail(error);
    }
  };
  performThen(promiseResolve(value), onFulfilled, fail);
}

// Stands for the call of an async function in a built-in. `start(promise)` must see that it settles.
function startAsync(start) {
  const promise = newPromise();
  try {
    start(promise);
  } catch (error) {
    rejectPromise(promise, error);
  }
  return promise;
}

function Promise(executor) {
  if (new.target === undefined)
    throwTypeError("Promise constructor cannot be invoked without 'new'");
  if (!isCallable(executor)) {
    throwTypeError(`Promise resolver ${describeValue(executor)} is not a function`);
  }
  const promise = newPromise(prototypeFromConstructor(new.target, promisePrototype));
  runResolver(promise, executor, undefined);
  return promise;
}

defineConstructor(Promise, promisePrototype);
defineSpecies(Promise);
defineMethods(promisePrototype, {
  then(onFulfilled, onRejected) {
    if (__class(this) !== CLASS_PROMISE) throwWrongReceiver("Promise.prototype.then", this);
    const constructor = speciesConstructor(this, Promise);
    const derived = constructor === Promise ? newPromise() : newPromiseCapability(constructor);
    if (!isCallable(onFulfilled)) onFulfilled = undefined;
    if (!isCallable(onRejected)) onRejected = undefined;
    performThen(this, onFulfilled, onRejected, derived);
    return constructor === Promise ? derived : derived.promise;
  },
  catch(onRejected) {
    return this.then(undefined, onRejected);
  },
  finally(onFinally) {
    if (!__hasTag(this, TAG_OBJECT)) {
      throwTypeError("Promise.prototype.finally called on a non-object");
    }
    const constructor = speciesConstructor(this, Promise);
    if (!isCallable(onFinally)) return this.then(onFinally, onFinally);
    return this.then(
      (value) => promiseResolve(onFinally(), constructor).then(() => value),
      (reason) =>
        promiseResolve(onFinally(), constructor).then(() => {
          throw reason;
        }),
    );
  },
});
defineToStringTag(promisePrototype, "Promise");
defineGlobal("Promise", Promise);
