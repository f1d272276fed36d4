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

// What `storeExactly` throws has this prototype, which no script can reach.
const misfitPrototype = {};

// A typed array would wrap, truncate or convert a value that it cannot hold.
function storeExactly(array, kind, index, value) {
  if (typeof value !== "number" && typeof value !== "boolean") throwMisfit(value);
  const number = +value;
  array[index] = number;
  if (kind === CLASS_FLOAT64) return;
  const stored = array[index];
  if (stored === number) return;
  if (kind !== CLASS_FLOAT32 || stored === Infinity || stored === -Infinity) throwMisfit(value);
}

function throwMisfit(value) {
  const misfit = newObject(misfitPrototype);
  __define(misfit, "value", value);
  throw misfit;
}

function isMisfit(thrown) {
  return __class(thrown) === CLASS_OBJECT && getPrototypeOf(thrown) === misfitPrototype;
}

// A failure with no name, which the host reports as a wrong argument.
function misfitOf(misfit, kind, index) {
  const shown =
    typeof misfit.value === "string" ? `"${misfit.value}"` : describeValue(misfit.value);
  const message = `value[${index}]: ${shown} does not fit in ${elementTypeName(kind)}`;
  const failure = failureOf(message, index);
  __store(failure, 1, undefined);
  __store(failure, 2, flatten(message));
  return failure;
}

function elementTypeName(kind) {
  switch (kind) {
    case CLASS_INT8:
      return "i8";
    case CLASS_UINT8:
      return "u8";
    case CLASS_INT16:
      return "i16";
    case CLASS_UINT16:
      return "u16";
    case CLASS_INT32:
      return "i32";
    case CLASS_UINT32:
      return "u32";
    default:
      return kind === CLASS_FLOAT32 ? "f32" : "f64";
  }
}
