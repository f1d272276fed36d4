// `Function`, bound functions, and the slow paths of calls.

// The private field in which a bound function keeps its target.
const boundTargetName = createSymbol("#target", true);

function Function(...parts) {
  return functionFromText("function", parts, new.target, functionPrototype);
}

// The `prototype` of a plain function, made when it is first needed.
function newPrototypeFor(constructor) {
  const prototype = newObject(objectPrototype);
  addOwn(prototype, "constructor", constructor, PROPERTY_HIDDEN);
  return prototype;
}

function slowInstancePrototype(newTarget) {
  return prototypeFromConstructor(newTarget, objectPrototype);
}

function slowCoerceThis(receiver) {
  return receiver === undefined || receiver === null ? globalObject : toObject(receiver);
}

function functionText(callable) {
  if (__class(callable) !== CLASS_FUNCTION || findOwn(callable, boundTargetName) >= 0) {
    return "function () { [native code] }";
  }
  const source = __host.functionSource(__lowBits(__peek(callable, FUNCTION_CODE)));
  return source ?? `function ${peekText(callable, "name")}() { [native code] }`;
}

function boundLength(target, boundCount) {
  const length = hasOwn(target, "length") ? target.length : 0;
  return __isNumber(length) ? __max(toIntegerOrInfinity(length) - boundCount, 0) : 0;
}

function bindFunction(target, receiver, leading) {
  const bound = function (...values) {
    if (leading.length > 0) {
      const trailing = values;
      values = copyElements(leading, 0, leading.length);
      for (let k = 0; k < trailing.length; k++) __append(values, trailing[k]);
    }
    if (new.target === undefined) return __callList(target, receiver, values);
    return __constructList(target, new.target === bound ? target : new.target, values);
  };
  __store(bound, OBJECT_PROTOTYPE, getPrototypeOf(target));
  if (isConstructor(target)) addObjectFlags(bound, OBJECT_CONSTRUCTOR);
  __store(bound, FUNCTION_LENGTH, boundLength(target, leading.length));
  const name = target.name;
  __store(bound, FUNCTION_NAME, __hasTag(name, TAG_STRING) ? "bound " + name : "bound ");
  addOwn(bound, boundTargetName, target, PROPERTY_DEFAULT);
  return bound;
}

function requireApplicable(target) {
  if (isCallable(target)) return;
  let kind = __hasTag(target, TAG_OBJECT) ? "an object" : "a " + typeof target;
  if (target === undefined || target === null) kind = toText(target);
  const subject = "Function.prototype.apply was called on " + describeValue(target);
  throwTypeError(`${subject}, which is ${kind} and not a function`);
}

defineData(functionPrototype, "length", 0, PROPERTY_CONFIGURABLE);
defineData(functionPrototype, "name", "", PROPERTY_CONFIGURABLE);
defineData(
  functionPrototype,
  "arguments",
  restrictedAccessor,
  PROPERTY_ACCESSOR | PROPERTY_CONFIGURABLE,
);
defineData(
  functionPrototype,
  "caller",
  restrictedAccessor,
  PROPERTY_ACCESSOR | PROPERTY_CONFIGURABLE,
);
__store(Function, FUNCTION_LENGTH, 1);
defineConstructor(Function, functionPrototype);
defineMethods(functionPrototype, {
  apply(receiver, values) {
    requireApplicable(this);
    if (values === undefined || values === null) return __call(this, receiver);
    const list = isPristineArguments(values) ? listOfArguments(values) : listFromArrayLike(values);
    return __callList(this, receiver, list);
  },
  bind(receiver, ...leading) {
    if (!isCallable(this)) throwTypeError("Bind must be called on a function");
    return bindFunction(this, receiver, leading);
  },
  call(receiver, ...values) {
    return __callList(this, receiver, values);
  },
  toString() {
    if (isCallable(this)) return functionText(this);
    throwTypeError("Function.prototype.toString requires that 'this' be a Function");
  },
});
defineConstants(functionPrototype, {
  [symbolHasInstance](value) {
    return __hasTag(this, TAG_OBJECT) && ordinaryHasInstance(this, value);
  },
});
const functionHasInstance = functionPrototype[symbolHasInstance];
defineGlobal("Function", Function);
