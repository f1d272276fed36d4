// The internal methods of objects, and the shared operations built on them.

function getPrototypeOf(object) {
  if (__class(object) === CLASS_PROXY) return proxyGetPrototypeOf(object);
  return __load(object, OBJECT_PROTOTYPE);
}

function setPrototypeOf(object, prototype) {
  if (__class(object) === CLASS_PROXY) return proxySetPrototypeOf(object, prototype);
  if (prototype === __load(object, OBJECT_PROTOTYPE)) return true;
  const flags = objectFlags(object);
  if (flags & OBJECT_NOT_EXTENSIBLE || object === objectPrototype) return false;
  // A proxy's own prototype word is `null`, which ends the search as the specification asks.
  for (let link = prototype; link !== null; link = __load(link, OBJECT_PROTOTYPE)) {
    if (link === object) return false;
  }
  if (flags & OBJECT_WATCHED) notePrototypeChange(object);
  if (isTypedArray(object)) addObjectFlags(object, OBJECT_ODD_LENGTH);
  __store(object, OBJECT_PROTOTYPE, prototype);
  return true;
}

function isExtensible(object) {
  if (__class(object) === CLASS_PROXY) return proxyIsExtensible(object);
  return !(objectFlags(object) & OBJECT_NOT_EXTENSIBLE);
}

function preventExtensions(object) {
  if (__class(object) === CLASS_PROXY) return proxyPreventExtensions(object);
  if (objectFlags(object) & OBJECT_WATCHED) announceChange(object);
  addObjectFlags(object, OBJECT_NOT_EXTENSIBLE);
  return true;
}

function preventExtensionsOrThrow(object) {
  if (!preventExtensions(object)) throwProxyError("preventExtensions", "trap returned falsish");
}

function hasOwn(object, key) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  return found === FOUND_PROXY ? getOwnProperty(object, key) !== undefined : found >= 0;
}

function hasEnumerableOwn(object, key) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  if (found >= 0) return (found & FOUND_ENUMERABLE) !== 0;
  return found === FOUND_PROXY && getOwnProperty(object, key)?.enumerable === true;
}

function hasProperty(object, key) {
  if (!__hasTag(key, TAG_INT) || key < 0) key = toPropertyKey(key);
  do {
    const found = findOwn(object, key);
    if (found !== FOUND_NOTHING) {
      return found === FOUND_PROXY ? proxyHas(object, visibleKey(key)) : found >= 0;
    }
    object = __load(object, OBJECT_PROTOTYPE);
  } while (object !== null);
  return false;
}

function getWithReceiver(object, key, receiver) {
  return getFromChain(object, toPropertyKey(key), receiver);
}

// Takes a canonical key, and `null` for an empty chain.
function getFromChain(object, key, receiver) {
  for (; object !== null; object = __load(object, OBJECT_PROTOTYPE)) {
    const found = findOwn(object, key);
    if (found === FOUND_NOTHING) continue;
    if (found < 0)
      return found === FOUND_PROXY ? proxyGet(object, visibleKey(key), receiver) : undefined;
    const value = readOwn(object, key, found);
    if (!(found & FOUND_ACCESSOR)) return value;
    const getter = __load(value, ACCESSOR_GETTER);
    return getter === undefined ? undefined : __call(getter, receiver);
  }
  return undefined;
}

function setWithReceiver(object, key, value, receiver) {
  return setThroughChain(object, toPropertyKey(key), value, receiver);
}

// Takes a canonical key.
function setThroughChain(object, key, value, receiver) {
  let holder = object;
  let found;
  while ((found = findOwn(holder, key)) === FOUND_NOTHING) {
    holder = __load(holder, OBJECT_PROTOTYPE);
    if (holder === null) break;
  }
  if (found >= 0) {
    if (!(found & FOUND_WRITABLE)) {
      if (!(found & FOUND_ACCESSOR)) return false;
      const setter = __load(readOwn(holder, key, found), ACCESSOR_SETTER);
      if (setter === undefined) return false;
      __call(setter, receiver, value);
      return true;
    }
    if (holder === receiver) return overwriteOwn(holder, key, found, value);
  } else if (found === FOUND_PROXY) {
    return proxySet(holder, visibleKey(key), value, receiver);
  } else if (found === FOUND_BAD_INDEX) {
    if (holder === receiver) toTypedElement(holder, value);
    return true;
  }
  if (object !== receiver) return setOnReceiver(receiver, key, value);
  const isRestricted = __highBits(__load(object, 0)) & (OBJECT_NOT_EXTENSIBLE | OBJECT_ODD_LENGTH);
  if (isRestricted && !canAddProperty(object, key)) return false;
  addOwn(object, key, value, PROPERTY_DEFAULT);
  return true;
}

function overwriteOwn(object, key, found, value) {
  if ((found & FOUND_SLOT_MASK) === PLACE_VIRTUAL && !__hasTag(key, TAG_INT)) {
    return resizeArray(object, toArrayLength(value));
  }
  writeOwn(object, key, found, value);
  return true;
}

function setOnReceiver(receiver, key, value) {
  if (!__hasTag(receiver, TAG_OBJECT)) return false;
  const current = getOwnProperty(receiver, key);
  if (current === undefined) {
    return defineOwnProperty(receiver, key, dataDescriptor(value, PROPERTY_DEFAULT));
  }
  if (current.writable !== true) return false;
  return defineOwnProperty(receiver, key, partialDescriptor(value, __hole, __hole));
}

function deleteProperty(object, key) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  if (found < 0) return found !== FOUND_PROXY || proxyDelete(object, visibleKey(key));
  if (!(found & FOUND_CONFIGURABLE)) return false;
  if (__hasTag(key, TAG_INT) && isTypedArray(object)) return false;
  removeOwn(object, key, found);
  return true;
}

function getMethod(value, key) {
  const method = value[key] ?? undefined;
  if (method === undefined || isCallable(method)) return method;
  const subject = `'${describeValue(method)}' returned for property '${describeValue(key)}'`;
  throwTypeError(`${subject} of object '${describeValue(value)}' is not a function`);
}

function lengthOfArrayLike(object) {
  const length = object.length;
  return __hasTag(length, TAG_INT) && length >= 0 ? length : toLength(length);
}

function listFromArrayLike(object) {
  if (!__hasTag(object, TAG_OBJECT)) throwTypeError("CreateListFromArrayLike called on non-object");
  const length = lengthOfArrayLike(object);
  if (length > MAX_BLOCK_LENGTH) throwRangeError("Invalid array length");
  return readElements(object, length);
}

function speciesConstructor(object, fallback) {
  const constructor = object.constructor;
  if (constructor === undefined) return fallback;
  if (!__hasTag(constructor, TAG_OBJECT))
    throwTypeError("The .constructor property is not an object");
  const species = constructor[symbolSpecies] ?? fallback;
  if (isConstructor(species)) return species;
  throwTypeError("object.constructor[Symbol.species] is not a constructor");
}

function prototypeFromConstructor(newTarget, fallback) {
  const prototype = newTarget.prototype;
  if (__hasTag(prototype, TAG_OBJECT)) return prototype;
  // The specification looks for the constructor's realm here, which a revoked proxy refuses.
  for (let link = newTarget; __class(link) === CLASS_PROXY; link = proxyTargetOf(link)) {
    liveHandlerOf(link, "get");
  }
  return fallback;
}
