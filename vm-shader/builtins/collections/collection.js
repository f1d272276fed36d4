// What `Map`, `Set`, `WeakMap` and `WeakSet` have in common. A set's values are its keys.

// A smaller table is not worth shrinking.
const TABLE_SHRINK_END = 32;

function throwNeedsNew(name) {
  throwTypeError(`Constructor ${name} requires 'new'`);
}

function newCollection(collectionClass, prototype) {
  const collection = __allocateObject(collectionClass, prototype, 0);
  __store(collection, COLLECTION_TABLE, newTable());
  return collection;
}

function collectionAdder(collection, name) {
  const adder = collection[name];
  if (isCallable(adder)) return adder;
  const owner = __call(originalObjectToString, collection);
  const subject = `'${describeValue(adder)}' returned for property '${name}' of object '${owner}'`;
  throwTypeError(subject + " is not a function");
}

function requireEntry(entry) {
  if (__hasTag(entry, TAG_OBJECT)) return;
  throwTypeError(`Iterator value ${describeValue(entry)} is not an entry object`);
}

function addEntriesFrom(map, iterable) {
  if (iterable === undefined || iterable === null) return map;
  const adder = collectionAdder(map, "set");
  for (const entry of iterable) {
    requireEntry(entry);
    __call(adder, map, entry[0], entry[1]);
  }
  return map;
}

function addValuesFrom(set, iterable) {
  if (iterable === undefined || iterable === null) return set;
  const adder = collectionAdder(set, "add");
  for (const value of iterable) __call(adder, set, value);
  return set;
}

function deleteFromCollection(collection, key) {
  const table = __peek(collection, COLLECTION_TABLE);
  const entry = tableFind(table, key);
  if (entry < 0) return false;
  // A table that is emptied is as it was when new, so lanes can share it as scratch space.
  if (__load(table, TABLE_SIZE) === 1) {
    tableClear(table);
    return true;
  }
  tableRemove(table, entry);
  const end = __load(table, TABLE_END);
  if (end >= TABLE_SHRINK_END && __load(table, TABLE_SIZE) < end >> 2) resizeTable(table);
  return true;
}

function defineCollection(constructor, prototype, methods) {
  defineConstructor(constructor, prototype);
  defineMethods(prototype, methods);
  defineToStringTag(prototype, constructor.name);
  defineGlobal(constructor.name, constructor);
}
