// The slow paths of reading, writing, defining, testing and deleting properties, and of globals.

const PLAIN_DICTIONARY_SHAPE = DICTIONARY_SHAPES + CLASS_OBJECT * SHAPE_WORDS;

// Where the search for a property of a primitive starts.
function primitivePrototype(value) {
  if (__isNumber(value)) return numberPrototype;
  if (__hasTag(value, TAG_STRING)) return stringPrototype;
  if (__hasTag(value, TAG_BOOLEAN)) return booleanPrototype;
  return __hasTag(value, TAG_SYMBOL) ? symbolPrototype : bigIntPrototype;
}

function slowGet(object, key) {
  if (!__hasTag(object, TAG_OBJECT)) return getFromPrimitive(object, key);
  if (!__hasTag(key, TAG_INT) || key < 0) {
    // Adding zero turns -0 into 0, as printing it does.
    if (__isNumber(key) && isTypedArray(object)) return typedGet(object, key + 0);
    if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) return getPrivate(object, key);
    key = toPropertyKey(key);
  }
  if (__lowBits(__load(object, 0)) === PLAIN_DICTIONARY_SHAPE) {
    const table = __load(object, OBJECT_SPILL);
    const place = tableLocate(table, key);
    if (place === 0) return getFromChain(__load(object, OBJECT_PROTOTYPE), key, object);
    const value = __load(__load(table, TABLE_STORE), place + ENTRY_VALUE);
    if (!__hasTag(value, TAG_BLOCK) && !__hasTag(value, TAG_HOLE)) return value;
  }
  return getFromChain(object, key, object);
}

function getFromPrimitive(value, key) {
  if (value === undefined || value === null) throwNullishAccess(value, key, "read", "reading");
  if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) return getPrivate(toObject(value), key);
  key = toPropertyKey(key);
  if (__hasTag(value, TAG_STRING)) {
    if (__hasTag(key, TAG_INT) && key < __length(value)) return unitString(__unit(value, key));
    if (key === "length") return __length(value);
  }
  return getFromChain(primitivePrototype(value), key, value);
}

function slowSet(object, key, value, strict) {
  if (!__hasTag(object, TAG_OBJECT)) return setOnPrimitive(object, key, value, strict);
  if (__hasTag(key, TAG_INT) && key >= 0) {
    if (__isPlainArray(object) && storeDenseElement(object, key, value)) return;
  } else {
    if (__isNumber(key) && isTypedArray(object)) return typedSet(object, key + 0, value);
    if (__hasTag(key, TAG_SYMBOL) && isPrivateName(key)) return setPrivate(object, key, value);
    key = toPropertyKey(key);
  }
  const header = __load(object, 0);
  if (__lowBits(header) === PLAIN_DICTIONARY_SHAPE && !(__highBits(header) & OBJECT_WATCHED)) {
    const table = __load(object, OBJECT_SPILL);
    const place = tableLocate(table, key);
    const store = __load(table, TABLE_STORE);
    if (place !== 0 && __load(store, place + ENTRY_LINK) & PROPERTY_WRITABLE) {
      __store(store, place + ENTRY_VALUE, value);
      return;
    }
  }
  if (!setThroughChain(object, key, value, object) && strict) throwSetFailure(object, key);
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
  if (!mayBeMissing) throwMissingGlobal(name);
  return undefined;
}

function setGlobal(name, value, strict) {
  if (strict && !hasProperty(globalObject, name)) throwReferenceError(name + " is not defined");
  slowSet(globalObject, name, value, strict);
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
