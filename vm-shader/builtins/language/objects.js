// What compiled code calls for literals, patterns and `for…in`.

function requireDestructurable(value, firstKey, sourceText) {
  const subject = firstKey === undefined ? "" : `property '${firstKey}' of `;
  throwTypeError(`Cannot destructure ${subject}'${sourceText ?? value}' as it is ${value}.`);
}

function listHasKey(keys, key) {
  for (let k = 0; k < keys.length; k++) {
    if (visibleKey(keys[k]) === key) return true;
  }
  return false;
}

function copyDataProperties(target, source, excluded) {
  if (source === undefined || source === null) return target;
  const object = toObject(source);
  const plain = recordKeys(object);
  if (plain !== undefined && excluded === undefined && shapeOf(target) === ROOT_SHAPES) {
    return copyRecord(target, object, plain);
  }
  const keys = plain ?? ownKeys(object);
  for (let k = 0; k < keys.length; k++) {
    const key = keys[k];
    if (excluded !== undefined && listHasKey(excluded, key)) continue;
    if (plain !== undefined || hasEnumerableOwn(object, key)) __define(target, key, object[key]);
  }
  return target;
}

function appendSpread(array, source) {
  if (!__hasTag(source, TAG_BLOCK)) {
    if (__isPlainArray(source)) expectElements(array, source.length);
    for (const value of source) __append(array, value);
    return;
  }
  while (slowIteratorBound(source, 0) > 0) __append(array, slowIteratorValue(source, 0));
}

function setLiteralPrototype(object, prototype) {
  if (prototype === null || __hasTag(prototype, TAG_OBJECT)) setPrototypeOf(object, prototype);
}

function setFunctionName(closure, key, prefix = undefined) {
  const found = findOwn(closure, "name");
  // A class may already have a static member called `name`.
  if (found < 0 || foundAttributes(found) !== PROPERTY_CONFIGURABLE) return closure;
  let name = visibleKey(key);
  if (__hasTag(key, TAG_SYMBOL)) {
    const description = __peek(key, SYMBOL_DESCRIPTION);
    name = description === undefined ? "" : "[" + description + "]";
  }
  writeOwn(closure, "name", found, prefix === undefined ? name : prefix + " " + name);
  return closure;
}

function createTemplate(cooked, raw) {
  setIntegrityLevel(raw, true);
  defineData(cooked, "raw", raw, 0);
  setIntegrityLevel(cooked, true);
  return cooked;
}

// Whether an object of the chain from `object` up to `holder` has the key itself.
function isShadowed(object, holder, key) {
  for (; object !== holder && object !== null; object = getPrototypeOf(object)) {
    if (hasOwn(object, key)) return true;
  }
  return false;
}

function forInKeys(value) {
  if (value === undefined || value === null) return [];
  const object = toObject(value);
  const keys = enumerableOwnKeys(object);
  for (let holder = getPrototypeOf(object); holder !== null; holder = getPrototypeOf(holder)) {
    if (!mayHaveEnumerableKeys(holder)) continue;
    const inherited = enumerableOwnKeys(holder);
    for (let k = 0; k < inherited.length; k++) {
      if (!isShadowed(object, holder, inherited[k])) __append(keys, inherited[k]);
    }
  }
  return keys;
}

function forInHas(value, key) {
  return (
    __class(value) === CLASS_PROXY ||
    hasProperty(__hasTag(value, TAG_OBJECT) ? value : toObject(value), key)
  );
}
