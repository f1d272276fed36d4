// The slow paths of reading, writing, defining, testing and deleting properties, and of globals.

const PLAIN_DICTIONARY_SHAPE = DICTIONARY_SHAPES + CLASS_OBJECT * SHAPE_WORDS;

// Where the search for a property of a primitive starts.
function primitivePrototype(value) {
  if (__isNumber(value)) return numberPrototype;
  if (__hasTag(value, TAG_STRING)) return stringPrototype;
  if (__hasTag(value, TAG_BOOLEAN)) return booleanPrototype;
  return __hasTag(value, TAG_SYMBOL) ? symbolPrototype : bigIntPrototype;
}

// The first test of each slow path is for an object that is used as a map. A string that does not
// start with a digit is as good as canonical there, since tables take ropes too.
function slowGet(object, key) {
  if (!__hasTag(object, TAG_OBJECT)) return getFromPrimitive(object, key);
  if (
    __lowBits(__load(object, 0)) === PLAIN_DICTIONARY_SHAPE &&
    (__hasTag(key, TAG_STRING) ? __unit(key, 0) > LAST_DIGIT : __hasTag(key, TAG_INT) && key >= 0)
  ) {
    const table = __load(object, OBJECT_SPILL);
    const place = tableLocate(table, key);
    if (place === 0)
      return getFromChain(__load(object, OBJECT_PROTOTYPE), toPropertyKey(key), object);
    const value = __load(__load(table, TABLE_STORE), place + ENTRY_VALUE);
    if (!__hasTag(value, TAG_BLOCK) && !__hasTag(value, TAG_HOLE)) return value;
  }
  if (__hasTag(key, TAG_INT) && key >= 0 && __class(object) === CLASS_ARGUMENTS) {
    if (findArgument(object, key) >= 0) return readArgument(object, key);
  }
  // Adding zero turns -0 into 0, as printing it does.
  if (__isNumber(key) && isTypedArray(object)) return typedGet(object, key + 0);
  if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) return getPrivate(object, key);
  return getFromChain(object, toPropertyKey(key), object);
}

function getFromPrimitive(value, key) {
  if (__hasTag(value, TAG_STRING)) {
    if (__isNumber(key) && (key | 0) === key) {
      const unit = __unit(value, key | 0);
      if (unit >= 0) return unitString(unit);
      if (key >= 0 && isProtected(PROTECT_NO_INHERITED_ELEMENTS)) return undefined;
    }
  } else if (value === undefined || value === null) {
    throwNullishAccess(value, key, "read", "reading");
  }
  if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) return getPrivate(toObject(value), key);
  key = toPropertyKey(key);
  const isOwn = __hasTag(value, TAG_STRING) && (__hasTag(key, TAG_INT) || key === "length");
  return getFromChain(isOwn ? toObject(value) : primitivePrototype(value), key, value);
}

function slowSet(object, key, value, strict) {
  if (!__hasTag(object, TAG_OBJECT)) return setOnPrimitive(object, key, value, strict);
  const header = __load(object, 0);
  if (__lowBits(header) === PLAIN_DICTIONARY_SHAPE) {
    if (
      !(__highBits(header) & (OBJECT_WATCHED | OBJECT_NOT_EXTENSIBLE)) &&
      (__hasTag(key, TAG_STRING) ? __unit(key, 0) > LAST_DIGIT : __hasTag(key, TAG_INT) && key >= 0)
    ) {
      const table = __load(object, OBJECT_SPILL);
      const place = tableLocate(table, key);
      if (place === 0) {
        if (inheritsNothing(object, key)) return tableAdd(table, key, value, PROPERTY_DEFAULT);
      } else if (__load(__load(table, TABLE_STORE), place + ENTRY_LINK) & PROPERTY_WRITABLE) {
        __store(__load(table, TABLE_STORE), place + ENTRY_VALUE, value);
        return;
      }
    }
  } else if (__isPlainArray(object)) {
    if (__hasTag(key, TAG_INT) && key >= 0 && storeDenseElement(object, key, value)) return;
    if (key === "length" && __hasTag(value, TAG_INT) && value >= 0)
      return resizeArray(object, value);
  } else if (__hasTag(key, TAG_STRING) && needsOnlyRoom(header, key)) {
    return addOwn(object, key, value, PROPERTY_DEFAULT);
  }
  if (__isNumber(key) && isTypedArray(object)) return typedSet(object, key + 0, value);
  if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) return setPrivate(object, key, value);
  key = toPropertyKey(key);
  if (!setThroughChain(object, key, value, object) && strict) throwSetFailure(object, key);
}

// Whether the object's prototypes surely lack the key, which is an index or a string that is none.
function inheritsNothing(object, key) {
  const prototype = __load(object, OBJECT_PROTOTYPE);
  if (prototype !== objectPrototype) return prototype === null;
  if (__hasTag(key, TAG_INT)) return isProtected(PROTECT_NO_INHERITED_ELEMENTS);
  return findOwn(prototype, key) === FOUND_NOTHING;
}

// Whether the kernel would have added the property itself, had there been a slot for it.
function needsOnlyRoom(header, key) {
  const keyWord = __peek(key, KEY_WORD);
  if (__lowBits(keyWord) !== __lowBits(key) || __highBits(keyWord) & (KEY_GUARDED | KEY_NUMERIC)) {
    return false;
  }
  if (__highBits(header) & OBJECT_NOT_EXTENSIBLE) return false;
  return __shapeNext(__lowBits(header), key, PROPERTY_DEFAULT) >= 0;
}

function setOnPrimitive(primitive, key, value, strict) {
  if (primitive === undefined || primitive === null) {
    throwNullishAccess(primitive, key, "set", "setting");
  }
  const wrapper = toObject(primitive);
  if (isPrivateName(key)) return setPrivate(wrapper, key, value);
  key = toPropertyKey(key);
  if (!setThroughChain(wrapper, key, value, primitive) && strict) throwSetFailure(primitive, key);
}

function slowDefine(object, key, value) {
  key = toPropertyKey(key);
  if (__hasTag(key, TAG_INT)) {
    if (__isPlainArray(object) && storeDenseElement(object, key, value)) return;
  } else if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) {
    return addPrivateField(object, key, value);
  }
  const found = findOwn(object, key);
  if (found === FOUND_NOTHING && canAddProperty(object, key)) {
    addOwn(object, key, value, PROPERTY_DEFAULT);
  } else if (found >= 0 && found & FOUND_CONFIGURABLE) {
    replaceOwn(object, key, found, value, PROPERTY_DEFAULT);
  } else {
    definePropertyOrThrow(object, key, dataDescriptor(value, PROPERTY_DEFAULT));
  }
}

function slowGetPresent(object, index) {
  return hasProperty(object, index) ? object[index] : __hole;
}

function privateNameText(name) {
  return __peek(name, SYMBOL_DESCRIPTION);
}

function findPrivate(object, name, verb, preposition) {
  const found = findOwn(object, name);
  if (found >= 0) return found;
  const member = `Cannot ${verb} private member ${privateNameText(name)} ${preposition}`;
  throwTypeError(member + " an object whose class did not declare it");
}

function privateAccessorPart(object, name, found, part) {
  const method = __load(readOwn(object, name, found), part);
  if (method !== undefined) return method;
  const missing = part === ACCESSOR_GETTER ? "getter" : "setter";
  throwTypeError(`'${privateNameText(name)}' was defined without a ${missing}`);
}

function getPrivate(object, name) {
  const found = findPrivate(object, name, "read", "from");
  if (!(found & FOUND_ACCESSOR)) return readOwn(object, name, found);
  return __call(privateAccessorPart(object, name, found, ACCESSOR_GETTER), object);
}

function setPrivate(object, name, value) {
  const found = findPrivate(object, name, "write", "to");
  if (found & FOUND_WRITABLE) return writeOwn(object, name, found, value);
  if (!(found & FOUND_ACCESSOR)) {
    throwTypeError(`Private method '${privateNameText(name)}' is not writable`);
  }
  __call(privateAccessorPart(object, name, found, ACCESSOR_SETTER), object, value);
}

function addPrivateField(object, name, value) {
  if (findOwn(object, name) >= 0) {
    throwTypeError(`Cannot initialize ${privateNameText(name)} twice on the same object`);
  }
  addOwn(object, name, value, PROPERTY_DEFAULT);
}

function hasIn(key, object) {
  const isPrivate = __hasTag(key, TAG_SYMBOL) && isPrivateName(key);
  if (!__hasTag(object, TAG_OBJECT)) {
    const name = isPrivate ? privateNameText(key) : describeValue(key);
    throwTypeError(`Cannot use 'in' operator to search for '${name}' in ${describeValue(object)}`);
  }
  return isPrivate ? findOwn(object, key) >= 0 : hasProperty(object, key);
}

function deleteOperator(value, key, strict) {
  const object = toObject(value);
  key = toPropertyKey(key);
  if (deleteProperty(object, key)) return true;
  if (strict) throwDeleteFailure(object, key);
  return false;
}

function slowGetGlobal(name, unused, unusedThird, mayBeMissing) {
  if (hasProperty(globalObject, name)) return getFromChain(globalObject, name, globalObject);
  return mayBeMissing ? undefined : readMissingGlobal(name);
}

// Only strict code calls this.
function setGlobal(name, value) {
  if (!hasProperty(globalObject, name)) throwReferenceError(name + " is not defined");
  slowSet(globalObject, name, value, true);
  return value;
}

function declareGlobal(name, isFunction, value) {
  const found = findOwn(globalObject, name);
  if (found >= 0 && !isFunction) return;
  const attributes = PROPERTY_WRITABLE | PROPERTY_ENUMERABLE;
  definePropertyOrThrow(
    globalObject,
    name,
    dataDescriptor(isFunction ? value : undefined, attributes),
  );
}
