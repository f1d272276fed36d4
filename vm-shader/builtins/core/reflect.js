// `Reflect`.

function requireConstructor(value) {
  if (!isConstructor(value)) throwTypeError(describeValue(value) + " is not a constructor");
}

const reflectNamespace = newObject(objectPrototype);
defineMethods(reflectNamespace, {
  defineProperty(target, key, attributes) {
    requireObject(target, "Reflect.defineProperty");
    return defineOwnProperty(target, toPropertyKey(key), toDescriptor(attributes));
  },
  deleteProperty(target, key) {
    return deleteProperty(requireObject(target, "Reflect.deleteProperty"), key);
  },
  apply(target, receiver, values) {
    requireApplicable(target);
    return __callList(target, receiver, listFromArrayLike(values));
  },
  construct(target, values, newTarget = undefined) {
    if (__argumentCount() < 3) newTarget = target;
    requireConstructor(target);
    requireConstructor(newTarget);
    return __constructList(target, newTarget, listFromArrayLike(values));
  },
  get(target, key, receiver = undefined) {
    if (__argumentCount() < 3) receiver = target;
    return getWithReceiver(requireObject(target, "Reflect.get"), key, receiver);
  },
  getOwnPropertyDescriptor(target, key) {
    requireObject(target, "Reflect.getOwnPropertyDescriptor");
    return fromDescriptor(getOwnProperty(target, key));
  },
  getPrototypeOf(target) {
    return getPrototypeOf(requireObject(target, "Reflect.getPrototypeOf"));
  },
  has(target, key) {
    return hasProperty(requireObject(target, "Reflect.has"), key);
  },
  isExtensible(target) {
    return isExtensible(requireObject(target, "Reflect.isExtensible"));
  },
  ownKeys(target) {
    return ownKeys(requireObject(target, "Reflect.ownKeys"));
  },
  preventExtensions(target) {
    return preventExtensions(requireObject(target, "Reflect.preventExtensions"));
  },
  set(target, key, value, receiver = undefined) {
    if (__argumentCount() < 4) receiver = target;
    return setWithReceiver(requireObject(target, "Reflect.set"), key, value, receiver);
  },
  setPrototypeOf(target, prototype) {
    requireObject(target, "Reflect.setPrototypeOf");
    return setPrototypeOf(target, requirePrototype(prototype));
  },
});
defineToStringTag(reflectNamespace, "Reflect");
defineGlobal("Reflect", reflectNamespace);
