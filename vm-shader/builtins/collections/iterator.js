// Iterating a `Map` or a `Set` while it changes. A position is an entry of one particular store,
// and `tableResume` carries it over when the table has replaced that store.

// `undefined` once the iterator is done.
const TABLE_ITERATOR_TABLE = OBJECT_FIELDS;
const TABLE_ITERATOR_STORE = OBJECT_FIELDS + 1;
// `next entry << 2 | ITERATE_*`
const TABLE_ITERATOR_STATE = OBJECT_FIELDS + 2;

const mapIteratorPrototype = newObject(iteratorPrototype);
const setIteratorPrototype = newObject(iteratorPrototype);

function newTableIterator(iteratorClass, prototype, table, kind) {
  const iterator = __allocateObject(iteratorClass, prototype, 0);
  __store(iterator, TABLE_ITERATOR_TABLE, table);
  __store(iterator, TABLE_ITERATOR_STORE, __load(table, TABLE_STORE));
  __poke(iterator, TABLE_ITERATOR_STATE, (__load(table, TABLE_FIRST) << 2) | kind);
  return iterator;
}

function stepTableIterator(iterator) {
  const table = __load(iterator, TABLE_ITERATOR_TABLE);
  if (table === undefined) return __hole;
  const state = __load(iterator, TABLE_ITERATOR_STATE);
  const store = __load(table, TABLE_STORE);
  let entry = state >> 2;
  if (store !== __load(iterator, TABLE_ITERATOR_STORE)) {
    entry = tableResume(table, __load(iterator, TABLE_ITERATOR_STORE), entry);
    __store(iterator, TABLE_ITERATOR_STORE, store);
  }
  const end = __load(table, TABLE_END);
  while (entry < end) {
    const place = __imul(entry, ENTRY_WORDS) + STORE_ENTRIES;
    entry++;
    let value = __load(store, place);
    if (__hasTag(value, TAG_HOLE)) continue;
    const kind = state & 3;
    __store(iterator, TABLE_ITERATOR_STATE, (entry << 2) | kind);
    if (kind === ITERATE_ENTRIES) value = [value, __load(store, place + ENTRY_VALUE)];
    else if (kind === ITERATE_VALUES) value = __load(store, place + ENTRY_VALUE);
    return value;
  }
  __store(iterator, TABLE_ITERATOR_TABLE, undefined);
  __store(iterator, TABLE_ITERATOR_STORE, undefined);
  return __hole;
}

function forEachTableEntry(collection, callback, thisArg) {
  requireCallable(callback);
  const table = __peek(collection, COLLECTION_TABLE);
  let store = __load(table, TABLE_STORE);
  let entry = __load(table, TABLE_FIRST);
  while (entry < __load(table, TABLE_END)) {
    const place = __imul(entry, ENTRY_WORDS) + STORE_ENTRIES;
    entry++;
    const key = __load(store, place);
    if (__hasTag(key, TAG_HOLE)) continue;
    __call(callback, thisArg, __load(store, place + ENTRY_VALUE), key, collection);
    if (store !== __load(table, TABLE_STORE)) {
      entry = tableResume(table, store, entry);
      store = __load(table, TABLE_STORE);
    }
  }
}

function collectionIteratorKind(iterator) {
  return __load(iterator, TABLE_ITERATOR_STATE) & 3;
}

// What the iterator has still to give, without moving it.
function collectionIteratorRest(iterator) {
  const copy = __allocateObject(CLASS_MAP_ITERATOR, null, 0);
  __copyWords(copy, OBJECT_FIELDS, iterator, OBJECT_FIELDS, 3);
  const rest = [];
  for (;;) {
    const value = stepTableIterator(copy);
    if (__hasTag(value, TAG_HOLE)) return rest;
    __append(rest, value);
  }
}

defineIterator(mapIteratorPrototype, CLASS_MAP_ITERATOR, "Map Iterator", stepTableIterator);
defineIterator(setIteratorPrototype, CLASS_SET_ITERATOR, "Set Iterator", stepTableIterator);
