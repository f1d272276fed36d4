// Words for error messages, found without running a script's code.

// A data property's value, own or inherited, or `undefined`.
function peekProperty(object, key) {
  for (; object !== null; object = __load(object, OBJECT_PROTOTYPE)) {
    const found = findOwn(object, key);
    if (found >= 0) return found & FOUND_ACCESSOR ? undefined : readOwn(object, key, found);
  }
  return undefined;
}

function peekText(object, key) {
  const value = peekProperty(object, key);
  return __hasTag(value, TAG_STRING) ? value : "";
}

function describeValue(value) {
  if (__hasTag(value, TAG_SYMBOL)) return symbolText(value);
  if (!__hasTag(value, TAG_OBJECT)) return toText(value);
  if (__class(value) === CLASS_PROXY) return describeValue(proxyTargetOf(value));
  if (isCallable(value)) return functionText(value);
  if (__class(value) === CLASS_ERROR) {
    return joinErrorText(peekText(value, "name"), peekText(value, "message"));
  }
  if (peekProperty(value, "toString") === originalObjectToString) {
    const constructor = peekProperty(value, "constructor");
    const name = isCallable(constructor) ? peekText(constructor, "name") : "";
    if (name !== "") return `#<${name}>`;
  }
  return `[object ${peekText(value, symbolToStringTag) || builtinTagOf(value)}]`;
}

// Such as `number 1`, `string "a"` or `object`.
function describeTypedValue(value) {
  if (__hasTag(value, TAG_STRING)) return `string "${value}"`;
  if (value === undefined || __hasTag(value, TAG_OBJECT)) return typeof value;
  return typeof value + " " + describeValue(value);
}

// What the script wrote at the instruction that called the slow path whose frame is at `base`.
function calleeLabel(base) {
  return __host.frameLabel(linkPc(__stackLoad(base)));
}

function throwNullishAccess(value, key, verb, participle) {
  const name = isPrivateName(key) ? privateNameText(key) : describeValue(key);
  throwTypeError(`Cannot ${verb} properties of ${value} (${participle} '${name}')`);
}

function throwSetFailure(receiver, key) {
  const name = describeValue(key);
  const subject = describeValue(receiver);
  for (let link = toObject(receiver); link !== null; link = __load(link, OBJECT_PROTOTYPE)) {
    const found = findOwn(link, key);
    if (found === FOUND_PROXY) throwTrapRefused("set", key);
    if (found < 0) continue;
    if (found & FOUND_ACCESSOR) {
      throwTypeError(`Cannot set property ${name} of ${subject} which has only a getter`);
    }
    if (!(found & FOUND_WRITABLE)) {
      throwTypeError(
        `Cannot assign to read only property '${name}' of ${typeof receiver} '${subject}'`,
      );
    }
    // Only an array's length can be writable and still refuse.
    if (link === receiver) throwDeleteFailure(link, link.length - 1);
    break;
  }
  if (!__hasTag(receiver, TAG_OBJECT)) {
    throwTypeError(`Cannot create property '${name}' on ${typeof receiver} '${subject}'`);
  }
  if (isExtensible(receiver) && isPastFixedLength(receiver, key))
    throwSetFailure(receiver, "length");
  throwTypeError(`Cannot add property ${name}, object is not extensible`);
}

function throwDefineFailure(object, key) {
  const found = findOwn(object, key);
  if (found === FOUND_PROXY) throwTrapRefused("defineProperty", key);
  if (found === FOUND_BAD_INDEX) throwTypeError("Invalid typed array index");
  if (found >= 0) throwTypeError("Cannot redefine property: " + describeValue(key));
  throwTypeError(`Cannot define property ${describeValue(key)}, object is not extensible`);
}

function throwDeleteFailure(object, key) {
  if (__class(object) === CLASS_PROXY) throwTrapRefused("deleteProperty", key);
  throwTypeError(`Cannot delete property '${describeValue(key)}' of ${describeValue(object)}`);
}

function throwNotCallable(callee) {
  if (isCallable(callee)) {
    const name = peekText(callee, "name");
    const subject = name === "" ? "Class constructors" : "Class constructor " + name;
    throwTypeError(subject + " cannot be invoked without 'new'");
  }
  throwTypeError((calleeLabel(__frameBase()) ?? describeValue(callee)) + " is not a function");
}

function throwNotConstructor(callee) {
  throwTypeError((calleeLabel(__frameBase()) ?? describeValue(callee)) + " is not a constructor");
}

function throwUninitialized() {
  const name = calleeLabel(__frameBase());
  if (name === "this") {
    throwReferenceError(
      "Must call super constructor in derived class before accessing 'this' or returning from " +
        "derived constructor",
    );
  }
  throwReferenceError(`Cannot access '${name}' before initialization`);
}

function throwStackOverflow() {
  throwRangeError("Maximum call stack size exceeded");
}

function throwOutOfMemory() {
  throwRangeError("Out of memory");
}
