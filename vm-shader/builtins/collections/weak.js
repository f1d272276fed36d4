// `WeakMap` and `WeakSet`. The collector removes an entry once its key is an object that nothing
// else keeps alive, so any allocation may make one of their tables smaller.

const weakMapPrototype = newObject(objectPrototype);
const weakSetPrototype = newObject(objectPrototype);

function isWeakKey(value) {
  if (__hasTag(value, TAG_OBJECT)) return true;
  return __hasTag(value, TAG_SYMBOL) && __peek(value, SYMBOL_IS_REGISTERED) !== true;
}

function WeakMap(iterable = undefined) {
  if (new.target === undefined) throwNeedsNew("WeakMap");
  const prototype = prototypeFromConstructor(new.target, weakMapPrototype);
  return addEntriesFrom(newCollection(CLASS_WEAK_MAP, prototype), iterable);
}

function WeakSet(iterable = undefined) {
  if (new.target === undefined) throwNeedsNew("WeakSet");
  const prototype = prototypeFromConstructor(new.target, weakSetPrototype);
  return addValuesFrom(newCollection(CLASS_WEAK_SET, prototype), iterable);
}

defineCollection(WeakMap, weakMapPrototype, {
  delete(key) {
    if (__class(this) !== CLASS_WEAK_MAP) throwWrongReceiver("WeakMap.prototype.delete", this);
    return deleteFromCollection(this, key);
  },
  get(key) {
    if (__class(this) !== CLASS_WEAK_MAP) throwWrongReceiver("WeakMap.prototype.get", this);
    const table = __peek(this, COLLECTION_TABLE);
    const entry = tableFind(table, key);
    return entry === -1 ? undefined : tableValue(table, entry);
  },
  set(key, value) {
    if (__class(this) !== CLASS_WEAK_MAP) throwWrongReceiver("WeakMap.prototype.set", this);
    if (!isWeakKey(key)) throwTypeError("Invalid value used as weak map key");
    const table = __peek(this, COLLECTION_TABLE);
    const entry = tableFind(table, key);
    if (entry === -1) tableAdd(table, key, value, 0);
    else tableSetValue(table, entry, value);
    return this;
  },
  has(key) {
    if (__class(this) !== CLASS_WEAK_MAP) throwWrongReceiver("WeakMap.prototype.has", this);
    return tableLocate(__peek(this, COLLECTION_TABLE), key) !== 0;
  },
});

defineCollection(WeakSet, weakSetPrototype, {
  delete(value) {
    if (__class(this) !== CLASS_WEAK_SET) throwWrongReceiver("WeakSet.prototype.delete", this);
    return deleteFromCollection(this, value);
  },
  has(value) {
    if (__class(this) !== CLASS_WEAK_SET) throwWrongReceiver("WeakSet.prototype.has", this);
    return tableLocate(__peek(this, COLLECTION_TABLE), value) !== 0;
  },
  add(value) {
    if (__class(this) !== CLASS_WEAK_SET) throwWrongReceiver("WeakSet.prototype.add", this);
    if (!isWeakKey(value)) throwTypeError("Invalid value used in weak set");
    const table = __peek(this, COLLECTION_TABLE);
    if (tableLocate(table, value) === 0) tableAdd(table, value, value, 0);
    return this;
  },
});
