// Sorting typed arrays. Without a comparator nothing can observe the steps, so numbers take an
// in-place quicksort. Its ranges include both ends.

const QUICKSORT_LEAF_LENGTH = 10;

function insertNumbers(array, low, high) {
  for (let next = low + 1; next <= high; next++) {
    const value = array[next];
    let to = next;
    for (; to > low; to--) {
      const before = array[to - 1];
      if (before <= value) break;
      array[to] = before;
    }
    array[to] = value;
  }
}

// The median of the middle element and of two picked by a hash, which no common pattern defeats.
function choosePivot(array, low, high) {
  const scattered = __imul(low ^ (high << 15) ^ (high >> 3), TABLE_SCRAMBLER) >>> 1;
  const first = array[low + (scattered % (high - low))];
  const second = array[(low + high) >>> 1];
  const third = array[high - ((scattered >> 7) % (high - low))];
  return __max(__min(first, second), __min(__max(first, second), third));
}

// Recurses into the smaller part only, so the depth is logarithmic. No element is NaN.
function quicksortNumbers(array, low, high) {
  while (high - low >= QUICKSORT_LEAF_LENGTH) {
    const pivot = choosePivot(array, low, high);
    let left = low;
    let right = high;
    while (left <= right) {
      while (array[left] < pivot) left++;
      while (array[right] > pivot) right--;
      if (left > right) break;
      const value = array[left];
      array[left++] = array[right];
      array[right--] = value;
    }
    if (right - low < high - left) {
      quicksortNumbers(array, low, right);
      low = left;
    } else {
      quicksortNumbers(array, left, high);
      high = right;
    }
  }
  insertNumbers(array, low, high);
}

// `<` orders neither NaN, which goes last, nor -0, which goes before 0.
function sortFloats(array, length) {
  let count = 0;
  let negativeCount = 0;
  let minusZeroCount = 0;
  for (let k = 0; k < length; k++) {
    let value = array[k];
    if (value < 0) {
      negativeCount++;
    } else if (value === 0) {
      if (1 / value < 0) minusZeroCount++;
      value = 0;
    } else if (value !== value) {
      continue;
    }
    array[count++] = value;
  }
  for (let k = count; k < length; k++) array[k] = NaN;
  quicksortNumbers(array, 0, count - 1);
  for (let k = 0; k < minusZeroCount; k++) array[negativeCount + k] = -0;
}

// For typed arrays node has a plain merge sort, whose comparisons a comparator can see. Both blocks
// start with the same words, and these ranges leave out their end.
function mergeSortInto(target, source, start, end, compare) {
  const middle = start + ((end - start) >> 1);
  if (middle - start > 1) mergeSortInto(source, target, start, middle, compare);
  if (end - middle > 1) mergeSortInto(source, target, middle, end, compare);
  let left = start;
  let right = middle;
  while (left < middle && right < end) {
    const leftValue = __load(source, left);
    const rightValue = __load(source, right);
    if (+compare(leftValue, rightValue) > 0) {
      __store(target, start++, rightValue);
      right++;
    } else {
      __store(target, start++, leftValue);
      left++;
    }
  }
  while (left < middle) __store(target, start++, __load(source, left++));
  while (right < end) __store(target, start++, __load(source, right++));
}

function sortTypedArray(array, length, compare) {
  if (length < 2) return array;
  if (compare !== undefined || holdsBigInts(array)) {
    if (length > MAX_BLOCK_LENGTH) throwUnsupported("Sorting more than 2**27 elements");
    const count = length | 0;
    const block = __allocate(KIND_BLOCK, count);
    for (let k = 0; k < count; k++) __store(block, k + 1, array[k]);
    const copy = __allocate(KIND_BLOCK, count);
    __copyWords(copy, 1, block, 1, count);
    mergeSortInto(block, copy, 1, count + 1, compare ?? bigIntCompare);
    for (let k = 0; k < count; k++) array[k] = __load(block, k + 1);
  } else if (__class(array) >= CLASS_FLOAT32) {
    sortFloats(array, length);
  } else {
    quicksortNumbers(array, 0, length - 1);
  }
  return array;
}

defineMethods(typedArrayPrototype, {
  sort(compare) {
    requireComparator(compare);
    return sortTypedArray(this, typedLength(this, "sort"), compare);
  },
  toSorted(compare) {
    requireComparator(compare);
    const length = typedLength(this, "toSorted");
    return sortTypedArray(convertTypedArray(__class(this), this), length, compare);
  },
});
