// Access to properties at sites where native code has met too many kinds of object or key to guess.
// These take the place of the kernel's search, and leave the same rare cases to the slow paths.

const FOUND_WATCHED = PROPERTY_WATCHED << FOUND_ATTRIBUTES_SHIFT;

// The atom that a key is known to equal, unless it is private or may name an element. Otherwise 0.
function plainAtomAddress(key) {
  if (!__hasTag(key, TAG_STRING) && !__hasTag(key, TAG_SYMBOL)) return 0;
  const address = __lowBits(__peek(key, KEY_WORD));
  if (address === 0) return 0;
  const flags = __highBits(__peek(__fromBits(TAG_STRING, address), KEY_WORD));
  return flags & (KEY_NUMERIC | KEY_PRIVATE) ? 0 : address;
}

function startsLikeName(text) {
  const first = __unit(text, 0);
  return first > LAST_DIGIT || first < 48;
}

function getAny(object, key) {
  const address = plainAtomAddress(key);
  if (!__hasTag(object, TAG_OBJECT)) return slowGet(object, key);
  // A string with no atom can still be a dictionary's key, unless it may spell a number.
  if (address === 0 && !(__hasTag(key, TAG_STRING) && startsLikeName(key))) {
    return slowGet(object, key);
  }
  let holder = object;
  do {
    const shape = __lowBits(__load(holder, 0));
    let value;
    if (shape === PLAIN_DICTIONARY_SHAPE) {
      const table = __load(holder, OBJECT_SPILL);
      const place = tableLocate(table, key);
      if (place !== 0) value = __load(__load(table, TABLE_STORE), place + ENTRY_VALUE);
      else continue;
    } else if (address === 0 || __lowBits(__programWord(shape)) & SHAPE_OPAQUE) {
      return getFromChain(holder, toPropertyKey(key), object);
    } else {
      const found = __shapeFind(shape, __fromBits(TAG_STRING, address));
      if (found < 0) continue;
      value = readSlot(holder, found & FOUND_SLOT_MASK);
    }
    // An accessor is a block, and a lazy value is a hole.
    if (!__hasTag(value, TAG_BLOCK) && !__hasTag(value, TAG_HOLE)) return value;
    return getFromChain(holder, toPropertyKey(key), object);
  } while ((holder = __load(holder, OBJECT_PROTOTYPE)) !== null);
  return undefined;
}

// Adds a property if that takes only a store. Returns whether it did.
function addByKnownShape(object, header, atom, value) {
  if (__highBits(header) & (OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED)) return false;
  if (__highBits(__peek(atom, KEY_WORD)) & KEY_GUARDED) return false;
  const slot = shapeEnd(__lowBits(header));
  if (slot >= __highBits(header) >> OBJECT_SIZE_SHIFT) return false;
  const next = __shapeNext(__lowBits(header), atom, PROPERTY_DEFAULT);
  if (next < 0) return false;
  __store(object, slot, value);
  __store(object, 0, __fromBits(__highBits(header), next));
  return true;
}

function setAny(object, key, value, strict) {
  const address = plainAtomAddress(key);
  if (address !== 0 && __hasTag(object, TAG_OBJECT)) {
    const header = __load(object, 0);
    const found = __shapeFind(__lowBits(header), __fromBits(TAG_STRING, address));
    if (found >= 0 && (found & (FOUND_WRITABLE | FOUND_WATCHED)) === FOUND_WRITABLE) {
      const slot = found & FOUND_SLOT_MASK;
      const size = __highBits(header) >> OBJECT_SIZE_SHIFT;
      if (slot < size) __store(object, slot, value);
      else __store(__load(object, OBJECT_SPILL), slot - size + 1, value);
      return;
    }
    if (found < 0 && addByKnownShape(object, header, __fromBits(TAG_STRING, address), value))
      return;
  }
  slowSet(object, key, value, strict);
}
