// `sort` and `toSorted`.

// The default order. Converting a primitive has no effects, so that is done once for each.
function sortAsText(list) {
  const length = list.length;
  let stringCount = 0;
  for (let k = 0; k < length; k++) {
    const value = list[k];
    if (__hasTag(value, TAG_STRING)) {
      stringCount++;
    } else if (__hasTag(value, TAG_OBJECT) || __hasTag(value, TAG_SYMBOL)) {
      return sortList(list, (a, b) => compareStrings(`${a}`, `${b}`));
    }
  }
  if (stringCount === length) return sortList(list, compareStrings);
  for (let k = 0; k < length; k++) list[k] = { text: `${list[k]}`, value: list[k] };
  sortList(list, (a, b) => compareStrings(a.text, b.text));
  for (let k = 0; k < length; k++) list[k] = list[k].value;
  return list;
}

function requireComparator(compare) {
  if (compare === undefined || isCallable(compare)) return;
  throwTypeError("The comparison function must be either a function or undefined");
}

// SortIndexedProperties: the elements in order as a new array, with each `undefined` at the end.
function sortedElements(object, length, compare, skipsHoles) {
  const list = [];
  if (__isPlainArray(object)) reserveElements(list, length);
  let undefinedCount = 0;
  for (let k = 0; k < length; k++) {
    const value = skipsHoles ? __getPresent(object, k) : object[k];
    if (value === undefined) undefinedCount++;
    else if (!__hasTag(value, TAG_HOLE)) __append(list, value);
  }
  if (compare === undefined) sortAsText(list);
  else sortList(list, compare);
  for (; undefinedCount > 0; undefinedCount--) __append(list, undefined);
  return list;
}

defineMethods(arrayPrototype, {
  sort(compare) {
    requireComparator(compare);
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    if (length < 2) return object;
    const list = sortedElements(object, length, compare, true);
    const count = list.length;
    if (isPlainArrayOf(object, length)) {
      __copyWords(__load(object, ARRAY_ELEMENTS), 1, __load(list, ARRAY_ELEMENTS), 1, count);
    } else {
      for (let k = 0; k < count; k++) object[k] = list[k];
    }
    for (let k = count; k < length; k++) delete object[k];
    return object;
  },
  toSorted(compare) {
    requireComparator(compare);
    const object = toObject(this);
    const length = lengthOfArrayLike(object);
    if (length > MAX_ARRAY_LENGTH) throwRangeError("Invalid array length");
    return sortedElements(object, length, compare, false);
  },
});
