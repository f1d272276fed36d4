// What the host cannot do by itself when it builds or reads a value.

// `list` has an object, a key and a value for each property that no shape could take.
function definePropertiesForHost(list) {
  for (let k = 0; k < list.length; k += 3) {
    __define(list[k], toPropertyKey(list[k + 1]), list[k + 2]);
  }
}

// Returns it. A longer array would be sparse, and take very long to fill.
function requireDenseLength(length) {
  if (length <= MAX_BLOCK_LENGTH) return length;
  throwRangeError(`An array for the host can have at most ${MAX_BLOCK_LENGTH} elements`);
}

// A copy of the value, inside an array, in which each object is a dense array, a typed array, or a
// block of alternating keys and values.
function simplifyForHost(value) {
  return [simplifiedValue(value, newTable())];
}

function simplifiedValue(value, copies) {
  if (!__hasTag(value, TAG_OBJECT) || isCallable(value)) return value;
  const known = tableFind(copies, value);
  if (known >= 0) return tableValue(copies, known);
  switch (__class(value)) {
    case CLASS_WRAPPER:
      return __load(value, OBJECT_FIELDS);
    case CLASS_DATE:
      return value.toJSON();
    case CLASS_ARRAY_BUFFER:
      return newTypedView(CLASS_UINT8, value, 0, bufferByteLength(value));
    case CLASS_PROMISE:
      return value;
  }
  if (isTypedArray(value) && !holdsBigInts(value)) return value;
  const isList = isArray(value) || isTypedArray(value) || __class(value) === CLASS_SET;
  if (isList && __class(value) !== CLASS_SET) requireDenseLength(lengthOfArrayLike(value));
  const parts = isList ? [...value] : keysAndValuesOf(value);
  const copy = isList ? parts : __allocate(KIND_BLOCK, parts.length);
  tableAdd(copies, value, copy, 0);
  for (let k = 0; k < parts.length; k++) {
    const part = simplifiedValue(parts[k], copies);
    if (isList) parts[k] = part;
    else __store(copy, k + 1, part);
  }
  return copy;
}

function keysAndValuesOf(object) {
  const parts = [];
  if (__class(object) === CLASS_MAP) {
    for (const entry of object) {
      __append(parts, entry[0]);
      __append(parts, entry[1]);
    }
    return parts;
  }
  const keys = enumerableOwnKeys(object);
  for (let k = 0; k < keys.length; k++) {
    __append(parts, keys[k]);
    __append(parts, object[keys[k]]);
  }
  return parts;
}
