// Lists an object's own keys in the standard order: indexes, other strings, and then symbols.

// The keys of a *record*: a shaped, ordinary object with nothing but default properties named by
// strings, so that reading them runs no code. For any other object it gives `undefined`.
function recordKeys(object) {
  if (__class(object) !== CLASS_OBJECT) return undefined;
  let shape = __lowBits(__load(object, 0));
  if (shape === PLAIN_DICTIONARY_SHAPE) return undefined;
  const count = (__lowBits(__programWord(shape)) & SHAPE_END_MASK) - OBJECT_FIELDS;
  const block = __allocate(KIND_BLOCK, count);
  for (let word = count; word > 0; word--) {
    const last = __programWord(shape + 2);
    if (__highBits(last) !== PROPERTY_DEFAULT) return undefined;
    __poke(block, word, __fromBits(TAG_STRING, __lowBits(last)));
    shape = __highBits(__programWord(shape + 1));
  }
  return arrayFromBlock(block, count);
}

// False only if the object surely has no enumerable string key of its own.
function mayHaveEnumerableKeys(object) {
  let shape = __lowBits(__load(object, 0));
  if (shape === originalObjectPrototypeShape) return false;
  if (__class(object) !== CLASS_OBJECT || shape === PLAIN_DICTIONARY_SHAPE) return true;
  for (; shape !== ROOT_SHAPES; shape = __highBits(__programWord(shape + 1))) {
    if (__highBits(__programWord(shape + 2)) & PROPERTY_ENUMERABLE) return true;
  }
  return false;
}

function ownKeys(object) {
  if (__class(object) === CLASS_PROXY) return proxyOwnKeys(object);
  const keys = ownStringKeys(object, 0);
  appendStoredKeys(keys, object, TAG_SYMBOL, 0);
  return keys;
}

// The strings only.
function enumerableOwnKeys(object) {
  if (__class(object) !== CLASS_PROXY)
    return recordKeys(object) ?? ownStringKeys(object, PROPERTY_ENUMERABLE);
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
  const store = __load(table, TABLE_STORE);
  const end = entryPlace(tableEnd(table));
  for (let place = STORE_ENTRIES; place < end; place += ENTRY_WORDS) {
    let index = __load(store, place);
    if (!__hasTag(index, TAG_INT)) {
      if (!__hasTag(index, TAG_STRING) || __length(index) !== 10) continue;
      index = spelledIndex(index);
    }
    if (index < 0 || ~__load(store, place + ENTRY_LINK) & required) continue;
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
    const store = __load(table, TABLE_STORE);
    const end = entryPlace(tableEnd(table));
    for (let place = STORE_ENTRIES; place < end; place += ENTRY_WORDS) {
      const key = __load(store, place);
      if (__highBits(key) !== tag || ~__load(store, place + ENTRY_LINK) & required) continue;
      if (tag === TAG_SYMBOL ? isPrivateName(key) : __length(key) === 10 && spelledIndex(key) >= 0)
        continue;
      __append(keys, key);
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
