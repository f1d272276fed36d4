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

function sortTypedArray(array, length, compare) {
  if (compare !== undefined || holdsBigInts(array)) {
    const list = sortList(readElements(array, length), compare ?? bigIntCompare);
    for (let k = 0; k < length; k++) array[k] = list[k];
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
    return sortTypedArray(this, typedLength(this), compare);
  },
  toSorted(compare) {
    requireComparator(compare);
    const length = typedLength(this);
    return sortTypedArray(convertTypedArray(__class(this), this), length, compare);
  },
});
