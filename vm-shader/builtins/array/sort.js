// A stable merge sort. Positions are words of a block, and ranges leave out their end.

// A shorter list is sorted by insertion alone, with the very comparisons that node makes.
const SHORT_SORT_LENGTH = 64;
const MERGE_LEAF_LENGTH = 8;

// Finds the run at `start`, turns it round if it is strictly descending, and returns its end.
function takeSortedRun(block, start, end, compare) {
  const isDescending = +compare(__load(block, start + 1), __load(block, start)) < 0;
  let next = start + 2;
  for (; next < end; next++) {
    const descends = +compare(__load(block, next), __load(block, next - 1)) < 0;
    if (descends !== isDescending) break;
  }
  if (isDescending) reverseWords(block, start, next - 1);
  return next;
}

function insertionSort(block, start, end, compare) {
  for (let next = takeSortedRun(block, start, end, compare); next < end; next++) {
    const value = __load(block, next);
    let low = start;
    let high = next;
    do {
      const middle = (low + high) >> 1;
      if (+compare(value, __load(block, middle)) < 0) high = middle;
      else low = middle + 1;
    } while (low < high);
    for (let to = next; to > low;) {
      const from = to - 1;
      __store(block, to, __load(block, from));
      to = from;
    }
    __store(block, low, value);
  }
}

// Merges two neighbouring sorted ranges, with the first one set aside in `spare`.
function mergeRuns(block, start, middle, end, spare, compare) {
  const leftLast = middle - start;
  __copyWords(spare, 1, block, start, leftLast);
  let left = 1;
  let right = middle;
  let leftValue = __load(spare, left);
  let rightValue = __load(block, right);
  for (let to = start; ; to++) {
    if (+compare(rightValue, leftValue) < 0) {
      __store(block, to, rightValue);
      if (++right === end) {
        __copyWords(block, to + 1, spare, left, leftLast - left + 1);
        return;
      }
      rightValue = __load(block, right);
    } else {
      __store(block, to, leftValue);
      if (++left > leftLast) return;
      leftValue = __load(spare, left);
    }
  }
}

function mergeSort(block, start, end, spare, compare) {
  if (end - start <= MERGE_LEAF_LENGTH) return insertionSort(block, start, end, compare);
  const middle = (start + end) >> 1;
  mergeSort(block, start, middle, spare, compare);
  mergeSort(block, middle, end, spare, compare);
  if (+compare(__load(block, middle), __load(block, middle - 1)) < 0) {
    mergeRuns(block, start, middle, end, spare, compare);
  }
}

// Sorts a dense array without holes, which `compare` cannot reach, in place. Returns it.
function sortList(array, compare) {
  const length = __load(array, ARRAY_LENGTH);
  if (length > MAX_BLOCK_LENGTH) throwUnsupported("Sorting more than 2**27 elements");
  const block = __load(array, ARRAY_ELEMENTS);
  if (length >= SHORT_SORT_LENGTH) {
    mergeSort(block, 1, length + 1, __allocate(KIND_BLOCK, (length + 1) >> 1), compare);
  } else if (length > 1) {
    insertionSort(block, 1, length + 1, compare);
  }
  return array;
}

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
