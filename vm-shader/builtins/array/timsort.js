// TimSort, with node's comparisons in node's order. A comparator that is not consistent, such as a
// seeded shuffle, then gives node's result too.
// Positions are words of a block, and ranges leave out their end.

// A shorter list is one run, sorted by insertion.
const SHORT_SORT_LENGTH = 64;
// Galloping goes on while it skips this many elements at a time.
const GALLOP_WINS = 7;
// Pending runs grow at least as fast as the Fibonacci numbers.
const MAX_PENDING_RUNS = 48;

// Finds the run at `start`, turns it round if it is strictly descending, and returns its end.
function takeSortedRun(block, start, end, compare) {
  if (start + 1 === end) return end;
  const isDescending = +compare(__load(block, start + 1), __load(block, start)) < 0;
  let next = start + 2;
  for (; next < end; next++) {
    const descends = +compare(__load(block, next), __load(block, next - 1)) < 0;
    if (descends !== isDescending) break;
  }
  if (isDescending) reverseWords(block, start, next - 1);
  return next;
}

// Inserts each element from `next` on into the sorted ones before it.
function insertionSort(block, start, next, end, compare) {
  for (; next < end; next++) {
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

function goesBeforeKey(value, key, keyWinsTies, compare) {
  return keyWinsTies ? +compare(value, key) < 0 : !(+compare(key, value) < 0);
}

// Where `key` belongs in a sorted range. The search doubles its distance from `hint`, then bisects.
function gallop(block, low, high, hint, key, keyWinsTies, compare) {
  const isAbove = goesBeforeKey(__load(block, hint), key, keyWinsTies, compare);
  if (isAbove) low = hint + 1;
  else high = hint;
  for (let distance = 1; ; distance = 2 * distance + 1) {
    const at = isAbove ? hint + distance : hint - distance;
    if (at < low || at >= high) break;
    const goesBefore = goesBeforeKey(__load(block, at), key, keyWinsTies, compare);
    if (goesBefore) low = at + 1;
    else high = at;
    if (goesBefore !== isAbove) break;
  }
  while (low < high) {
    const middle = (low + high) >> 1;
    if (goesBeforeKey(__load(block, middle), key, keyWinsTies, compare)) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Merges two neighbouring runs from their start, with the left one set aside in `spare`. The right
// run's first element goes first, and the left run's last goes last. A run that wins `patience`
// times in a row starts a gallop. Returns the patience for the next merge.
function mergeUpwards(block, start, middle, end, spare, patience, compare) {
  const last = middle - start;
  __copyWords(spare, 1, block, start, last);
  let left = 1;
  let right = middle;
  let to = start;
  __store(block, to++, __load(block, right++));
  merging: while (right < end && left < last) {
    let leftWins = 0;
    let rightWins = 0;
    let leftValue = __load(spare, left);
    let rightValue = __load(block, right);
    for (;;) {
      if (+compare(rightValue, leftValue) < 0) {
        __store(block, to++, rightValue);
        if (++right === end) break merging;
        if (++rightWins >= patience) break;
        leftWins = 0;
        rightValue = __load(block, right);
      } else {
        __store(block, to++, leftValue);
        if (++left === last) break merging;
        if (++leftWins >= patience) break;
        rightWins = 0;
        leftValue = __load(spare, left);
      }
    }
    patience++;
    do {
      if (patience > 1) patience--;
      leftWins = gallop(spare, left, last + 1, left, __load(block, right), false, compare) - left;
      __copyWords(block, to, spare, left, leftWins);
      to += leftWins;
      left += leftWins;
      if (left >= last) break merging;
      __store(block, to++, __load(block, right++));
      if (right === end) break merging;
      rightWins = gallop(block, right, end, right, __load(spare, left), true, compare) - right;
      __copyWords(block, to, block, right, rightWins);
      to += rightWins;
      right += rightWins;
      if (right === end) break merging;
      __store(block, to++, __load(spare, left++));
      if (left === last) break merging;
    } while (leftWins >= GALLOP_WINS || rightWins >= GALLOP_WINS);
    patience++;
  }
  __copyWords(block, to, block, right, end - right);
  __copyWords(block, to + end - right, spare, left, last + 1 - left);
  return patience;
}

// The mirror image, for a shorter right run. Here `left` and `right` are each run's last element.
function mergeDownwards(block, start, middle, end, spare, patience, compare) {
  let left = middle - 1;
  let right = end - middle;
  let to = end - 1;
  __copyWords(spare, 1, block, middle, right);
  __store(block, to--, __load(block, left--));
  merging: while (left >= start && right > 1) {
    let leftWins = 0;
    let rightWins = 0;
    let leftValue = __load(block, left);
    let rightValue = __load(spare, right);
    for (;;) {
      if (+compare(rightValue, leftValue) < 0) {
        __store(block, to--, leftValue);
        if (--left < start) break merging;
        if (++leftWins >= patience) break;
        rightWins = 0;
        leftValue = __load(block, left);
      } else {
        __store(block, to--, rightValue);
        if (--right === 1) break merging;
        if (++rightWins >= patience) break;
        leftWins = 0;
        rightValue = __load(spare, right);
      }
    }
    patience++;
    do {
      if (patience > 1) patience--;
      let place = gallop(block, start, left + 1, left, __load(spare, right), false, compare);
      leftWins = left + 1 - place;
      while (left >= place) __store(block, to--, __load(block, left--));
      if (left < start) break merging;
      __store(block, to--, __load(spare, right--));
      if (right === 1) break merging;
      place = gallop(spare, 1, right + 1, right, __load(block, left), true, compare);
      rightWins = right + 1 - place;
      to -= rightWins;
      right -= rightWins;
      __copyWords(block, to + 1, spare, place, rightWins);
      if (right <= 1) break merging;
      __store(block, to--, __load(block, left--));
      if (left < start) break merging;
    } while (leftWins >= GALLOP_WINS || rightWins >= GALLOP_WINS);
    patience++;
  }
  while (left >= start) __store(block, to--, __load(block, left--));
  __copyWords(block, start, spare, 1, right);
  return patience;
}

// Leaves out the elements at either end that are in place already.
function mergeRuns(block, start, middle, end, spare, patience, compare) {
  start = gallop(block, start, middle, start, __load(block, middle), false, compare);
  if (start === middle) return patience;
  end = gallop(block, middle, end, end - 1, __load(block, middle - 1), true, compare);
  if (end === middle) return patience;
  if (middle - start <= end - middle) {
    return mergeUpwards(block, start, middle, end, spare, patience, compare);
  }
  return mergeDownwards(block, start, middle, end, spare, patience, compare);
}

// `edges` holds the start of each pending run from word 1 on, and then the end of the last.
function runLength(edges, run) {
  return __load(edges, run + 1) - __load(edges, run);
}

// The run that is to merge with the one after it, or 0 if the `count` pending runs can wait.
function runToMerge(edges, count, isLastRun) {
  if (count < 2) return 0;
  const top = runLength(edges, count);
  const second = runLength(edges, count - 1);
  if (count > 2) {
    const third = runLength(edges, count - 2);
    const isCrowded =
      third <= second + top || (count > 3 && runLength(edges, count - 3) <= third + second);
    if (isCrowded || isLastRun) return third < top ? count - 2 : count - 1;
  }
  return isLastRun || second <= top ? count - 1 : 0;
}

// It cuts a list into a power of two of runs, or a few less.
function shortestRunLength(length) {
  let dropped = 0;
  for (; length >= SHORT_SORT_LENGTH; length >>= 1) dropped |= length & 1;
  return length + dropped;
}

function sortInRuns(block, length, compare) {
  const end = length + 1;
  const shortest = shortestRunLength(length);
  const spare = __allocate(KIND_BLOCK, length >> 1);
  const edges = __allocate(KIND_BLOCK, MAX_PENDING_RUNS + 1);
  __store(edges, 1, 1);
  let count = 0;
  let patience = GALLOP_WINS;
  for (let start = 1; start < end;) {
    let next = takeSortedRun(block, start, end, compare);
    const least = start + shortest < end ? start + shortest : end;
    if (next < least) {
      insertionSort(block, start, next, least, compare);
      next = least;
    }
    start = next;
    __store(edges, ++count + 1, next);
    for (let run; (run = runToMerge(edges, count, start === end)) !== 0; count--) {
      const middle = __load(edges, run + 1);
      const stop = __load(edges, run + 2);
      patience = mergeRuns(block, __load(edges, run), middle, stop, spare, patience, compare);
      __store(edges, run + 1, stop);
      __store(edges, count, next);
    }
  }
}

// Sorts a dense array without holes, which `compare` cannot reach, in place. Returns it.
function sortList(array, compare) {
  const length = __load(array, ARRAY_LENGTH);
  if (length > MAX_BLOCK_LENGTH) throwUnsupported("Sorting more than 2**27 elements");
  const block = __load(array, ARRAY_ELEMENTS);
  if (length >= SHORT_SORT_LENGTH) {
    sortInRuns(block, length, compare);
  } else if (length > 1) {
    insertionSort(block, 1, takeSortedRun(block, 1, length + 1, compare), length + 1, compare);
  }
  return array;
}
