// `Set`.

const setPrototype = newObject(objectPrototype);

function Set(iterable = undefined) {
  const target = new.target;
  if (target === undefined) throwNeedsNew("Set");
  const prototype = target === Set ? setPrototype : prototypeFromConstructor(target, setPrototype);
  return addValuesFrom(newCollection(CLASS_SET, prototype), iterable);
}

function newSetIterator(set, kind, method) {
  if (__class(set) !== CLASS_SET) throwWrongReceiver("Set.prototype." + method, set);
  const table = __peek(set, COLLECTION_TABLE);
  return newTableIterator(CLASS_SET_ITERATOR, setIteratorPrototype, table, kind);
}

defineCollection(Set, setPrototype, {
  has(value) {
    if (__class(this) !== CLASS_SET) throwWrongReceiver("Set.prototype.has", this);
    return tableLocate(__peek(this, COLLECTION_TABLE), value) !== 0;
  },
  add(value) {
    if (__class(this) !== CLASS_SET) throwWrongReceiver("Set.prototype.add", this);
    const table = __peek(this, COLLECTION_TABLE);
    if (tableLocate(table, value) === 0) tableAdd(table, value, value === 0 ? 0 : value, 0);
    return this;
  },
  delete(value) {
    if (__class(this) !== CLASS_SET) throwWrongReceiver("Set.prototype.delete", this);
    return deleteFromCollection(this, value);
  },
  clear() {
    if (__class(this) !== CLASS_SET) throwWrongReceiver("Set.prototype.clear", this);
    tableClear(__peek(this, COLLECTION_TABLE));
  },
  entries() {
    return newSetIterator(this, ITERATE_ENTRIES, "entries");
  },
  forEach(callback, thisArg = undefined) {
    if (__class(this) !== CLASS_SET) throwWrongReceiver("Set.prototype.forEach", this);
    forEachTableEntry(this, callback, thisArg);
  },
  get size() {
    if (__class(this) !== CLASS_SET) throwWrongReceiver("get Set.prototype.size", this);
    return __load(__peek(this, COLLECTION_TABLE), TABLE_SIZE);
  },
  values() {
    return newSetIterator(this, ITERATE_KEYS, "values");
  },
});
defineData(setPrototype, "keys", setPrototype.values, PROPERTY_HIDDEN);
defineData(setPrototype, symbolIterator, setPrototype.values, PROPERTY_HIDDEN);
defineSpecies(Set);
