// Protectors: promises about the standard objects that fast paths rely on until a script breaks them.

// From each watched key to a list of `{object, protector, next}`. The key 0 stands for every index.
const watchesByKey = newTable();

function isProtected(protector) {
  return (__load(__fromBits(TAG_BLOCK, EMPTY_BLOCK), PROTECTORS) & protector) !== 0;
}

function breakProtector(protector) {
  if (!isProtected(protector)) return;
  const heapStart = __fromBits(TAG_BLOCK, EMPTY_BLOCK);
  __store(heapStart, PROTECTORS, __load(heapStart, PROTECTORS) & ~protector);
}

function protect(object, key, protector) {
  if (findOwn(object, key) >= 0) changeAttributes(object, key, PROPERTY_ALL_BITS, PROPERTY_WATCHED);
  addObjectFlags(object, OBJECT_WATCHED);
  const entry = tableFind(watchesByKey, key);
  if (entry < 0) tableAdd(watchesByKey, key, { object, protector, next: undefined }, 0);
  else
    tableSetValue(watchesByKey, entry, {
      object,
      protector,
      next: tableValue(watchesByKey, entry),
    });
}

function breakWatches(entry, object) {
  for (let watch = tableValue(watchesByKey, entry); watch !== undefined; watch = watch.next) {
    if (watch.object === object) breakProtector(watch.protector);
  }
}

// A function of the npm package's, which may throw to keep a watched object as it is.
let beforeWatchedChange = undefined;

function beforeChangesToWatched(callback) {
  beforeWatchedChange = callback;
}

function announceChange(object) {
  if (beforeWatchedChange !== undefined) beforeWatchedChange(object);
}

// For each change to a property of an object with `OBJECT_WATCHED`.
function noteChange(object, key) {
  announceChange(object);
  const entry = tableFind(watchesByKey, arrayIndexOfKey(key) >= 0 ? 0 : key);
  if (entry >= 0) breakWatches(entry, object);
}

function notePrototypeChange(object) {
  announceChange(object);
  for (let entry = tableEnd(watchesByKey) - 1; entry >= 0; entry--) breakWatches(entry, object);
}
