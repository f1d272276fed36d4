// Property descriptors, and the operations that take or give them. An absent field is a hole.

function dataDescriptor(value, attributes) {
  return {
    value,
    writable: (attributes & PROPERTY_WRITABLE) !== 0,
    get: __hole,
    set: __hole,
    enumerable: (attributes & PROPERTY_ENUMERABLE) !== 0,
    configurable: (attributes & PROPERTY_CONFIGURABLE) !== 0,
  };
}

function accessorDescriptor(get, set, attributes) {
  return {
    value: __hole,
    writable: __hole,
    get,
    set,
    enumerable: (attributes & PROPERTY_ENUMERABLE) !== 0,
    configurable: (attributes & PROPERTY_CONFIGURABLE) !== 0,
  };
}

// A descriptor of a data property with nothing but the given fields.
function partialDescriptor(value, writable, configurable) {
  return { value, writable, get: __hole, set: __hole, enumerable: __hole, configurable };
}

function isAccessorDescriptor(descriptor) {
  return !__hasTag(descriptor.get, TAG_HOLE) || !__hasTag(descriptor.set, TAG_HOLE);
}

function isDataDescriptor(descriptor) {
  return !__hasTag(descriptor.value, TAG_HOLE) || !__hasTag(descriptor.writable, TAG_HOLE);
}

function fieldOr(field, fallback) {
  return __hasTag(field, TAG_HOLE) ? fallback : field;
}

function readDescriptorField(object, name) {
  return hasProperty(object, name) ? object[name] : __hole;
}

function readDescriptorFlag(object, name) {
  return hasProperty(object, name) ? !!object[name] : __hole;
}

function readDescriptorFunction(object, name, title) {
  const field = readDescriptorField(object, name);
  if (__hasTag(field, TAG_HOLE) || field === undefined || isCallable(field)) return field;
  throwTypeError(`${title} must be a function: ${describeValue(field)}`);
}

// ToPropertyDescriptor
function toDescriptor(object) {
  if (!__hasTag(object, TAG_OBJECT)) {
    throwTypeError("Property description must be an object: " + describeValue(object));
  }
  const enumerable = readDescriptorFlag(object, "enumerable");
  const configurable = readDescriptorFlag(object, "configurable");
  const value = readDescriptorField(object, "value");
  const writable = readDescriptorFlag(object, "writable");
  const get = readDescriptorFunction(object, "get", "Getter");
  const set = readDescriptorFunction(object, "set", "Setter");
  const descriptor = { value, writable, get, set, enumerable, configurable };
  if (isAccessorDescriptor(descriptor) && isDataDescriptor(descriptor)) {
    throwTypeError(
      "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute, " +
        describeValue(object),
    );
  }
  return descriptor;
}

// FromPropertyDescriptor
function fromDescriptor(descriptor) {
  if (descriptor === undefined) return undefined;
  const object = newObject(objectPrototype);
  const names = ["value", "writable", "get", "set", "enumerable", "configurable"];
  for (let k = 0; k < names.length; k++) {
    const field = descriptor[names[k]];
    if (!__hasTag(field, TAG_HOLE)) __define(object, names[k], field);
  }
  return object;
}

function descriptorOf(value, attributes) {
  if (!(attributes & PROPERTY_ACCESSOR)) return dataDescriptor(value, attributes);
  const getter = __load(value, ACCESSOR_GETTER);
  return accessorDescriptor(getter, __load(value, ACCESSOR_SETTER), attributes);
}

function getOwnProperty(object, key) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  if (found >= 0) return descriptorOf(readOwn(object, key, found), foundAttributes(found));
  return found === FOUND_PROXY ? proxyGetOwnProperty(object, visibleKey(key)) : undefined;
}

function keepsField(field, current) {
  return __hasTag(field, TAG_HOLE) || (!__hasTag(current, TAG_HOLE) && sameValue(field, current));
}

// Whether the descriptor may be applied to a property that the complete `current` describes.
function isCompatibleDescriptor(descriptor, current) {
  if (current.configurable) return true;
  if (descriptor.configurable === true) return false;
  if (!keepsField(descriptor.enumerable, current.enumerable)) return false;
  if (!keepsField(descriptor.get, current.get) || !keepsField(descriptor.set, current.set)) {
    return false;
  }
  if (current.writable === true) return true;
  return (
    keepsField(descriptor.writable, current.writable) && keepsField(descriptor.value, current.value)
  );
}

function withAttribute(attributes, attribute, flag) {
  if (__hasTag(flag, TAG_HOLE)) return attributes;
  return flag ? attributes | attribute : attributes & ~attribute;
}

function canAddProperty(object, key) {
  if (objectFlags(object) & OBJECT_NOT_EXTENSIBLE) return isPrivateName(key);
  return !isPastFixedLength(object, key);
}

function defineOwnProperty(object, key, descriptor) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  if (found === FOUND_PROXY) return proxyDefineOwnProperty(object, visibleKey(key), descriptor);
  let value = undefined;
  let attributes = 0;
  if (found < 0) {
    if (found === FOUND_BAD_INDEX || !canAddProperty(object, key)) return false;
  } else {
    if ((found & FOUND_SLOT_MASK) === PLACE_VIRTUAL) {
      if (!__hasTag(key, TAG_INT)) return defineArrayLength(object, descriptor);
      if (isTypedArray(object)) return defineTypedElement(object, key, descriptor);
    }
    value = readOwn(object, key, found);
    // Making a lazy `stack` can run a script's getters.
    if (findOwn(object, key) !== found) return defineOwnProperty(object, key, descriptor);
    attributes = foundAttributes(found);
    if (!isCompatibleDescriptor(descriptor, descriptorOf(value, attributes))) return false;
  }

  const wasAccessor = attributes & PROPERTY_ACCESSOR;
  if (isAccessorDescriptor(descriptor)) {
    const getter = fieldOr(
      descriptor.get,
      wasAccessor ? __load(value, ACCESSOR_GETTER) : undefined,
    );
    const setter = fieldOr(
      descriptor.set,
      wasAccessor ? __load(value, ACCESSOR_SETTER) : undefined,
    );
    value = newAccessor(getter, setter);
    attributes = (attributes & ~PROPERTY_WRITABLE) | PROPERTY_ACCESSOR;
  } else if (isDataDescriptor(descriptor)) {
    value = fieldOr(descriptor.value, wasAccessor ? undefined : value);
    attributes = withAttribute(
      attributes & ~PROPERTY_ACCESSOR,
      PROPERTY_WRITABLE,
      descriptor.writable,
    );
  }
  attributes = withAttribute(attributes, PROPERTY_ENUMERABLE, descriptor.enumerable);
  attributes = withAttribute(attributes, PROPERTY_CONFIGURABLE, descriptor.configurable);
  if (found < 0) addOwn(object, key, value, attributes);
  else replaceOwn(object, key, found, value, attributes);
  return true;
}

function definePropertyOrThrow(object, key, descriptor) {
  if (!defineOwnProperty(object, key, descriptor)) throwDefineFailure(object, toPropertyKey(key));
}

function setIntegrityLevel(object, frozen) {
  preventExtensionsOrThrow(object);
  const kind = __class(object);
  if (kind === CLASS_PROXY || kind === CLASS_ARGUMENTS) return restrictEachKey(object, frozen);
  if (frozen && isTypedArray(object) && virtualLength(object) > 0) {
    throwTypeError("Cannot freeze array buffer views with elements");
  }
  if (kind === CLASS_ARRAY) {
    if (frozen) addObjectFlags(object, OBJECT_ODD_LENGTH);
    if (!(objectFlags(object) & OBJECT_SPARSE)) {
      addObjectFlags(object, frozen ? OBJECT_SEALED | OBJECT_FROZEN : OBJECT_SEALED);
    }
  }
  changeAttributes(object, undefined, frozen ? ~PROPERTY_HIDDEN : ~PROPERTY_CONFIGURABLE, 0);
  return true;
}

function restrictEachKey(object, frozen) {
  const keys = ownKeys(object);
  for (let k = 0; k < keys.length; k++) {
    let writable = __hole;
    if (frozen) {
      const current = getOwnProperty(object, keys[k]);
      if (current === undefined) continue;
      if (!isAccessorDescriptor(current)) writable = false;
    }
    definePropertyOrThrow(object, keys[k], partialDescriptor(__hole, writable, false));
  }
  return true;
}

function testIntegrityLevel(object, frozen) {
  if (isExtensible(object)) return false;
  const keys = ownKeys(object);
  for (let k = 0; k < keys.length; k++) {
    const current = getOwnProperty(object, keys[k]);
    if (current === undefined) continue;
    if (current.configurable || (frozen && current.writable === true)) return false;
  }
  return true;
}
