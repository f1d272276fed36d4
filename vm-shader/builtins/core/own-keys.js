// Lists an object's own keys in the standard order: indexes, other strings, and then symbols.

function ownKeys(object) {
  if (__class(object) === CLASS_PROXY) return proxyOwnKeys(object);
  const keys = ownStringKeys(object, 0);
  appendStoredKeys(keys, object, TAG_SYMBOL, 0);
  return keys;
}

// The strings only.
function enumerableOwnKeys(object) {
  if (__class(object) !== CLASS_PROXY) return ownStringKeys(object, PROPERTY_ENUMERABLE);
  const all = proxyOwnKeys(object);
  const keys = [];
  for (let k = 0; k < all.length; k++) {
    if (__hasTag(all[k], TAG_STRING) && hasEnumerableOwn(object, all[k])) __append(keys, all[k]);
  }
  return keys;
}

// `required` is 0 or `PROPERTY_ENUMERABLE`.
function ownStringKeys(object, required) {
  const kind = __class(object);
  const keys = kind === CLASS_OBJECT && !isDictionary(object) ? [] : ownIndexes(object, required);
  for (let k = 0; k < keys.length; k++) keys[k] = numberToString(keys[k]);
  if (kind === CLASS_ARRAY && required === 0) __append(keys, "length");
  appendStoredKeys(keys, object, TAG_STRING, required);
  return keys;
}

// The indexes as numbers, in order.
function ownIndexes(object, required) {
  const indexes = [];
  const length = virtualLength(object);
  for (let index = 0; index < length; index++) {
    const found = findVirtual(object, index);
    if (found >= 0 && (foundAttributes(found) & required) === required) __append(indexes, index);
  }
  if (!isDictionary(object)) return indexes;
  const table = __load(object, OBJECT_SPILL);
  let highest = length - 1;
  let isSorted = true;
  for (let entry = 0, end = tableEnd(table); entry < end; entry++) {
    const index = arrayIndexOfKey(tableKey(table, entry));
    if (index < 0 || (tableAttributes(table, entry) & required) !== required) continue;
    if (index < highest) isSorted = false;
    else highest = index;
    __append(indexes, index);
  }
  return isSorted ? indexes : sortList(indexes, (a, b) => a - b);
}

// Appends the public keys with this tag that are not indexes, oldest first.
function appendStoredKeys(keys, object, tag, required) {
  if (isDictionary(object)) {
    const table = __load(object, OBJECT_SPILL);
    for (let entry = 0, end = tableEnd(table); entry < end; entry++) {
      const key = tableKey(table, entry);
      if (__highBits(key) !== tag || (tableAttributes(table, entry) & required) !== required)
        continue;
      if (tag === TAG_SYMBOL ? !isPrivateName(key) : arrayIndexOfKey(key) < 0) __append(keys, key);
    }
    return;
  }
  const start = keys.length;
  const wanted = tag === TAG_SYMBOL ? required | SHAPE_KEY_IS_SYMBOL : required;
  const tested = required | SHAPE_KEY_IS_SYMBOL;
  let shape = __lowBits(__load(object, 0));
  for (; shape > ARRAY_SHAPE; shape = __highBits(__programWord(shape + 1))) {
    const last = __programWord(shape + 2);
    if ((__highBits(last) & tested) !== wanted) continue;
    const key = __fromBits(tag, __lowBits(last));
    if (tag === TAG_STRING || !isPrivateName(key)) __append(keys, key);
  }
  reverseWords(__load(keys, ARRAY_ELEMENTS), start + 1, keys.length);
}
