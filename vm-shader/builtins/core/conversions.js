// Type conversions and tests.

function isCallable(value) {
  return __hasTag(value, TAG_OBJECT) && (__highBits(__peek(value, 0)) & OBJECT_CALLABLE) !== 0;
}

function isConstructor(value) {
  return __hasTag(value, TAG_OBJECT) && (__highBits(__peek(value, 0)) & OBJECT_CONSTRUCTOR) !== 0;
}

function isArray(value) {
  for (; __class(value) === CLASS_PROXY; value = proxyTargetOf(value))
    liveHandlerOf(value, "IsArray");
  return __class(value) === CLASS_ARRAY;
}

function requireCallable(value) {
  if (!isCallable(value)) throwTypeError(describeValue(value) + " is not a function");
  return value;
}

function requireObjectCoercible(value, method) {
  if (value === undefined || value === null)
    throwTypeError(method + " called on null or undefined");
  return value;
}

function requireObject(value, method) {
  if (!__hasTag(value, TAG_OBJECT)) throwTypeError(method + " called on non-object");
  return value;
}

function sameValue(a, b) {
  return a === b ? a !== 0 || 1 / a === 1 / b : a !== a && b !== b;
}

function throwNoPrimitive() {
  throwTypeError("Cannot convert object to primitive value");
}

function toPrimitive(value, hint) {
  if (!__hasTag(value, TAG_OBJECT)) return value;
  const convert = value[symbolToPrimitive];
  if (convert === undefined || convert === null) return ordinaryToPrimitive(value, hint);
  const result = __call(requireCallable(convert), value, hint ?? "default");
  if (__hasTag(result, TAG_OBJECT)) throwNoPrimitive();
  return result;
}

function ordinaryToPrimitive(object, hint) {
  let triesText = hint === "string";
  for (let turn = 0; turn < 2; turn++) {
    const method = triesText ? object.toString : object.valueOf;
    if (isCallable(method)) {
      const result = __call(method, object);
      if (!__hasTag(result, TAG_OBJECT)) return result;
    }
    triesText = !triesText;
  }
  throwNoPrimitive();
}

function toNumber(value) {
  if (__isNumber(value)) return value;
  if (__hasTag(value, TAG_BOOLEAN)) return value ? 1 : 0;
  if (__hasTag(value, TAG_STRING)) return stringToNumber(value);
  if (value === undefined) return NaN;
  if (value === null) return 0;
  if (__hasTag(value, TAG_OBJECT)) return toNumber(toPrimitive(value, "number"));
  throwTypeError(
    `Cannot convert a ${__hasTag(value, TAG_SYMBOL) ? "Symbol" : "BigInt"} value to a number`,
  );
}

function toNumeric(value) {
  if (__isNumber(value)) return value;
  if (__hasTag(value, TAG_OBJECT)) value = toPrimitive(value, "number");
  return __hasTag(value, TAG_BIGINT) ? value : toNumber(value);
}

function toText(value) {
  if (__hasTag(value, TAG_STRING)) return value;
  if (__isNumber(value)) return numberToString(value);
  if (__hasTag(value, TAG_BOOLEAN)) return value ? "true" : "false";
  if (value === undefined) return "undefined";
  if (value === null) return "null";
  if (__hasTag(value, TAG_OBJECT)) return toText(toPrimitive(value, "string"));
  if (__hasTag(value, TAG_BIGINT)) return bigIntToString(value, 10);
  throwTypeError("Cannot convert a Symbol value to a string");
}

function newWrapper(prototype, value) {
  const wrapper = __allocateObject(CLASS_WRAPPER, prototype, 1);
  __poke(wrapper, OBJECT_FIELDS, value);
  if (__hasTag(value, TAG_STRING)) addOwn(wrapper, "length", __length(value), 0);
  return wrapper;
}

function toObject(value) {
  if (__hasTag(value, TAG_OBJECT)) return value;
  if (value === undefined || value === null) {
    throwTypeError("Cannot convert undefined or null to object");
  }
  return newWrapper(primitivePrototype(value), value);
}

// The result is in int form wherever that can hold it.
function toIntegerOrInfinity(value) {
  if (__hasTag(value, TAG_INT)) return value;
  const number = +value;
  if (__abs(number) <= LARGEST_INT) return number | 0;
  if (number !== number) return 0;
  return number < 0 ? -__floor(-number) : __floor(number);
}

function toLength(value) {
  const length = toIntegerOrInfinity(value);
  if (length <= 0) return 0;
  return length < LARGEST_SAFE_INTEGER ? length : LARGEST_SAFE_INTEGER;
}

// A position from 0 to `length`, where a negative value counts from the end.
function relativeIndex(value, length, fallback) {
  if (value === undefined) return fallback;
  const index = __hasTag(value, TAG_INT) ? value : toIntegerOrInfinity(value);
  if (index >= 0) return index < length ? index : length;
  return index + length > 0 ? index + length : 0;
}
