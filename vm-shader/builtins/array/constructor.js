// `Array`, its static methods, and how methods choose the constructor of their result.

function Array(length, ...others) {
  let array;
  const target = new.target;
  const prototype =
    target === undefined || target === Array
      ? undefined
      : prototypeFromConstructor(target, arrayPrototype);
  if (__argumentCount() === 1 && __isNumber(length)) {
    if (length >>> 0 !== length) throwRangeError("Invalid array length");
    array = newArray(length);
  } else {
    array = allArguments(__argumentCount(), length, others);
  }
  if (prototype !== undefined) __store(array, OBJECT_PROTOTYPE, prototype);
  return array;
}

// ToObject, with the error of the methods that name themselves in it.
function arrayReceiver(value, method) {
  if (value === undefined || value === null) {
    throwTypeError("Array.prototype." + method + " called on null or undefined");
  }
  return toObject(value);
}

// The constructor for a method's result, or `undefined` if that is a plain array.
function arraySpecies(object) {
  if (__isPlainArray(object) && isProtected(PROTECT_ARRAY_SPECIES)) return undefined;
  if (!isArray(object)) return undefined;
  let species = object.constructor;
  if (__hasTag(species, TAG_OBJECT)) species = species[symbolSpecies] ?? undefined;
  if (species === undefined || species === Array) return undefined;
  if (isConstructor(species)) return species;
  throwTypeError("object.constructor[Symbol.species] is not a constructor");
}

function newArrayOfSpecies(species, length) {
  return species === undefined ? newArray(length) : __construct(species, species, length);
}

// Whether iterating the value just reads its elements by index.
function iteratesByIndex(value) {
  if (!isProtected(PROTECT_ARRAY_ITERATION)) return false;
  return __isPlainArray(value) || isPlainTypedArray(value);
}

// Lets `for…of` use an iterator method that has been looked up already.
function iterableWithMethod(items, method) {
  return { [symbolIterator]: () => __call(method, items) };
}

function iteratorMethodForFrom(items, owner) {
  if (items === undefined || items === null) {
    const name = items === null ? "object null" : "undefined";
    throwTypeError(name + " is not iterable (cannot read property Symbol(Symbol.iterator))");
  }
  const method = items[symbolIterator] ?? undefined;
  if (method === undefined || isCallable(method)) return method;
  const subject = ".from requires that the property of the first argument, items[Symbol.iterator]";
  throwTypeError(owner + subject + ", when exists, be a function");
}

// The elements as a plain array without holes.
function readElements(object, length) {
  const list = newArray(length);
  for (let k = 0; k < length; k++) __define(list, k, object[k]);
  return list;
}

// `Array.from` for a source that iterates by index. The callback may change the source's length.
function mapIteratedElements(items, callback, thisArg) {
  const length = items.length;
  const result = newArray(length);
  splittable: for (let k = 0; k < length; k++) {
    if (k >= items.length) return copyElements(result, 0, k);
    __define(result, k, __call(callback, thisArg, items[k], k));
  }
  for (let k = length; k < items.length; k++) {
    __append(result, __call(callback, thisArg, items[k], k));
  }
  return result;
}

function arrayFromIterable(result, iterable, callback, thisArg) {
  let k = 0;
  for (const value of iterable) {
    __define(result, k, callback === undefined ? value : __call(callback, thisArg, value, k));
    k++;
  }
  result.length = k;
  return result;
}

function arrayFromArrayLike(species, items, callback, thisArg) {
  const length = lengthOfArrayLike(items);
  const result = newArrayOfSpecies(species, length);
  if (callback === undefined) {
    for (let k = 0; k < length; k++) __define(result, k, items[k]);
  } else {
    splittable: for (let k = 0; k < length; k++) {
      __define(result, k, __call(callback, thisArg, items[k], k));
    }
  }
  if (species !== undefined) result.length = length;
  return result;
}

defineConstructor(Array, arrayPrototype);
defineMethods(Array, {
  isArray(value) {
    return __class(value) === CLASS_ARRAY || isArray(value);
  },
  from(items, callback = undefined, thisArg = undefined) {
    if (callback !== undefined && __class(callback) !== CLASS_FUNCTION) requireCallable(callback);
    const species = this !== Array && isConstructor(this) ? this : undefined;
    if (__hasTag(items, TAG_STRING) && iteratesAsList(items)) items = listCodePoints(items);
    if (species === undefined && iteratesByIndex(items)) {
      if (callback === undefined) return readElements(items, items.length);
      const mapped = mapIteratedElements(items, callback, thisArg);
      requireIterableStill(items);
      return mapped;
    }
    const method = iteratorMethodForFrom(items, "%Array%");
    if (method === undefined) {
      return arrayFromArrayLike(species, toObject(items), callback, thisArg);
    }
    const result = species === undefined ? [] : __construct(species, species);
    return arrayFromIterable(result, iterableWithMethod(items, method), callback, thisArg);
  },
  of(...items) {
    if (this === Array || !isConstructor(this)) return items;
    const result = __construct(this, this, items.length);
    for (let k = 0; k < items.length; k++) __define(result, k, items[k]);
    result.length = items.length;
    return result;
  },
});
defineSpecies(Array);
defineGlobal("Array", Array);
