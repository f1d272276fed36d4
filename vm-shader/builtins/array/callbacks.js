// The array methods that call a function for each element. A launch can split their loops, so each
// carries only its counter, and an accumulator that it passes on, from one turn to the next.

// Reads the length and checks the callback, in the specification's order.
function callbackBound(object, callback) {
  const length = __isPlainArray(object) ? object.length : lengthOfArrayLike(object);
  if (__class(callback) !== CLASS_FUNCTION) requireCallable(callback);
  return length;
}

function throwEmptyReduce() {
  throwTypeError("Reduce of empty array with no initial value");
}

function findFirstElement(object, length, predicate, thisArg, wantsIndex) {
  splittable: for (let k = 0; k < length; k++) {
    const value = object[k];
    if (__call(predicate, thisArg, value, k, object)) return wantsIndex ? k : value;
  }
  return wantsIndex ? -1 : undefined;
}

function findLastElement(object, length, predicate, thisArg, wantsIndex) {
  const last = length - 1;
  splittable: for (let turn = 0; turn < length; turn++) {
    const k = last - turn;
    const value = object[k];
    if (__call(predicate, thisArg, value, k, object)) return wantsIndex ? k : value;
  }
  return wantsIndex ? -1 : undefined;
}

function filterInto(result, object, length, predicate, thisArg) {
  let count = 0;
  for (let k = 0; k < length; k++) {
    const value = __getPresent(object, k);
    if (__hasTag(value, TAG_HOLE)) continue;
    if (__call(predicate, thisArg, value, k, object)) __define(result, count++, value);
  }
  return result;
}

// FlattenIntoArray, for a result that a script's constructor made. Returns the next free index.
function flattenInto(result, count, source, length, depth, callback, thisArg) {
  for (let k = 0; k < length; k++) {
    let value = __getPresent(source, k);
    if (__hasTag(value, TAG_HOLE)) continue;
    if (callback !== undefined) value = __call(callback, thisArg, value, k, source);
    if (depth > 0 && isArray(value)) {
      count = flattenInto(result, count, value, lengthOfArrayLike(value), depth - 1);
    } else {
      __define(result, count++, value);
    }
  }
  return count;
}

// FlattenIntoArray for a plain result, whose length it never reads.
function appendFlattened(result, source, length, depth) {
  for (let k = 0; k < length; k++) {
    const value = __getPresent(source, k);
    if (__hasTag(value, TAG_OBJECT) && depth > 0 && isArray(value)) {
      appendFlattened(result, value, lengthOfArrayLike(value), depth - 1);
    } else if (!__hasTag(value, TAG_HOLE)) {
      __append(result, value);
    }
  }
}

defineMethods(arrayPrototype, {
  forEach(callback, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "forEach");
    const length = callbackBound(object, callback);
    splittable: for (let k = 0; k < length; k++) {
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE)) __call(callback, thisArg, value, k, object);
    }
  },
  map(callback, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "map");
    const length = callbackBound(object, callback);
    const species = arraySpecies(object);
    const result = species === undefined ? newArray(length) : __construct(species, species, length);
    splittable: for (let k = 0; k < length; k++) {
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE)) {
        __define(result, k, __call(callback, thisArg, value, k, object));
      }
    }
    return result;
  },
  filter(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "filter");
    const length = callbackBound(object, predicate);
    const species = arraySpecies(object);
    if (species !== undefined) {
      return filterInto(__construct(species, species, 0), object, length, predicate, thisArg);
    }
    const result = [];
    splittable: for (let k = 0; k < length; k++) {
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE) && __call(predicate, thisArg, value, k, object)) {
        __append(result, value);
      }
    }
    return result;
  },
  flat(depth = undefined) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    depth = depth === undefined ? 1 : toIntegerOrInfinity(depth);
    const species = arraySpecies(object);
    const result = newArrayOfSpecies(species, 0);
    if (species === undefined) appendFlattened(result, object, length, depth);
    else flattenInto(result, 0, object, length, depth);
    return result;
  },
  flatMap(callback, thisArg = undefined) {
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    if (!isCallable(callback)) throwTypeError("flatMap mapper function is not callable");
    const species = arraySpecies(object);
    const result = newArrayOfSpecies(species, 0);
    if (species !== undefined) {
      flattenInto(result, 0, object, length, 1, callback, thisArg);
      return result;
    }
    splittable: for (let k = 0; k < length; k++) {
      const value = __getPresent(object, k);
      if (__hasTag(value, TAG_HOLE)) continue;
      const mapped = __call(callback, thisArg, value, k, object);
      if (__isPlainArray(mapped)) appendFlattened(result, mapped, mapped.length, 0);
      else if (isArray(mapped)) appendFlattened(result, mapped, lengthOfArrayLike(mapped), 0);
      else __append(result, mapped);
    }
    return result;
  },
  every(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "every");
    const length = callbackBound(object, predicate);
    splittable: for (let k = 0; k < length; k++) {
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE) && !__call(predicate, thisArg, value, k, object)) return false;
    }
    return true;
  },
  some(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "some");
    const length = callbackBound(object, predicate);
    splittable: for (let k = 0; k < length; k++) {
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE) && __call(predicate, thisArg, value, k, object)) return true;
    }
    return false;
  },
  reduce(callback, accumulator = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "reduce");
    const length = callbackBound(object, callback);
    let start = 0;
    if (__argumentCount() < 2) {
      do {
        if (start >= length) throwEmptyReduce();
        accumulator = __getPresent(object, start++);
      } while (__hasTag(accumulator, TAG_HOLE));
    }
    splittable: for (let k = start; k < length; k++) {
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE)) accumulator = callback(accumulator, value, k, object);
    }
    return accumulator;
  },
  reduceRight(callback, accumulator = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "reduceRight");
    const length = callbackBound(object, callback);
    const last = length - 1;
    let start = 0;
    if (__argumentCount() < 2) {
      do {
        if (start >= length) throwEmptyReduce();
        accumulator = __getPresent(object, last - start++);
      } while (__hasTag(accumulator, TAG_HOLE));
    }
    splittable: for (let turn = start; turn < length; turn++) {
      const k = last - turn;
      const value = __getPresent(object, k);
      if (!__hasTag(value, TAG_HOLE)) accumulator = callback(accumulator, value, k, object);
    }
    return accumulator;
  },
  find(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "find");
    return findFirstElement(object, callbackBound(object, predicate), predicate, thisArg, false);
  },
  findIndex(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "findIndex");
    return findFirstElement(object, callbackBound(object, predicate), predicate, thisArg, true);
  },
  findLast(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "findLast");
    return findLastElement(object, callbackBound(object, predicate), predicate, thisArg, false);
  },
  findLastIndex(predicate, thisArg = undefined) {
    const object = __isPlainArray(this) ? this : arrayReceiver(this, "findLastIndex");
    return findLastElement(object, callbackBound(object, predicate), predicate, thisArg, true);
  },
});
