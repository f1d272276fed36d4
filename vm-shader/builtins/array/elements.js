// Making and growing dense arrays. Element `k` is word `k + 1` of the array's block.

const MAX_ARRAY_LENGTH = 4294967295;
const MAX_ARRAY_LIKE_LENGTH = 9007199254740991;

function newArray(length) {
  const array = [];
  if (length > MAX_BLOCK_LENGTH) {
    if (length > MAX_ARRAY_LENGTH) throwRangeError("Invalid array length");
    array.length = length;
  } else if (length > 0) {
    length |= 0;
    __store(array, ARRAY_ELEMENTS, __allocate(KIND_BLOCK, length));
    __poke(array, ARRAY_LENGTH, length);
  }
  return array;
}

function arrayFromBlock(block, length) {
  const array = [];
  __store(array, ARRAY_ELEMENTS, block);
  __poke(array, ARRAY_LENGTH, length | 0);
  return array;
}

// Makes room for `capacity` elements, at least doubling it so that growth is amortised. Returns
// the block.
function reserveElements(array, capacity) {
  const old = __load(array, ARRAY_ELEMENTS);
  const oldCapacity = __length(old);
  if (capacity <= oldCapacity) return old;
  const doubled = __min(oldCapacity + oldCapacity + 4, MAX_BLOCK_LENGTH);
  const block = __allocate(KIND_BLOCK, __max(capacity, doubled) | 0);
  __copyWords(block, 1, old, 1, __min(__load(array, ARRAY_LENGTH), oldCapacity) | 0);
  __store(array, ARRAY_ELEMENTS, block);
  return block;
}

// Makes room for `count` more elements of a new array in one step.
function expectElements(array, count) {
  const capacity = __load(array, ARRAY_LENGTH) + count;
  if (capacity <= MAX_BLOCK_LENGTH) reserveElements(array, capacity);
}

function slowAppend(array, value) {
  if (__isShared(array) && foldAppend(array, -1, value)) return foldedLength();
  const length = __load(array, ARRAY_LENGTH) + 1;
  if (length > MAX_BLOCK_LENGTH) {
    array.length = length;
    if (!__hasTag(value, TAG_HOLE)) __define(array, length - 1, value);
    return length;
  }
  __store(reserveElements(array, length), length, value);
  __store(array, ARRAY_LENGTH, length);
  return length;
}

// Whether the object is still a plain array of this length, after a script's code may have run.
function isPlainArrayOf(object, length) {
  return __isPlainArray(object) && __load(object, ARRAY_LENGTH) === length;
}

// A new array of `count` elements of a dense one, holes included.
function copyElements(array, start, count) {
  const copy = [];
  if (count <= 0) return copy;
  count |= 0;
  const block = __allocate(KIND_BLOCK, count);
  __copyWords(block, 1, __load(array, ARRAY_ELEMENTS), (start + 1) | 0, count);
  __store(copy, ARRAY_ELEMENTS, block);
  __poke(copy, ARRAY_LENGTH, count);
  return copy;
}

// Moves `count` elements within a block. The ranges may overlap, and all arguments are ints.
function moveElements(block, to, from, count) {
  __copyWords(block, to + 1, block, from + 1, count);
}

// Replaces `removed` elements of a plain array with those of the dense array `items`.
function replaceElements(array, start, removed, items) {
  const length = __load(array, ARRAY_LENGTH);
  const added = __load(items, ARRAY_LENGTH);
  const newLength = length - removed + added;
  const block = reserveElements(array, newLength);
  if (added !== removed) {
    moveElements(block, start + added, start + removed, length - start - removed);
    if (added < removed) __fillWords(block, newLength + 1, __hole, removed - added);
    __store(array, ARRAY_LENGTH, newLength);
  }
  __copyWords(block, start + 1, __load(items, ARRAY_ELEMENTS), 1, added);
}

// All of a call's arguments, for a function whose `length` makes it name the first one.
function allArguments(count, first, others) {
  if (count === 0) return [];
  const all = [first];
  for (let k = 1; k < count; k++) __append(all, others[k - 1]);
  return all;
}
