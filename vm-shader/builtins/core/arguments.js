// The `arguments` object. An element lives in the function's scope while it is mapped to a
// parameter, in a block while it has the default attributes, and otherwise in the dictionary.

// A block, with a hole for each element that has left it.
const ARGUMENTS_VALUES = OBJECT_FIELDS;
const ARGUMENTS_SCOPE = OBJECT_FIELDS + 1;
// `undefined`, or a block of *mappings*: -1, or a word of the scope and the attributes it has lost.
const ARGUMENTS_MAPPINGS = OBJECT_FIELDS + 2;
const ARGUMENTS_LENGTH = OBJECT_FIELDS + 3;
const ARGUMENTS_CALLEE = OBJECT_FIELDS + 4;
const ARGUMENTS_ITERATOR = OBJECT_FIELDS + 5;

const throwRestrictedProperty = () =>
  throwTypeError(
    "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions " +
      "or the arguments objects for calls to them",
  );
defineData(throwRestrictedProperty, "length", 0, 0);
defineData(throwRestrictedProperty, "name", "", 0);
addObjectFlags(throwRestrictedProperty, OBJECT_NOT_EXTENSIBLE);
const restrictedAccessor = newAccessor(throwRestrictedProperty, throwRestrictedProperty);

const mappedArgumentsShape = argumentsShape(PROPERTY_HIDDEN);
const unmappedArgumentsShape = argumentsShape(PROPERTY_ACCESSOR);

function argumentsShape(calleeAttributes) {
  const model = __allocateObject(CLASS_ARGUMENTS, null, 3);
  addOwn(model, "length", 0, PROPERTY_HIDDEN);
  addOwn(model, "callee", restrictedAccessor, calleeAttributes);
  addOwn(model, symbolIterator, undefined, PROPERTY_HIDDEN);
  return shapeOf(model);
}

function createArguments(values, callee, scope, scopeWords) {
  const object = __allocateObject(CLASS_ARGUMENTS, objectPrototype, 3);
  __poke(object, ARGUMENTS_VALUES, __load(values, ARRAY_ELEMENTS));
  __poke(object, ARGUMENTS_LENGTH, values.length);
  __poke(object, ARGUMENTS_CALLEE, callee ?? restrictedAccessor);
  __poke(object, ARGUMENTS_ITERATOR, originalArrayValues);
  setShape(object, callee === undefined ? unmappedArgumentsShape : mappedArgumentsShape);
  if (callee !== undefined && __hasTag(scopeWords, TAG_OBJECT) && scopeWords.length > 0) {
    __poke(object, ARGUMENTS_SCOPE, scope);
    __poke(object, ARGUMENTS_MAPPINGS, __load(scopeWords, ARRAY_ELEMENTS));
  }
  return object;
}

// Whether the value is an `arguments` object whose block still has all its elements and no others.
function isPristineArguments(value) {
  if (__class(value) !== CLASS_ARGUMENTS || __load(value, ARGUMENTS_MAPPINGS) !== undefined) {
    return false;
  }
  const shape = shapeOf(value);
  if (shape !== unmappedArgumentsShape && shape !== mappedArgumentsShape) return false;
  return __load(value, ARGUMENTS_LENGTH) === __length(__peek(value, ARGUMENTS_VALUES));
}

// The list shares the object's block, so it must only be read.
function listOfArguments(object) {
  const values = __peek(object, ARGUMENTS_VALUES);
  return arrayFromBlock(values, __length(values));
}

function argumentMapping(object, index) {
  const mappings = __load(object, ARGUMENTS_MAPPINGS);
  if (mappings === undefined || index >= __length(mappings)) return -1;
  const mapping = __load(mappings, index + 1);
  return __hasTag(mapping, TAG_HOLE) ? -1 : mapping;
}

function unmapArgument(object, index) {
  // An empty block of mappings shows that an element has left.
  if (__load(object, ARGUMENTS_MAPPINGS) === undefined) {
    __store(object, ARGUMENTS_MAPPINGS, __fromBits(TAG_BLOCK, EMPTY_BLOCK));
  }
  if (argumentMapping(object, index) >= 0)
    __store(__load(object, ARGUMENTS_MAPPINGS), index + 1, -1);
}

function findArgument(object, index) {
  const values = __peek(object, ARGUMENTS_VALUES);
  if (index >= __length(values) || __hasTag(__load(values, index + 1), TAG_HOLE)) {
    return FOUND_NOTHING;
  }
  const mapping = argumentMapping(object, index);
  return mapping < 0 ? FOUND_ELEMENT : FOUND_ELEMENT & ~(mapping & ~FOUND_SLOT_MASK);
}

function readArgument(object, index) {
  const mapping = argumentMapping(object, index);
  if (mapping < 0) return __load(__peek(object, ARGUMENTS_VALUES), index + 1);
  return __load(__peek(object, ARGUMENTS_SCOPE), mapping & FOUND_SLOT_MASK);
}

function writeArgument(object, index, value) {
  const mapping = argumentMapping(object, index);
  if (mapping < 0) __store(__peek(object, ARGUMENTS_VALUES), index + 1, value);
  else __store(__peek(object, ARGUMENTS_SCOPE), mapping & FOUND_SLOT_MASK, value);
}

function replaceArgument(object, index, value, attributes) {
  if (!(attributes & PROPERTY_ACCESSOR)) writeArgument(object, index, value);
  const mapping = argumentMapping(object, index);
  if (mapping >= 0 && attributes & PROPERTY_WRITABLE) {
    const lost = (PROPERTY_DEFAULT & ~attributes) << FOUND_ATTRIBUTES_SHIFT;
    __store(__load(object, ARGUMENTS_MAPPINGS), index + 1, (mapping & FOUND_SLOT_MASK) | lost);
  } else {
    removeVirtual(object, index);
    addOwn(object, index, value, attributes);
  }
}
