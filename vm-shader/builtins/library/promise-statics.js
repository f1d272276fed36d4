// `Promise.resolve`, `Promise.all` and their kin.

// Calls `watch(promise, capability)` for each value, then `finish(capability)`. Any failure rejects
// the result.
function combinePromises(constructor, iterable, watch, finish) {
  const capability = newPromiseCapability(constructor);
  try {
    const { resolve } = constructor;
    if (!isCallable(resolve)) throwTypeError("Promise resolve or reject function is not callable");
    for (const value of iterable) watch(__call(resolve, constructor, value), capability);
    finish(capability);
  } catch (error) {
    __call(capability.reject, undefined, error);
  }
  return capability.promise;
}

// Gathers one outcome for each promise, in order. `watch(promise, capability, record)` arranges
// for `record` to be called, and `complete(outcomes, capability, isReading)` runs after the last.
function gatherPromises(constructor, iterable, watch, complete) {
  const outcomes = [];
  let awaited = 1;
  const countDown = (capability, isReading) =>
    --awaited === 0 ? complete(outcomes, capability, isReading) : undefined;
  const watchOne = (promise, capability) => {
    const index = __append(outcomes, undefined) - 1;
    let isRecorded = false;
    awaited++;
    watch(promise, capability, (outcome) => {
      if (isRecorded) return undefined;
      isRecorded = true;
      __define(outcomes, index, outcome);
      return countDown(capability, false);
    });
  };
  return combinePromises(constructor, iterable, watchOne, (capability) =>
    countDown(capability, true),
  );
}

function resolveWithOutcomes(outcomes, { resolve }) {
  return resolve(outcomes);
}

// While the list is still being read, the caller does the rejecting.
function rejectWithOutcomes(errors, { reject }, isReading) {
  const error = new AggregateError([], "All promises were rejected");
  error.errors = errors;
  if (isReading) throw error;
  return reject(error);
}

defineMethods(Promise, {
  all(iterable) {
    const watch = (promise, { reject }, record) => promise.then(record, reject);
    return gatherPromises(this, iterable, watch, resolveWithOutcomes);
  },
  allSettled(iterable) {
    const watch = (promise, _capability, record) =>
      promise.then(
        (value) => record({ status: "fulfilled", value }),
        (reason) => record({ status: "rejected", reason }),
      );
    return gatherPromises(this, iterable, watch, resolveWithOutcomes);
  },
  any(iterable) {
    const watch = (promise, { resolve }, record) => promise.then(resolve, record);
    return gatherPromises(this, iterable, watch, rejectWithOutcomes);
  },
  resolve(value) {
    if (!__hasTag(this, TAG_OBJECT)) throwTypeError("PromiseResolve called on non-object");
    return promiseResolve(value, this);
  },
  race(iterable) {
    const watch = (promise, { resolve, reject }) => promise.then(resolve, reject);
    return combinePromises(this, iterable, watch, () => {});
  },
  reject(reason) {
    const { promise, reject } = newPromiseCapability(this);
    reject(reason);
    return promise;
  },
  withResolvers() {
    const capability = newPromiseCapability(requireObject(this, "Promise.withResolvers"));
    // The constructor may have kept the function that fills in the capability.
    return { promise: capability.promise, resolve: capability.resolve, reject: capability.reject };
  },
  try(callback, ...values) {
    const { promise, resolve, reject } = newPromiseCapability(requireObject(this, "Promise.try"));
    let settle = resolve;
    let outcome;
    try {
      outcome = __callList(requireCallable(callback), undefined, values);
    } catch (error) {
      settle = reject;
      outcome = error;
    }
    settle(outcome);
    return promise;
  },
});
