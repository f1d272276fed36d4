// What the npm package's code in the engine cannot do with the standard library.

function servicesForPackage() {
  return {
    keysBesideElements: (list) => keysBesideElements(toObject(list)),
    // Only the elements of a sparse array can have attributes of their own.
    isSparse: (array) => (objectFlags(toObject(array)) & OBJECT_SPARSE) !== 0,
    layoutOf: layoutForPackage,
    decodeText: (bytes, encoding) => flatten(decodeBytes(bytes, encoding)),
    encodeText,
    // A slice would keep all of the text alive, and be slower to read.
    copyOfPart: (text, start, end) => flatSubstring(text, start, end),
    highBits: (number) => __highBits(__toDouble(+number)),
    lowBits: (number) => __lowBits(__toDouble(+number)),
    fromBits: numberForPackage,
    isWatched: (value) =>
      __hasTag(value, TAG_OBJECT) && (objectFlags(value) & OBJECT_WATCHED) !== 0,
    watchObject(value) {
      const object = toObject(value);
      changeAttributes(object, undefined, PROPERTY_ALL_BITS, PROPERTY_WATCHED);
      addObjectFlags(object, OBJECT_WATCHED);
    },
    beforeChangesToWatched,
    beforeNewPatterns,
    borrowZone,
  };
}

// A number that is the same for plain objects, or dense arrays, with the same keys and attributes.
// It is -1 for any other value.
function layoutForPackage(value) {
  if (!__hasTag(value, TAG_OBJECT) || __class(value) > CLASS_ARRAY || isDictionary(value))
    return -1;
  const isOdd = objectFlags(value) & (OBJECT_NOT_EXTENSIBLE | OBJECT_SPARSE | OBJECT_ODD_LENGTH);
  return isOdd ? -1 : 2 * shapeOf(value) + __class(value);
}

// Other NaNs than the one would read as pointers.
function numberForPackage(high, low) {
  const word = high | 0;
  return (word & 0x7ff00000) === 0x7ff00000 ? NaN : __fromBits(word, low | 0);
}
