// `Proxy`, and its traps for the object as a whole. A proxy's dictionary holds only private names.

// These follow the fields that the kernel reads from anything callable.
const PROXY_TARGET = FUNCTION_INSTANCE_SLOTS + 1;
// `null` once the proxy is revoked.
const PROXY_HANDLER = PROXY_TARGET + 1;

let areAllKeysGuarded = false;

function proxyTargetOf(proxy) {
  return __load(proxy, PROXY_TARGET);
}

function proxyHandlerOf(proxy) {
  return __load(proxy, PROXY_HANDLER);
}

function liveHandlerOf(proxy, operation) {
  const handler = proxyHandlerOf(proxy);
  if (handler !== null) return handler;
  throwTypeError(`Cannot perform '${operation}' on a proxy that has been revoked`);
}

// Reading the method may revoke the proxy, so the record keeps the parts as they were before.
function findTrap(proxy, name) {
  const handler = liveHandlerOf(proxy, name);
  const target = proxyTargetOf(proxy);
  return { handler, target, trap: getMethod(handler, name) };
}

function throwProxyError(trapName, problem) {
  throwTypeError(`'${trapName}' on proxy: ${problem}`);
}

function throwTrapRefused(trapName, key) {
  throwProxyError(trapName, `trap returned falsish for property '${describeValue(key)}'`);
}

function newProxy(target, handler) {
  if (!__hasTag(target, TAG_OBJECT) || !__hasTag(handler, TAG_OBJECT)) {
    throwTypeError("Cannot create proxy with a non-object as target or handler");
  }
  // The kernel alone can make it a prototype, through a constructor, and it must then see every add.
  if (!areAllKeysGuarded) {
    __host.guardAllKeys();
    areAllKeysGuarded = true;
  }
  const proxy = __allocateObject(CLASS_PROXY, null, 1);
  __store(proxy, OBJECT_SPILL, newTable());
  setShape(proxy, DICTIONARY_SHAPES + CLASS_PROXY * SHAPE_WORDS);
  __store(proxy, FUNCTION_INSTANCE_SLOTS, SPARE_SLOTS);
  __store(proxy, PROXY_TARGET, target);
  __store(proxy, PROXY_HANDLER, handler);
  if (isCallable(target)) {
    const entry = function (...values) {
      if (new.target === undefined) return proxyCall(proxy, this, values);
      return proxyConstruct(proxy, new.target, values);
    };
    __copyWords(
      proxy,
      FUNCTION_CODE,
      entry,
      FUNCTION_CODE,
      FUNCTION_INSTANCE_SLOTS - FUNCTION_CODE,
    );
    addObjectFlags(proxy, objectFlags(target) & (OBJECT_CALLABLE | OBJECT_CONSTRUCTOR));
  }
  return proxy;
}

function proxyCall(proxy, receiver, values) {
  const { handler, target, trap } = findTrap(proxy, "apply");
  if (trap === undefined) return __callList(target, receiver, values);
  return __call(trap, handler, target, receiver, values);
}

function proxyConstruct(proxy, newTarget, values) {
  const { handler, target, trap } = findTrap(proxy, "construct");
  if (trap === undefined) return __constructList(target, newTarget, values);
  const result = __call(trap, handler, target, values, newTarget);
  if (!__hasTag(result, TAG_OBJECT)) throwTypeError("proxy [[Construct]] must return an object");
  return result;
}

function proxyGetPrototypeOf(proxy) {
  const { handler, target, trap } = findTrap(proxy, "getPrototypeOf");
  if (trap === undefined) return getPrototypeOf(target);
  const prototype = __call(trap, handler, target);
  if (prototype !== null && !__hasTag(prototype, TAG_OBJECT)) {
    throwProxyError("getPrototypeOf", "trap returned neither object nor null");
  }
  if (isExtensible(target) || prototype === getPrototypeOf(target)) return prototype;
  throwProxyError(
    "getPrototypeOf",
    "proxy target is non-extensible but the trap did not return its actual prototype",
  );
}

function proxySetPrototypeOf(proxy, prototype) {
  const { handler, target, trap } = findTrap(proxy, "setPrototypeOf");
  if (trap === undefined) return setPrototypeOf(target, prototype);
  if (!__call(trap, handler, target, prototype)) return false;
  if (isExtensible(target) || prototype === getPrototypeOf(target)) return true;
  throwProxyError(
    "setPrototypeOf",
    "trap returned truish for setting a new prototype on the non-extensible proxy target",
  );
}

function proxyIsExtensible(proxy) {
  const { handler, target, trap } = findTrap(proxy, "isExtensible");
  if (trap === undefined) return isExtensible(target);
  const answer = !!__call(trap, handler, target);
  if (answer === isExtensible(target)) return answer;
  throwProxyError(
    "isExtensible",
    `trap result does not reflect extensibility of proxy target (which is '${!answer}')`,
  );
}

function proxyPreventExtensions(proxy) {
  const { handler, target, trap } = findTrap(proxy, "preventExtensions");
  if (trap === undefined) return preventExtensions(target);
  if (!__call(trap, handler, target)) return false;
  if (!isExtensible(target)) return true;
  throwProxyError("preventExtensions", "trap returned truish but the proxy target is extensible");
}

// The trap's keys as a list, which must hold distinct strings and symbols. They go in `seen` too.
function readTrapKeys(result, seen) {
  if (!__hasTag(result, TAG_OBJECT)) throwTypeError("CreateListFromArrayLike called on non-object");
  const keys = [];
  for (let k = 0, length = lengthOfArrayLike(result); k < length; k++) {
    const key = result[k];
    if (!__hasTag(key, TAG_STRING) && !__hasTag(key, TAG_SYMBOL)) {
      throwTypeError(describeValue(key) + " is not a valid property name");
    }
    __append(keys, key);
  }
  for (let k = 0; k < keys.length; k++) {
    if (tableFind(seen, keys[k]) >= 0) {
      throwProxyError("ownKeys", `trap returned duplicate entries: '${describeValue(keys[k])}'`);
    }
    tableAdd(seen, keys[k], true, 0);
  }
  return keys;
}

function proxyOwnKeys(proxy) {
  const { handler, target, trap } = findTrap(proxy, "ownKeys");
  if (trap === undefined) return ownKeys(target);
  const seen = newTable();
  const keys = readTrapKeys(__call(trap, handler, target), seen);
  const extensible = isExtensible(target);
  const actual = ownKeys(target);
  let missing = undefined;
  for (let k = 0; k < actual.length; k++) {
    const isRequired = getOwnProperty(target, actual[k])?.configurable === false || !extensible;
    if (isRequired && tableFind(seen, actual[k]) < 0) missing ??= actual[k];
  }
  if (missing !== undefined) {
    throwProxyError("ownKeys", `trap result did not include '${describeValue(missing)}'`);
  }
  if (!extensible && keys.length > actual.length) {
    throwProxyError("ownKeys", "trap returned extra keys but proxy target is non-extensible");
  }
  return keys;
}

function Proxy(target, handler) {
  if (new.target === undefined) throwNeedsNew("Proxy");
  return newProxy(target, handler);
}

addObjectFlags(Proxy, OBJECT_CONSTRUCTOR);
defineMethods(Proxy, {
  revocable(target, handler) {
    const proxy = newProxy(target, handler);
    const revoke = () => {
      __store(proxy, PROXY_TARGET, null);
      __store(proxy, PROXY_HANDLER, null);
    };
    __store(revoke, FUNCTION_NAME, "");
    return { proxy, revoke };
  },
});
defineGlobal("Proxy", Proxy);
