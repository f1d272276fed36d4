// The typed array methods that call a function for each element. A launch can split their loops.

function typedCallbackBound(array, callback, method) {
  const length = typedLength(array, method);
  if (__class(callback) !== CLASS_FUNCTION) requireCallable(callback);
  return length;
}

defineMethods(typedArrayPrototype, {
  forEach(callback, thisArg = undefined) {
    const length = typedCallbackBound(this, callback, "forEach");
    splittable: for (let k = 0; k < length; k++) __call(callback, thisArg, this[k], k, this);
  },
  map(callback, thisArg = undefined) {
    const length = typedCallbackBound(this, callback, "map");
    const result = newTypedOfSpecies(this, length, "map");
    splittable: for (let k = 0; k < length; k++) {
      result[k] = __call(callback, thisArg, this[k], k, this);
    }
    return result;
  },
  filter(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "filter");
    const kept = [];
    splittable: for (let k = 0; k < length; k++) {
      const value = this[k];
      if (__call(predicate, thisArg, value, k, this)) __append(kept, value);
    }
    const count = kept.length;
    const result = newTypedOfSpecies(this, count, "filter");
    for (let k = 0; k < count; k++) result[k] = kept[k];
    return result;
  },
  every(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "every");
    splittable: for (let k = 0; k < length; k++) {
      if (!__call(predicate, thisArg, this[k], k, this)) return false;
    }
    return true;
  },
  some(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "some");
    splittable: for (let k = 0; k < length; k++) {
      if (__call(predicate, thisArg, this[k], k, this)) return true;
    }
    return false;
  },
  reduce(callback, accumulator = undefined) {
    const length = typedCallbackBound(this, callback, "reduce");
    let start = 0;
    if (__argumentCount() < 2) {
      if (length === 0) throwEmptyReduce();
      accumulator = this[start++];
    }
    splittable: for (let k = start; k < length; k++) {
      accumulator = callback(accumulator, this[k], k, this);
    }
    return accumulator;
  },
  reduceRight(callback, accumulator = undefined) {
    const length = typedCallbackBound(this, callback, "reduceRight");
    const last = length - 1;
    let start = 0;
    if (__argumentCount() < 2) {
      if (length === 0) throwEmptyReduce();
      accumulator = this[last - start++];
    }
    splittable: for (let turn = start; turn < length; turn++) {
      const k = last - turn;
      accumulator = callback(accumulator, this[k], k, this);
    }
    return accumulator;
  },
  find(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "find");
    return findFirstElement(this, length, predicate, thisArg, false);
  },
  findIndex(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "findIndex");
    return findFirstElement(this, length, predicate, thisArg, true);
  },
  findLast(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "findLast");
    return findLastElement(this, length, predicate, thisArg, false);
  },
  findLastIndex(predicate, thisArg = undefined) {
    const length = typedCallbackBound(this, predicate, "findLastIndex");
    return findLastElement(this, length, predicate, thisArg, true);
  },
});
