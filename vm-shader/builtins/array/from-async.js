// `Array.fromAsync`. A *collector* is the state of one call, and each function here is a step of it.

function startCollecting(collector, constructor) {
  const { items, callback } = collector;
  if (callback !== undefined) requireCallable(callback);
  const species = isConstructor(constructor) ? constructor : undefined;
  let key = symbolAsyncIterator;
  const method = getMethod(items, key) ?? getMethod(items, (key = symbolIterator));
  if (method === undefined) {
    collector.items = toObject(items);
    collector.length = lengthOfArrayLike(collector.items);
    collector.result = newArrayOfSpecies(species, collector.length);
  } else {
    collector.result = species === undefined ? [] : __construct(species, species);
    collector.source = openAsyncIterator({ __proto__: null, [key]: () => __call(method, items) });
  }
  collectNext(collector);
}

function collectNext(collector) {
  const { source, count, reject } = collector;
  try {
    if (source !== undefined) {
      const take = (result) => collectValue(collector, valueOrHole(result));
      awaitThen(stepAsyncIterator(source), take, reject);
    } else if (count < collector.length) {
      awaitThen(collector.items[count], (value) => collectValue(collector, value), reject);
    } else {
      collectValue(collector, __hole);
    }
  } catch (error) {
    reject(error);
  }
}

// A hole is the end of the values.
function collectValue(collector, value) {
  const { result, count, callback } = collector;
  if (__hasTag(value, TAG_HOLE)) {
    result.length = count;
    return resolvePromise(collector.promise, result);
  }
  const store = (element) => {
    __define(result, collector.count++, element);
    collectNext(collector);
  };
  const abandon = (error) => abandonCollecting(collector, error);
  try {
    if (callback === undefined) store(value);
    else awaitThen(__call(callback, collector.thisArg, value, count), store, abandon);
  } catch (error) {
    abandon(error);
  }
}

// Closes the iterator, and then rejects with this error whatever came of that.
function abandonCollecting({ source, reject }, error) {
  const fail = () => reject(error);
  try {
    const closing = source === undefined ? __hole : returnAsyncIterator(source);
    if (__hasTag(closing, TAG_HOLE)) fail();
    else awaitThen(closing, fail, fail);
  } catch {
    fail();
  }
}

defineMethods(Array, {
  fromAsync(items, callback = undefined, thisArg = undefined) {
    return startAsync((promise) => {
      const reject = (error) => rejectPromise(promise, error);
      const collector = {
        items,
        callback,
        thisArg,
        promise,
        reject,
        source: undefined,
        length: 0,
        result: undefined,
        count: 0,
      };
      startCollecting(collector, this);
    });
  },
});
