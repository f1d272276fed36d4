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

function getAny(object, key) {
  const address = plainAtomAddress(key);
  if (address === 0 || !__hasTag(object, TAG_OBJECT)) return slowGet(object, key);
  const atom = __fromBits(TAG_STRING, address);
  let holder = object;
  do {
    const shape = __lowBits(__load(holder, 0));
    const found = __shapeFind(shape, atom);
    if (found >= 0) {
      const value = readSlot(holder, found & FOUND_SLOT_MASK);
      if (found & FOUND_ACCESSOR || __hasTag(value, TAG_HOLE)) return slowGet(object, key);
      return value;
    }
    if (__lowBits(__programWord(shape)) & SHAPE_OPAQUE) return slowGet(object, key);
    holder = __load(holder, OBJECT_PROTOTYPE);
  } while (holder !== null);
  return undefined;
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
  }
  slowSet(object, key, value, strict);
}
