// What compiled code calls for classes, methods and `super`.

// The kinds of method. Any other is a setter.
const METHOD_PLAIN = 0;
const METHOD_GETTER = 1;

function defineClass(constructor, heritage) {
  let inherited = objectPrototype;
  if (heritage === null) {
    inherited = null;
  } else if (!__hasTag(heritage, TAG_HOLE)) {
    inherited = inheritedPrototype(heritage);
    __store(constructor, OBJECT_PROTOTYPE, heritage);
    if (__class(heritage) === CLASS_FUNCTION) {
      const slots =
        __load(constructor, FUNCTION_INSTANCE_SLOTS) + __load(heritage, FUNCTION_INSTANCE_SLOTS);
      __store(constructor, FUNCTION_INSTANCE_SLOTS, __min(slots, MAX_OBJECT_WORDS - OBJECT_FIELDS));
    }
  }
  const prototype = newObject(inherited);
  defineConstructor(constructor, prototype);
  return prototype;
}

function inheritedPrototype(parent) {
  if (!isConstructor(parent)) {
    throwTypeError(`Class extends value ${describeValue(parent)} is not a constructor or null`);
  }
  const prototype = parent.prototype;
  if (prototype === null || __hasTag(prototype, TAG_OBJECT)) return prototype;
  throwTypeError(
    "Class extends value does not have valid prototype property " + describeValue(prototype),
  );
}

function newPrivateName(description) {
  return createSymbol(description, true);
}

function defineMethod(object, key, closure, kind, isEnumerable) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  const isPrivate = isPrivateName(key);
  let attributes = isPrivate ? 0 : PROPERTY_CONFIGURABLE | (isEnumerable ? PROPERTY_ENUMERABLE : 0);
  let value = closure;
  let isTaken = found >= 0;
  if (kind === METHOD_PLAIN) {
    if (!isPrivate) attributes |= PROPERTY_WRITABLE;
  } else {
    attributes |= PROPERTY_ACCESSOR;
    value = newAccessor(undefined, undefined);
    if (isTaken && found & FOUND_ACCESSOR) {
      __copyWords(value, 1, readOwn(object, key, found), 1, ACCESSOR_SETTER);
    }
    const part = kind === METHOD_GETTER ? ACCESSOR_GETTER : ACCESSOR_SETTER;
    isTaken = __peek(value, part) !== undefined;
    __store(value, part, closure);
  }
  if (isPrivate && isTaken) {
    throwTypeError("Cannot initialize private methods twice on the same object");
  }
  if (found < 0) return addOwn(object, key, value, attributes);
  if (!isPrivate && !(found & FOUND_CONFIGURABLE)) {
    throwTypeError("Classes may not have a static property named 'prototype'");
  }
  replaceOwn(object, key, found, value, attributes);
}

function superGet(home, key, receiver) {
  const parent = __load(home, OBJECT_PROTOTYPE);
  if (parent === null) throwNullishAccess(parent, key, "read", "reading");
  return getWithReceiver(parent, key, receiver);
}

function superSet(home, key, value, receiver, strict) {
  const parent = __load(home, OBJECT_PROTOTYPE);
  if (parent === null) throwNullishAccess(parent, key, "set", "setting");
  key = toPropertyKey(key);
  if (!setThroughChain(parent, key, value, receiver) && strict) throwSetFailure(receiver, key);
}
