// A proxy's traps for single properties, and the invariants they must keep. Keys are strings or symbols.

// Throws for a trap whose answer about `key` contradicts the target.
function throwBrokenInvariant(trapName, before, key, after) {
  throwProxyError(trapName, `${before} '${describeValue(key)}' ${after}`);
}

function completeDescriptor(descriptor) {
  let attributes = withAttribute(0, PROPERTY_WRITABLE, descriptor.writable);
  attributes = withAttribute(attributes, PROPERTY_ENUMERABLE, descriptor.enumerable);
  attributes = withAttribute(attributes, PROPERTY_CONFIGURABLE, descriptor.configurable);
  if (!isAccessorDescriptor(descriptor)) {
    return dataDescriptor(fieldOr(descriptor.value, undefined), attributes);
  }
  const getter = fieldOr(descriptor.get, undefined);
  return accessorDescriptor(getter, fieldOr(descriptor.set, undefined), attributes);
}

// For a trap that says the property is absent, where `actual` is the target's descriptor.
function checkAbsence(trapName, answer, target, key, actual) {
  if (actual === undefined) return;
  const before = `trap returned ${answer} for property`;
  if (!actual.configurable) {
    const state =
      trapName === "has"
        ? "exists in the proxy target as non-configurable"
        : "is non-configurable in the proxy target";
    throwBrokenInvariant(trapName, before, key, "which " + state);
  }
  if (!isExtensible(target)) {
    throwBrokenInvariant(trapName, before, key, "but the proxy target is not extensible");
  }
}

// For a trap that says the property is as `claimed`.
function checkPresence(trapName, before, key, claimed, actual, extensible) {
  let problem = undefined;
  if (actual === undefined ? !extensible : !isCompatibleDescriptor(claimed, actual)) {
    problem = "that is incompatible with the existing property in the proxy target";
  } else if (claimed.configurable === false && actual?.configurable !== false) {
    problem = "which is either non-existent or configurable in the proxy target";
  } else if (
    claimed.writable === false &&
    actual?.configurable === false &&
    actual.writable === true
  ) {
    problem = "which is non-configurable and writable in the proxy target";
  }
  if (problem !== undefined) throwBrokenInvariant(trapName, before, key, problem);
}

function proxyGetOwnProperty(proxy, key) {
  const name = "getOwnPropertyDescriptor";
  const { handler, target, trap } = findTrap(proxy, name);
  if (trap === undefined) return getOwnProperty(target, key);
  const result = __call(trap, handler, target, key);
  if (result !== undefined && !__hasTag(result, TAG_OBJECT)) {
    throwProxyError(
      name,
      `trap returned neither object nor undefined for property '${describeValue(key)}'`,
    );
  }
  const actual = getOwnProperty(target, key);
  if (result === undefined) return checkAbsence(name, "undefined", target, key, actual);
  const extensible = isExtensible(target);
  const claimed = completeDescriptor(toDescriptor(result));
  checkPresence(name, "trap returned descriptor for property", key, claimed, actual, extensible);
  return claimed;
}

function proxyDefineOwnProperty(proxy, key, descriptor) {
  const { handler, target, trap } = findTrap(proxy, "defineProperty");
  if (trap === undefined) return defineOwnProperty(target, key, descriptor);
  if (!__call(trap, handler, target, key, fromDescriptor(descriptor))) return false;
  const actual = getOwnProperty(target, key);
  const before = "trap returned truish for adding property";
  checkPresence("defineProperty", before, key, descriptor, actual, isExtensible(target));
  return true;
}

function proxyHas(proxy, key) {
  const { handler, target, trap } = findTrap(proxy, "has");
  if (trap === undefined) return hasProperty(target, key);
  if (__call(trap, handler, target, key)) return true;
  checkAbsence("has", "falsish", target, key, getOwnProperty(target, key));
  return false;
}

function proxyDelete(proxy, key) {
  const { handler, target, trap } = findTrap(proxy, "deleteProperty");
  if (trap === undefined) return deleteProperty(target, key);
  if (!__call(trap, handler, target, key)) return false;
  checkAbsence("deleteProperty", "truish", target, key, getOwnProperty(target, key));
  return true;
}

// The descriptor of the target's property if that is not configurable.
function fixedProperty(target, key) {
  const found = findOwn(target, toPropertyKey(key));
  if (found >= 0 ? found & FOUND_CONFIGURABLE : found !== FOUND_PROXY) return undefined;
  const actual = getOwnProperty(target, key);
  return actual?.configurable === false ? actual : undefined;
}

function proxyGet(proxy, key, receiver) {
  const { handler, target, trap } = findTrap(proxy, "get");
  if (trap === undefined) return getWithReceiver(target, key, receiver);
  const value = __call(trap, handler, target, key, receiver);
  const fixed = fixedProperty(target, key);
  if (fixed === undefined) return value;
  if (fixed.writable === false && !sameValue(value, fixed.value)) {
    const problem =
      "is a read-only and non-configurable data property on the proxy target but the proxy did " +
      `not return its actual value (expected '${describeValue(fixed.value)}' but got '${describeValue(value)}')`;
    throwBrokenInvariant("get", "property", key, problem);
  }
  if (fixed.get === undefined && value !== undefined) {
    const problem =
      "is a non-configurable accessor property on the proxy target and does not have a getter " +
      `function, but the trap did not return 'undefined' (got '${describeValue(value)}')`;
    throwBrokenInvariant("get", "property", key, problem);
  }
  return value;
}

function proxySet(proxy, key, value, receiver) {
  const { handler, target, trap } = findTrap(proxy, "set");
  if (trap === undefined) return setWithReceiver(target, key, value, receiver);
  if (!__call(trap, handler, target, key, value, receiver)) return false;
  const fixed = fixedProperty(target, key);
  if (fixed === undefined) return true;
  const isChanged = fixed.writable === false && !sameValue(value, fixed.value);
  if (!isChanged && fixed.set !== undefined) return true;
  const kind = isChanged
    ? "data property with a different value"
    : "accessor property without a setter";
  const problem = "which exists in the proxy target as a non-configurable and non-writable " + kind;
  throwBrokenInvariant("set", "trap returned truish for property", key, problem);
}
