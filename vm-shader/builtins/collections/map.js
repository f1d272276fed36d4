// `Map`.

const mapPrototype = newObject(objectPrototype);

function Map(iterable = undefined) {
  const target = new.target;
  if (target === undefined) throwNeedsNew("Map");
  const prototype = target === Map ? mapPrototype : prototypeFromConstructor(target, mapPrototype);
  return addEntriesFrom(newCollection(CLASS_MAP, prototype), iterable);
}

function newMapIterator(map, kind, method) {
  if (__class(map) !== CLASS_MAP) throwWrongReceiver("Map.prototype." + method, map);
  const table = __peek(map, COLLECTION_TABLE);
  return newTableIterator(CLASS_MAP_ITERATOR, mapIteratorPrototype, table, kind);
}

defineCollection(Map, mapPrototype, {
  get(key) {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("Map.prototype.get", this);
    const table = __peek(this, COLLECTION_TABLE);
    const place = tableLocate(table, key);
    if (place === 0) return undefined;
    return __load(__load(table, TABLE_STORE), place + ENTRY_VALUE);
  },
  set(key, value) {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("Map.prototype.set", this);
    const table = __peek(this, COLLECTION_TABLE);
    const place = tableLocate(table, key);
    if (place === 0) tableAdd(table, key, value, 0);
    else __store(__load(table, TABLE_STORE), place + ENTRY_VALUE, value);
    return this;
  },
  has(key) {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("Map.prototype.has", this);
    return tableLocate(__peek(this, COLLECTION_TABLE), key) !== 0;
  },
  delete(key) {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("Map.prototype.delete", this);
    return deleteFromCollection(this, key);
  },
  clear() {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("Map.prototype.clear", this);
    tableClear(__peek(this, COLLECTION_TABLE));
  },
  entries() {
    return newMapIterator(this, ITERATE_ENTRIES, "entries");
  },
  forEach(callback, thisArg = undefined) {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("Map.prototype.forEach", this);
    forEachTableEntry(this, callback, thisArg);
  },
  keys() {
    return newMapIterator(this, ITERATE_KEYS, "keys");
  },
  get size() {
    if (__class(this) !== CLASS_MAP) throwWrongReceiver("get Map.prototype.size", this);
    return __load(__peek(this, COLLECTION_TABLE), TABLE_SIZE);
  },
  values() {
    return newMapIterator(this, ITERATE_VALUES, "values");
  },
});
defineData(mapPrototype, symbolIterator, mapPrototype.entries, PROPERTY_HIDDEN);
defineSpecies(Map);
