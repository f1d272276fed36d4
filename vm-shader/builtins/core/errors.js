// The error classes, and the helpers that throw them.

const errorPrototype = newObject(objectPrototype);

function joinErrorText(name, message) {
  if (name === "") return message;
  return message === "" ? name : name + ": " + message;
}

function errorSummary(error) {
  const name = error.name;
  const title = name === undefined ? "Error" : toText(name);
  const message = error.message;
  return joinErrorText(title, message === undefined ? "" : toText(message));
}

function newError(prototype, message, options, hidden) {
  const error = __allocateObject(CLASS_ERROR, prototype, SPARE_SLOTS);
  addOwn(error, "stack", __hole, PROPERTY_HIDDEN);
  if (message !== undefined) addOwn(error, "message", toText(message), PROPERTY_HIDDEN);
  if (__hasTag(options, TAG_OBJECT) && hasProperty(options, "cause")) {
    addOwn(error, "cause", options.cause, PROPERTY_HIDDEN);
  }
  __store(error, ERROR_FRAMES, framesForStack(hidden));
  return error;
}

// The constructors of a script's subclass stay out of the stack.
function constructError(newTarget, standard, message, options) {
  if (newTarget === undefined) return newError(standard, message, options, undefined);
  const prototype = prototypeFromConstructor(newTarget, standard);
  return newError(
    prototype,
    message,
    options,
    __class(newTarget) === CLASS_FUNCTION ? newTarget : undefined,
  );
}

function Error(message, options = undefined) {
  return constructError(new.target, errorPrototype, message, options);
}

function AggregateError(errors, message, options = undefined) {
  const error = constructError(new.target, aggregateErrorPrototype, message, options);
  const list = [];
  for (const each of errors) __append(list, each);
  defineData(error, "errors", list, PROPERTY_HIDDEN);
  return error;
}

function SuppressedError(error, suppressed, message) {
  const result = constructError(new.target, suppressedErrorPrototype, message, undefined);
  defineData(result, "error", error, PROPERTY_HIDDEN);
  defineData(result, "suppressed", suppressed, PROPERTY_HIDDEN);
  return result;
}

function installErrorClass(constructor, prototype, name) {
  __store(constructor, FUNCTION_NAME, name);
  if (constructor !== Error) __store(constructor, OBJECT_PROTOTYPE, Error);
  defineConstructor(constructor, prototype);
  defineMethods(prototype, { name, message: "" });
  defineGlobal(name, constructor);
  return prototype;
}

// Returns the prototype.
function defineErrorClass(name) {
  const prototype = newObject(errorPrototype);
  const constructor = function (message, options = undefined) {
    return constructError(new.target, prototype, message, options);
  };
  return installErrorClass(constructor, prototype, name);
}

installErrorClass(Error, errorPrototype, "Error");
defineMethods(errorPrototype, {
  toString() {
    if (!__hasTag(this, TAG_OBJECT)) throwWrongReceiver("Error.prototype.toString", this);
    return errorSummary(this);
  },
});
defineMethods(Error, {
  captureStackTrace(object, constructor) {
    if (!__hasTag(object, TAG_OBJECT) || __class(object) === CLASS_PROXY) {
      throwTypeError("Invalid argument " + describeValue(object));
    }
    const hidden = __class(constructor) === CLASS_FUNCTION ? constructor : undefined;
    definePropertyOrThrow(object, "stack", dataDescriptor(undefined, PROPERTY_HIDDEN));
    const frames = framesForStack(hidden);
    if (__class(object) === CLASS_ERROR) __store(object, ERROR_FRAMES, frames);
    else defineData(object, capturedFramesName, frames, PROPERTY_DEFAULT);
    defineData(object, "stack", __hole, PROPERTY_HIDDEN);
  },
  isError(value) {
    return __class(value) === CLASS_ERROR;
  },
});
defineData(Error, "stackTraceLimit", 10, PROPERTY_DEFAULT);

const aggregateErrorPrototype = installErrorClass(
  AggregateError,
  newObject(errorPrototype),
  "AggregateError",
);
const suppressedErrorPrototype = installErrorClass(
  SuppressedError,
  newObject(errorPrototype),
  "SuppressedError",
);
defineErrorClass("EvalError");
const rangeErrorPrototype = defineErrorClass("RangeError");
const referenceErrorPrototype = defineErrorClass("ReferenceError");
const syntaxErrorPrototype = defineErrorClass("SyntaxError");
const typeErrorPrototype = defineErrorClass("TypeError");
const uriErrorPrototype = defineErrorClass("URIError");

function newTypeError(message) {
  return newError(typeErrorPrototype, message);
}

function throwTypeError(message) {
  throw newError(typeErrorPrototype, message);
}

function throwRangeError(message) {
  throw newError(rangeErrorPrototype, message);
}

function throwReferenceError(message) {
  throw newError(referenceErrorPrototype, message);
}

function throwSyntaxError(message) {
  throw newError(syntaxErrorPrototype, message);
}

function throwUriError(message) {
  throw newError(uriErrorPrototype, message);
}

function throwUnsupported(feature) {
  throw newError(errorPrototype, "Lateral does not support " + feature);
}
