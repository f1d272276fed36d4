// `map` and its kin for a program that embeds the engine.
//
// The host links a copy of an operation for each function that it is used with, so that each has
// a history of its own. A copy can have no strings, literals or closures in it.
//
// An input is an array, a typed array, or a *grid*: a block of the start and the length of each of
// one to three ranges. A `kind` is the class of a typed array, or `CLASS_ARRAY`.

// Whether the spine has yet to run an item of this operation. The host can tell what a launch is
// about to change, but must be told before the spine calls a function that may change anything.
let awaitsSerialItem = false;

function noteSerialItem() {
  awaitsSerialItem = false;
  __host.expectEffects();
}

function mapForHost(input, kind, callback) {
  const visit = visitorOf(input, callback);
  const count = inputLength(input);
  const isPlain = kind === CLASS_ARRAY;
  const results = isPlain ? newArray(requireDenseLength(count)) : newTypedArray(kind, count);
  let k = 0;
  awaitsSerialItem = true;
  try {
    splittable: for (; k < count; k++) {
      if (!__inLane() && awaitsSerialItem) noteSerialItem();
      if (isPlain) __define(results, k, visit(k));
      else storeExactly(results, kind, k, visit(k));
    }
  } catch (error) {
    return isMisfit(error) ? misfitOf(error, kind, k) : failureOf(error, k);
  }
  return results;
}

function filterForHost(input, kind, predicate) {
  const passes = visitorOf(input, predicate);
  const itemAt = visitorOf(input, itemPickerOf(input));
  const count = inputLength(input);
  const kept = [];
  let k = 0;
  awaitsSerialItem = true;
  try {
    splittable: for (; k < count; k++) {
      if (!__inLane() && awaitsSerialItem) noteSerialItem();
      if (passes(k)) __append(kept, itemAt(k));
    }
  } catch (error) {
    return failureOf(error, k);
  }
  return kind === CLASS_ARRAY ? kept : typedArrayOfList(kind, kept);
}

function reduceForHost(input, accumulator, callback) {
  const fold = folderOf(input, callback);
  const count = inputLength(input);
  let k = 0;
  awaitsSerialItem = true;
  try {
    splittable: for (; k < count; k++) {
      if (!__inLane() && awaitsSerialItem) noteSerialItem();
      accumulator = fold(accumulator, k);
    }
  } catch (error) {
    return failureOf(error, k);
  }
  return accumulator;
}

function mapReduceForHost(input, accumulator, callback, reducer) {
  const visit = visitorOf(input, callback);
  requireCallable(reducer);
  const count = inputLength(input);
  let k = 0;
  awaitsSerialItem = true;
  try {
    splittable: for (; k < count; k++) {
      if (!__inLane() && awaitsSerialItem) noteSerialItem();
      accumulator = reducer(accumulator, visit(k));
    }
  } catch (error) {
    return failureOf(error, k);
  }
  return accumulator;
}

function inputLength(input) {
  if (isTypedArray(input)) return viewLength(input);
  if (!__hasTag(input, TAG_BLOCK)) {
    if (!isArray(input)) throwTypeError(describeValue(input) + " is not an array");
    return lengthOfArrayLike(input);
  }
  let count = 1;
  for (let word = 2; word <= __length(input); word += 2) count *= __load(input, word);
  return count | 0;
}

// A function that calls back for the item at a position. In a grid, `x` changes fastest.
function visitorOf(input, callback) {
  requireCallable(callback);
  if (!__hasTag(input, TAG_BLOCK)) return (k) => callback(input[k], k, input);
  const left = __load(input, 1);
  if (__length(input) === 2) return (k) => callback(left + k);
  const width = __load(input, 2);
  const top = __load(input, 3);
  if (__length(input) === 4) {
    return (k) => {
      const row = (k / width) | 0;
      return callback(left + (k - row * width), top + row);
    };
  }
  const height = __load(input, 4);
  const front = __load(input, 5);
  return (k) => {
    const row = (k / width) | 0;
    const layer = (row / height) | 0;
    return callback(left + (k - row * width), top + (row - layer * height), front + layer);
  };
}

// Like `visitorOf`, with an accumulator first.
function folderOf(input, callback) {
  requireCallable(callback);
  if (!__hasTag(input, TAG_BLOCK)) return (total, k) => callback(total, input[k], k, input);
  const xAt = visitorOf(input, (x) => x);
  if (__length(input) === 2) return (total, k) => callback(total, xAt(k));
  const yAt = visitorOf(input, (x, y) => y);
  if (__length(input) === 4) return (total, k) => callback(total, xAt(k), yAt(k));
  const zAt = visitorOf(input, (x, y, z) => z);
  return (total, k) => callback(total, xAt(k), yAt(k), zAt(k));
}

// The callback that gives what `filter` keeps.
function itemPickerOf(input) {
  if (!__hasTag(input, TAG_BLOCK) || __length(input) === 2) return (item) => item;
  return __length(input) === 4 ? (x, y) => [x, y] : (x, y, z) => [x, y, z];
}

function typedArrayOfList(kind, list) {
  const count = list.length;
  const array = newTypedArray(kind, count);
  let k = 0;
  try {
    for (; k < count; k++) storeExactly(array, kind, k, list[k]);
  } catch (misfit) {
    return misfitOf(misfit, kind, k);
  }
  return array;
}
