// What the npm package's code in the engine cannot do with the standard library.

function servicesForPackage() {
  return {
    keysBesideElements: (list) => keysBesideElements(toObject(list)),
    // Only the elements of a sparse array can have attributes of their own.
    isSparse: (array) => (objectFlags(toObject(array)) & OBJECT_SPARSE) !== 0,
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
