// `%TypedArray%`, the constructor of each kind, and how methods make their results.

const typedArrayPrototype = newObject(objectPrototype);

function TypedArray() {
  throwTypeError("Abstract class TypedArray not directly constructable");
}

function throwTypedLength(length) {
  throwRangeError("Invalid typed array length: " + describeValue(length));
}

function throwStartOffset(offset) {
  throwRangeError(`Start offset ${describeValue(offset)} is outside the bounds of the buffer`);
}

function typedOverBuffer(kind, buffer, offsetArgument, lengthArgument) {
  const size = TYPED_KIND_SIZES[kind - CLASS_INT8];
  const offset = toIndexOrNegative(offsetArgument);
  if (offset < 0) throwStartOffset(offsetArgument);
  if (offset % size !== 0) throwMisaligned("start offset", kind);
  const length = lengthArgument === undefined ? 0 : toIndexOrNegative(lengthArgument);
  if (length < 0) throwTypedLength(lengthArgument);
  const byteLength = bufferByteLength(buffer);
  if (byteLength === 0 && isDetachedBuffer(buffer)) throwDetached("Construct");
  if (lengthArgument === undefined) {
    if (byteLength % size !== 0) throwMisaligned("byte length", kind);
    if (offset > byteLength) throwStartOffset(offset);
    return newTypedView(kind, buffer, offset, (byteLength - offset) / size);
  }
  if (offset + length * size > byteLength) throwTypedLength(lengthArgument);
  return newTypedView(kind, buffer, offset, length);
}

function throwMisaligned(what, kind) {
  const name = TYPED_KIND_NAMES[kind - CLASS_INT8];
  const size = TYPED_KIND_SIZES[kind - CLASS_INT8];
  throwRangeError(`${what} of ${name} should be a multiple of ${size}`);
}

// Copies `count` elements upwards between typed arrays. Those of one kind keep their exact bits.
function copyTypedElements(target, to, source, from, count) {
  if (__class(target) !== __class(source)) {
    for (let k = 0; k < count; k++) target[to + k] = source[from + k];
    return;
  }
  const size = typedElementSize(target);
  copyBytes(
    __peek(target, TYPED_BUFFER),
    __peek(target, TYPED_BYTE_OFFSET) + to * size,
    __peek(source, TYPED_BUFFER),
    __peek(source, TYPED_BYTE_OFFSET) + from * size,
    count * size,
  );
}

function convertTypedArray(kind, source) {
  const length = viewLength(source);
  const array = newTypedArray(kind, length);
  requireSameContent(array, source);
  copyTypedElements(array, 0, source, 0, length);
  return array;
}

function holdsNoObjects(array) {
  const length = array.length;
  for (let k = 0; k < length; k++) if (__hasTag(array[k], TAG_OBJECT)) return false;
  return true;
}

// An array-like of the source's values. An iterable is read to its end first, unless no script
// code can run, and so change it, while its values are stored.
function valuesForTypedArray(source, runsScriptCode) {
  if (iteratesByIndex(source)) {
    if (!__isPlainArray(source)) {
      return runsScriptCode ? convertTypedArray(__class(source), source) : source;
    }
    if (!runsScriptCode && holdsNoObjects(source)) return source;
    return readElements(source, source.length);
  }
  const method = iteratorMethodForFrom(source, "%TypedArray%");
  if (method === undefined) return toObject(source);
  const list = [];
  for (const value of iterableWithMethod(source, method)) __append(list, value);
  return list;
}

function typedFromObject(kind, source, byteOffset, length) {
  if (__class(source) === CLASS_ARRAY_BUFFER) {
    return typedOverBuffer(kind, source, byteOffset, length);
  }
  if (isTypedArray(source)) {
    return isDetachedView(source) ? throwDetached("Construct") : convertTypedArray(kind, source);
  }
  const values = valuesForTypedArray(source, false);
  const count = lengthOfArrayLike(values);
  if (count > MAX_ARRAY_LENGTH + 1) throwTypedLength(count);
  const array = newTypedArray(kind, count);
  for (let k = 0; k < count; k++) array[k] = values[k];
  return array;
}

function defineTypedKind(kind) {
  const name = TYPED_KIND_NAMES[kind - CLASS_INT8];
  const standard = newObject(typedArrayPrototype);
  const constructor = function (source, byteOffset, length) {
    const target = new.target;
    if (target === undefined) throwNeedsNew(name);
    const isObject = __hasTag(source, TAG_OBJECT);
    if (!isObject) {
      length = toIndexOrNegative(source);
      if (length < 0 || length > MAX_ARRAY_LENGTH + 1) throwTypedLength(source);
    }
    const prototype =
      target === constructor ? standard : prototypeFromConstructor(target, standard);
    const array = isObject
      ? typedFromObject(kind, source, byteOffset, length)
      : newTypedArray(kind, length);
    if (prototype !== standard) {
      __store(array, OBJECT_PROTOTYPE, prototype);
      addObjectFlags(array, OBJECT_ODD_LENGTH);
    }
    return array;
  };
  setFunctionName(constructor, name, undefined);
  __store(constructor, OBJECT_PROTOTYPE, TypedArray);
  defineConstructor(constructor, standard);
  const constants = { BYTES_PER_ELEMENT: TYPED_KIND_SIZES[kind - CLASS_INT8] };
  defineConstants(constructor, constants);
  defineConstants(standard, constants);
  protect(standard, "length", PROTECT_TYPED_LENGTH);
  protect(standard, symbolIterator, PROTECT_ARRAY_ITERATION);
  __append(typedKindPrototypes, standard);
  __append(typedKindConstructors, constructor);
  defineGlobal(name, constructor);
}

function isStandardTypedConstructor(value) {
  for (let k = typedKindConstructors.length - 1; k >= 0; k--) {
    if (typedKindConstructors[k] === value) return true;
  }
  return false;
}

// TypedArrayCreate with a length.
function constructTypedArray(constructor, length, method) {
  const array = __construct(constructor, constructor, length);
  if (!isTypedArray(array)) throwWrongReceiver(method, array);
  if (isDetachedView(array)) throwDetached(method);
  if (__peek(array, TYPED_LENGTH) < length) {
    throwTypeError("Derived TypedArray constructor created an array which was too small");
  }
  return array;
}

// The constructor for a method's result, or `undefined` if that is the array's standard one.
function typedSpecies(array) {
  const standard = typedKindConstructors[__class(array) - CLASS_INT8];
  const species = speciesConstructor(array, standard);
  return species === standard ? undefined : species;
}

function newTypedOfSpecies(array, length, method) {
  const species = typedSpecies(array);
  if (species === undefined) return newTypedArray(__class(array), length);
  const result = constructTypedArray(species, length, "%TypedArray%.prototype." + method);
  requireSameContent(result, array);
  return result;
}

defineConstructor(TypedArray, typedArrayPrototype);
defineMethods(TypedArray, {
  of(...items) {
    requireConstructor(this);
    const result = constructTypedArray(this, items.length, "%TypedArray%.of");
    for (let k = 0; k < items.length; k++) result[k] = items[k];
    return result;
  },
  from(source, callback = undefined, thisArg = undefined) {
    requireConstructor(this);
    if (callback !== undefined) requireCallable(callback);
    const runsScriptCode = callback !== undefined || !isStandardTypedConstructor(this);
    const values = valuesForTypedArray(source, runsScriptCode);
    const length = lengthOfArrayLike(values);
    const result = constructTypedArray(this, length, "%TypedArray%.from");
    if (callback === undefined) {
      for (let k = 0; k < length; k++) result[k] = values[k];
      return result;
    }
    splittable: for (let k = 0; k < length; k++)
      result[k] = __call(callback, thisArg, values[k], k);
    return result;
  },
});
defineSpecies(TypedArray);

for (let kind = CLASS_INT8; kind <= CLASS_BIGUINT64; kind++) defineTypedKind(kind);
