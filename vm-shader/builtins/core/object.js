// `Object` and `Object.prototype`.

function Object(value) {
  const target = new.target;
  if (target !== undefined && target !== Object) {
    return newObject(prototypeFromConstructor(target, objectPrototype));
  }
  return value === undefined || value === null ? newObject(objectPrototype) : toObject(value);
}

function requirePrototype(value) {
  if (value === null || __hasTag(value, TAG_OBJECT)) return value;
  throwTypeError("Object prototype may only be an Object or null: " + describeValue(value));
}

function setPrototypeOrThrow(object, prototype) {
  if (setPrototypeOf(object, prototype)) return;
  if (__class(object) === CLASS_PROXY) throwTrapRefused("setPrototypeOf", undefined);
  if (object === objectPrototype) {
    throwTypeError("Immutable prototype object 'Object.prototype' cannot have their prototype set");
  }
  if (!isExtensible(object)) throwTypeError(describeValue(object) + " is not extensible");
  throwTypeError("Cyclic __proto__ value");
}

function defineEachProperty(object, properties) {
  properties = toObject(properties);
  const keys = ownKeys(properties);
  const descriptors = [];
  for (let k = 0; k < keys.length; k++) {
    const isListed = hasEnumerableOwn(properties, keys[k]);
    __append(descriptors, isListed ? toDescriptor(properties[keys[k]]) : undefined);
  }
  for (let k = 0; k < keys.length; k++) {
    if (descriptors[k] !== undefined) definePropertyOrThrow(object, keys[k], descriptors[k]);
  }
  return object;
}

function ownKeysWithTag(value, tag) {
  const all = ownKeys(toObject(value));
  const keys = [];
  for (let k = 0; k < all.length; k++) if (__highBits(all[k]) === tag) __append(keys, all[k]);
  return keys;
}

// A getter may change the object, so each key is tested only when its turn comes.
function enumerableValues(value, withKeys) {
  const object = toObject(value);
  const plain = recordKeys(object);
  if (plain !== undefined) {
    for (let k = 0; k < plain.length; k++) {
      const value = readSlot(object, OBJECT_FIELDS + k);
      __define(plain, k, withKeys ? [plain[k], value] : value);
    }
    return plain;
  }
  const keys = __class(object) === CLASS_PROXY ? ownKeys(object) : ownStringKeys(object, 0);
  const values = [];
  for (let k = 0; k < keys.length; k++) {
    const key = keys[k];
    if (!__hasTag(key, TAG_STRING) || !hasEnumerableOwn(object, key)) continue;
    __append(values, withKeys ? [key, object[key]] : object[key]);
  }
  return values;
}

// Whether the object is empty, and assigning to these atoms would only add them.
function takesKeysPlainly(object, keys) {
  if (shapeOf(object) !== ROOT_SHAPES) return false;
  if (objectFlags(object) & (OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED)) return false;
  for (let k = 0; k < keys.length; k++) {
    if (__highBits(__peek(keys[k], KEY_WORD)) & (KEY_GUARDED | KEY_NUMERIC)) return false;
  }
  return true;
}

function assignFrom(target, source) {
  if (source === undefined || source === null) return;
  source = toObject(source);
  const plain = recordKeys(source);
  if (plain !== undefined && takesKeysPlainly(target, plain))
    return copyRecord(target, source, plain);
  const keys = plain ?? ownKeys(source);
  // The target's setters may change a record too.
  const recordShape = plain === undefined ? -1 : __lowBits(__load(source, 0));
  for (let k = 0; k < keys.length; k++) {
    const key = keys[k];
    if (__lowBits(__load(source, 0)) === recordShape || hasEnumerableOwn(source, key)) {
      target[key] = source[key];
    }
  }
}

function builtinTagOf(object) {
  if (isCallable(object)) return "Function";
  switch (__class(object)) {
    case CLASS_ARRAY:
      return "Array";
    case CLASS_ARGUMENTS:
      return "Arguments";
    case CLASS_ERROR:
      return "Error";
    case CLASS_DATE:
      return "Date";
    case CLASS_REGEXP:
      return "RegExp";
    case CLASS_WRAPPER: {
      const value = __peek(object, OBJECT_FIELDS);
      if (__hasTag(value, TAG_STRING)) return "String";
      if (__hasTag(value, TAG_BOOLEAN)) return "Boolean";
      return __isNumber(value) ? "Number" : "Object";
    }
    default:
      return "Object";
  }
}

// Scripts mostly compare these with literals, which is quickest between atoms.
const BUILTIN_TAG_TEXTS = {
  Arguments: "[object Arguments]",
  Array: "[object Array]",
  Boolean: "[object Boolean]",
  Date: "[object Date]",
  Error: "[object Error]",
  Function: "[object Function]",
  Number: "[object Number]",
  Object: "[object Object]",
  RegExp: "[object RegExp]",
  String: "[object String]",
};

// If not, no script can see whether a string was wrapped to look for one.
function stringsMayHaveTag() {
  if (__load(stringPrototype, OBJECT_PROTOTYPE) !== objectPrototype) return true;
  return hasProperty(stringPrototype, symbolToStringTag);
}

function defineLegacyAccessor(receiver, key, method, part) {
  const object = toObject(receiver);
  if (!isCallable(method)) {
    throwTypeError(
      `Object.prototype.__define${part === "get" ? "G" : "S"}etter__: Expecting function`,
    );
  }
  const descriptor = accessorDescriptor(__hole, __hole, PROPERTY_DEFAULT);
  descriptor[part] = method;
  definePropertyOrThrow(object, toPropertyKey(key), descriptor);
}

function lookUpLegacyAccessor(receiver, key, part) {
  let object = toObject(receiver);
  key = toPropertyKey(key);
  for (; object !== null; object = getPrototypeOf(object)) {
    const descriptor = getOwnProperty(object, key);
    if (descriptor !== undefined) return fieldOr(descriptor[part], undefined);
  }
  return undefined;
}

defineConstructor(Object, objectPrototype);
defineMethods(Object, {
  assign(target, source, ...others) {
    target = toObject(target);
    assignFrom(target, source);
    for (let k = 0; k < others.length; k++) assignFrom(target, others[k]);
    return target;
  },
  getOwnPropertyDescriptor(object, key) {
    return fromDescriptor(getOwnProperty(toObject(object), key));
  },
  getOwnPropertyDescriptors(object) {
    object = toObject(object);
    const keys = ownKeys(object);
    const descriptors = newObject(objectPrototype);
    for (let k = 0; k < keys.length; k++) {
      const descriptor = getOwnProperty(object, keys[k]);
      if (descriptor !== undefined) __define(descriptors, keys[k], fromDescriptor(descriptor));
    }
    return descriptors;
  },
  getOwnPropertyNames(object) {
    return ownKeysWithTag(object, TAG_STRING);
  },
  getOwnPropertySymbols(object) {
    return ownKeysWithTag(object, TAG_SYMBOL);
  },
  hasOwn(object, key) {
    return hasOwn(toObject(object), key);
  },
  is(a, b) {
    return sameValue(a, b);
  },
  preventExtensions(object) {
    if (__hasTag(object, TAG_OBJECT)) preventExtensionsOrThrow(object);
    return object;
  },
  seal(object) {
    if (__hasTag(object, TAG_OBJECT)) setIntegrityLevel(object, false);
    return object;
  },
  create(prototype, properties) {
    const object = newObject(requirePrototype(prototype));
    return properties === undefined ? object : defineEachProperty(object, properties);
  },
  defineProperties(object, properties) {
    return defineEachProperty(requireObject(object, "Object.defineProperties"), properties);
  },
  defineProperty(object, key, attributes) {
    requireObject(object, "Object.defineProperty");
    definePropertyOrThrow(object, toPropertyKey(key), toDescriptor(attributes));
    return object;
  },
  freeze(object) {
    if (__hasTag(object, TAG_OBJECT)) setIntegrityLevel(object, true);
    return object;
  },
  getPrototypeOf(object) {
    return getPrototypeOf(toObject(object));
  },
  setPrototypeOf(object, prototype) {
    requireObjectCoercible(object, "Object.setPrototypeOf");
    requirePrototype(prototype);
    if (__hasTag(object, TAG_OBJECT)) setPrototypeOrThrow(object, prototype);
    return object;
  },
  isExtensible(object) {
    return __hasTag(object, TAG_OBJECT) && isExtensible(object);
  },
  isFrozen(object) {
    return !__hasTag(object, TAG_OBJECT) || testIntegrityLevel(object, true);
  },
  isSealed(object) {
    return !__hasTag(object, TAG_OBJECT) || testIntegrityLevel(object, false);
  },
  keys(object) {
    return enumerableOwnKeys(toObject(object));
  },
  entries(object) {
    return enumerableValues(object, true);
  },
  fromEntries(iterable) {
    if (iterable === undefined || iterable === null) throwNotIterable(iterable, "undefined");
    const object = newObject(objectPrototype);
    for (const entry of iterable) {
      requireEntry(entry);
      const key = entry[0];
      __define(object, key, entry[1]);
    }
    return object;
  },
  values(object) {
    return enumerableValues(object, false);
  },
});

defineMethods(objectPrototype, {
  __defineGetter__(key, getter) {
    defineLegacyAccessor(this, key, getter, "get");
  },
  __defineSetter__(key, setter) {
    defineLegacyAccessor(this, key, setter, "set");
  },
  hasOwnProperty(key) {
    key = toPropertyKey(key);
    const found = findOwn(__hasTag(this, TAG_OBJECT) ? this : toObject(this), key);
    return found === FOUND_PROXY ? hasOwn(this, key) : found >= 0;
  },
  __lookupGetter__(key) {
    return lookUpLegacyAccessor(this, key, "get");
  },
  __lookupSetter__(key) {
    return lookUpLegacyAccessor(this, key, "set");
  },
  isPrototypeOf(value) {
    return __hasTag(value, TAG_OBJECT) && hasInChain(value, toObject(this));
  },
  propertyIsEnumerable(key) {
    key = toPropertyKey(key);
    return hasEnumerableOwn(toObject(this), key);
  },
  toString() {
    if (this === undefined) return "[object Undefined]";
    if (this === null) return "[object Null]";
    const object =
      __hasTag(this, TAG_STRING) && !stringsMayHaveTag() ? stringPrototype : toObject(this);
    const builtinTag = isArray(object) ? "Array" : builtinTagOf(object);
    const tag = object[symbolToStringTag];
    return __hasTag(tag, TAG_STRING) ? `[object ${tag}]` : BUILTIN_TAG_TEXTS[builtinTag];
  },
  valueOf() {
    return toObject(this);
  },
  get __proto__() {
    return getPrototypeOf(toObject(this));
  },
  set __proto__(prototype) {
    requireObjectCoercible(this, "set Object.prototype.__proto__");
    const isPrototype = prototype === null || __hasTag(prototype, TAG_OBJECT);
    if (isPrototype && __hasTag(this, TAG_OBJECT)) setPrototypeOrThrow(this, prototype);
  },
  toLocaleString() {
    requireObjectCoercible(this, "Object.prototype.toLocaleString");
    return __call(requireCallable(this.toString), this);
  },
});
const originalObjectToString = objectPrototype.toString;
const originalObjectPrototypeShape = shapeOf(objectPrototype);
defineGlobal("Object", Object);
