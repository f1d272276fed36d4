// Virtual properties, which an object's class keeps outside its slots: the elements and length of an
// array, and the elements of typed arrays, strings and `arguments`.

const FOUND_ELEMENT = (PROPERTY_DEFAULT << FOUND_ATTRIBUTES_SHIFT) | PLACE_VIRTUAL;
// An array stays dense if it grows to this length, or by no more than `DENSE_GAP` at a time.
const ALWAYS_DENSE_LENGTH = 1 << 24;
const DENSE_GAP = 1024;
const LONGEST_FAR_WRITE_IN_LANE = 1 << 15;
// A sparse array becomes dense again once it has one element for each this many indexes.
const DENSE_SHARE = 32;
// A write far past the end may start a backward fill, which is best kept dense, or may use the array
// as a map, which wastes the gap. So a script gets this many holes from such writes, and no more.
let holesForFarWrites = 1 << 25;

function findVirtual(object, key) {
  const kind = __class(object);
  if (kind === CLASS_PROXY) return isPrivateName(key) ? FOUND_NOTHING : FOUND_PROXY;
  const isTyped = kind >= CLASS_INT8 && kind <= CLASS_BIGUINT64;
  if (!__hasTag(key, TAG_INT)) {
    if (kind === CLASS_ARRAY && key === "length") {
      return objectFlags(object) & OBJECT_ODD_LENGTH
        ? PLACE_VIRTUAL
        : FOUND_WRITABLE | PLACE_VIRTUAL;
    }
    return isTyped && __hasTag(key, TAG_STRING) && spellsNumber(key)
      ? FOUND_BAD_INDEX
      : FOUND_NOTHING;
  }
  if (kind === CLASS_ARRAY) {
    const block = __load(object, ARRAY_ELEMENTS);
    if (key >= __length(block) || __hasTag(__load(block, key + 1), TAG_HOLE)) return FOUND_NOTHING;
    const flags = __highBits(__load(object, 0));
    if (flags & OBJECT_FROZEN) return FOUND_ENUMERABLE | PLACE_VIRTUAL;
    return flags & OBJECT_SEALED ? FOUND_ELEMENT & ~FOUND_CONFIGURABLE : FOUND_ELEMENT;
  }
  if (isTyped) return key < viewLength(object) ? FOUND_ELEMENT : FOUND_BAD_INDEX;
  if (kind === CLASS_ARGUMENTS) return findArgument(object, key);
  return key < virtualLength(object) ? FOUND_ENUMERABLE | PLACE_VIRTUAL : FOUND_NOTHING;
}

// A bound on the indexes of the object's virtual elements.
function virtualLength(object) {
  const kind = __class(object);
  if (kind === CLASS_ARRAY) {
    return objectFlags(object) & OBJECT_SPARSE ? 0 : __load(object, ARRAY_LENGTH);
  }
  if (kind === CLASS_ARGUMENTS) return __length(__peek(object, ARGUMENTS_VALUES));
  if (kind !== CLASS_WRAPPER) return isTypedArray(object) ? viewLength(object) : 0;
  const value = __peek(object, OBJECT_FIELDS);
  return __hasTag(value, TAG_STRING) ? __length(value) : 0;
}

function readVirtual(object, key) {
  const kind = __class(object);
  if (kind === CLASS_ARRAY) {
    if (!__hasTag(key, TAG_INT)) return __load(object, ARRAY_LENGTH);
    return __load(__load(object, ARRAY_ELEMENTS), key + 1);
  }
  if (kind === CLASS_ARGUMENTS) return readArgument(object, key);
  if (kind === CLASS_WRAPPER) return unitString(__unit(__peek(object, OBJECT_FIELDS), key));
  return typedGet(object, key);
}

// Not for an array's length.
function writeVirtual(object, key, value) {
  const kind = __class(object);
  if (kind === CLASS_ARRAY) __store(__load(object, ARRAY_ELEMENTS), key + 1, value);
  else if (kind === CLASS_ARGUMENTS) writeArgument(object, key, value);
  else if (kind !== CLASS_WRAPPER) typedSet(object, key, value);
}

function removeVirtual(object, key) {
  if (__class(object) === CLASS_ARGUMENTS) unmapArgument(object, key);
  writeVirtual(object, key, __hole);
}

function mayStayDense(array, length) {
  if (length <= ALWAYS_DENSE_LENGTH) return true;
  return length <= MAX_BLOCK_LENGTH && length <= __load(array, ARRAY_LENGTH) + DENSE_GAP;
}

// Whether a write may grow a dense array to `length`, which is over `DENSE_GAP` past its end.
function mayLeaveGap(array, length) {
  if (!mayStayDense(array, length)) return false;
  if (length <= __load(array, ARRAY_LENGTH) * 4) return true;
  // Lanes cannot keep count, and there are many of them.
  if (__inLane()) return length <= LONGEST_FAR_WRITE_IN_LANE;
  if (length > holesForFarWrites) return false;
  holesForFarWrites -= length;
  return true;
}

// Stores an element at an int index of a dense array, unless that would leave too wide a gap.
function storeDenseElement(array, index, value) {
  if (__isShared(array) && foldAppend(array, index, value)) return true;
  const length = index + 1;
  if (length > __load(array, ARRAY_LENGTH)) {
    if (length > MAX_BLOCK_LENGTH) return false;
    if (length > __load(array, ARRAY_LENGTH) + DENSE_GAP && !mayLeaveGap(array, length))
      return false;
    reserveElements(array, length);
    __store(array, ARRAY_LENGTH, length);
  }
  __store(__load(array, ARRAY_ELEMENTS), length, value);
  return true;
}

// Returns false if the property is still to be added to the array's slots or dictionary.
function addArrayElement(array, key, value, attributes) {
  const index = arrayIndexOfKey(key);
  if (index < 0) return false;
  const isPlain = attributes === PROPERTY_DEFAULT && __hasTag(key, TAG_INT);
  if (isPlain && objectFlags(array) & OBJECT_SPARSE) becomeDenseIfFilled(array, key);
  if (!(objectFlags(array) & OBJECT_SPARSE)) {
    if (isPlain && storeDenseElement(array, key, value)) return true;
    becomeSparse(array);
  }
  if (index >= __load(array, ARRAY_LENGTH)) storeArrayLength(array, index + 1);
  return false;
}

function storeArrayLength(array, length) {
  __store(array, ARRAY_LENGTH, length <= LARGEST_INT ? length | 0 : length);
}

function becomeSparse(array) {
  becomeDictionary(array);
  const table = __load(array, OBJECT_SPILL);
  const length = virtualLength(array);
  const block = __load(array, ARRAY_ELEMENTS);
  for (let word = 1; word <= length; word++) {
    const value = __load(block, word);
    if (__hasTag(value, TAG_HOLE)) continue;
    tableAdd(table, word - 1, value, foundAttributes(findVirtual(array, word - 1)));
  }
  __store(array, ARRAY_ELEMENTS, __fromBits(TAG_BLOCK, EMPTY_BLOCK));
  removeObjectFlags(array, OBJECT_SEALED | OBJECT_FROZEN);
  addObjectFlags(array, OBJECT_SPARSE);
}

// For a sparse array that is about to get an element at the int `index`.
function becomeDenseIfFilled(array, index) {
  if (objectFlags(array) & (OBJECT_WATCHED | OBJECT_NOT_EXTENSIBLE | OBJECT_ODD_LENGTH)) return;
  if (!isDictionary(array)) return;
  const table = __load(array, OBJECT_SPILL);
  const end = tableEnd(table);
  const length = __max(__load(array, ARRAY_LENGTH), index + 1);
  // It looks only when the table has doubled, so that looking costs little for each element.
  if (end & (end - 1) || length > __min(tableSize(table) * DENSE_SHARE, MAX_BLOCK_LENGTH)) return;
  const block = __allocate(KIND_BLOCK, length | 0);
  for (let entry = 0; entry < end; entry++) {
    const key = tableKey(table, entry);
    if (__hasTag(key, TAG_HOLE)) continue;
    if (!__hasTag(key, TAG_INT) || tableAttributes(table, entry) !== PROPERTY_DEFAULT) return;
    __store(block, key + 1, tableValue(table, entry));
  }
  __store(array, ARRAY_ELEMENTS, block);
  __store(array, ARRAY_LENGTH, length | 0);
  __store(array, OBJECT_SPILL, undefined);
  setShape(array, ARRAY_SHAPE);
  removeObjectFlags(array, OBJECT_SPARSE);
}

// Whether an array's read-only length forbids adding the key.
function isPastFixedLength(object, key) {
  if (__class(object) !== CLASS_ARRAY || !(objectFlags(object) & OBJECT_ODD_LENGTH)) return false;
  return arrayIndexOfKey(key) >= __load(object, ARRAY_LENGTH);
}

function toArrayLength(value) {
  const length = +value >>> 0;
  if (length !== +value) throwRangeError("Invalid array length");
  return length;
}

// Returns false if an element that cannot be deleted keeps the array longer.
function resizeArray(array, length) {
  const oldLength = __load(array, ARRAY_LENGTH);
  if (length === oldLength) return true;
  const flags = objectFlags(array);
  if (flags & OBJECT_ODD_LENGTH) return false;
  if (!(flags & OBJECT_SPARSE)) {
    if (length < oldLength ? flags & OBJECT_SEALED : !mayStayDense(array, length)) {
      becomeSparse(array);
    } else {
      length |= 0;
      const block = reserveElements(array, length);
      if (length < oldLength) __fillWords(block, length + 1, __hole, oldLength - length);
      __store(array, ARRAY_LENGTH, length);
      return true;
    }
  }
  const reached =
    length < oldLength && isDictionary(array) ? cutSparseArray(array, length) : length;
  storeArrayLength(array, reached);
  return reached === length;
}

// Deletes the elements from `length` on, as far as they allow. Returns the length that is left.
function cutSparseArray(array, length) {
  const table = __load(array, OBJECT_SPILL);
  const end = tableEnd(table);
  const oldLength = __load(array, ARRAY_LENGTH);
  if (oldLength - length < end) {
    for (let index = oldLength - 1; index >= length; index--) {
      const entry = tableFind(table, toPropertyKey(index));
      if (entry < 0) continue;
      if (!(tableAttributes(table, entry) & PROPERTY_CONFIGURABLE)) return index + 1;
      tableRemove(table, entry);
    }
    return length;
  }
  for (let entry = 0; entry < end; entry++) {
    if (tableAttributes(table, entry) & PROPERTY_CONFIGURABLE) continue;
    length = __max(length, arrayIndexOfKey(tableKey(table, entry)) + 1);
  }
  for (let entry = 0; entry < end; entry++) {
    if (arrayIndexOfKey(tableKey(table, entry)) >= length) tableRemove(table, entry);
  }
  return length;
}

// ArraySetLength
function defineArrayLength(array, descriptor) {
  const { value, writable, get, set, enumerable, configurable } = descriptor;
  const length = __hasTag(value, TAG_HOLE) ? __load(array, ARRAY_LENGTH) : toArrayLength(value);
  if (enumerable === true || configurable === true) return false;
  if (!__hasTag(get, TAG_HOLE) || !__hasTag(set, TAG_HOLE)) return false;
  if (writable === true && objectFlags(array) & OBJECT_ODD_LENGTH) return false;
  const isResized = resizeArray(array, length);
  if (writable === false) addObjectFlags(array, OBJECT_ODD_LENGTH);
  return isResized;
}

function defineTypedElement(array, index, descriptor) {
  const { value, writable, enumerable, configurable } = descriptor;
  if (writable === false || enumerable === false || configurable === false) return false;
  if (isAccessorDescriptor(descriptor)) return false;
  if (!__hasTag(value, TAG_HOLE)) typedSet(array, index, value);
  return true;
}
