// Where an object keeps its properties: in the slots that its shape names, or in a dictionary.
// Keys here are canonical. A search gives a *find*: `attributes << FOUND_ATTRIBUTES_SHIFT | place`,
// where the place is a slot, a dictionary entry or `PLACE_VIRTUAL`. It holds until the object changes.

// The object's class keeps the value: see `elements.js`.
const PLACE_VIRTUAL = FOUND_SLOT_MASK;
const FOUND_WRITABLE = PROPERTY_WRITABLE << FOUND_ATTRIBUTES_SHIFT;
const FOUND_ENUMERABLE = PROPERTY_ENUMERABLE << FOUND_ATTRIBUTES_SHIFT;
const FOUND_CONFIGURABLE = PROPERTY_CONFIGURABLE << FOUND_ATTRIBUTES_SHIFT;
const FOUND_ACCESSOR = PROPERTY_ACCESSOR << FOUND_ATTRIBUTES_SHIFT;
const FOUND_NOTHING = -1;
// A number that is no index of a typed array. The prototypes are not asked.
const FOUND_BAD_INDEX = -2;
const FOUND_PROXY = -3;

// Writable and configurable, as built-in methods are.
const PROPERTY_HIDDEN = PROPERTY_WRITABLE | PROPERTY_CONFIGURABLE;
const PROPERTY_ALL_BITS = PROPERTY_DEFAULT | PROPERTY_ACCESSOR | PROPERTY_WATCHED;
// An object with this many slots that gets a name no program text has is being used as a map.
const MAP_LIKE_SLOT_COUNT = 20;
const MAX_RECORD_SLOTS = 256;

function newObject(prototype) {
  return __allocateObject(CLASS_OBJECT, prototype, SPARE_SLOTS);
}

function objectFlags(object) {
  return __highBits(__load(object, 0));
}

function addObjectFlags(object, flags) {
  const header = __load(object, 0);
  __store(object, 0, __fromBits(__highBits(header) | flags, __lowBits(header)));
}

function removeObjectFlags(object, flags) {
  const header = __load(object, 0);
  __store(object, 0, __fromBits(__highBits(header) & ~flags, __lowBits(header)));
}

function shapeOf(object) {
  return __lowBits(__load(object, 0));
}

function setShape(object, shape) {
  __store(object, 0, __fromBits(__highBits(__load(object, 0)), shape | 0));
}

function isDictionary(object) {
  return (__lowBits(__programWord(__lowBits(__load(object, 0)))) & SHAPE_OPAQUE) !== 0;
}

// The first slot that the shape does not use.
function shapeEnd(shape) {
  return __lowBits(__programWord(shape)) & SHAPE_END_MASK;
}

function shapeParent(shape) {
  return __highBits(__programWord(shape + 1));
}

function shapeLastKey(shape) {
  const last = __programWord(shape + 2);
  const tag = __highBits(last) & SHAPE_KEY_IS_SYMBOL ? TAG_SYMBOL : TAG_STRING;
  return __fromBits(tag, __lowBits(last));
}

function shapeLastAttributes(shape) {
  return __highBits(__programWord(shape + 2)) & PROPERTY_ALL_BITS;
}

// Whether the shape has no stored property. An array's `length` is virtual.
function isBareShape(shape) {
  return shape < DICTIONARY_SHAPES || shape === ARRAY_SHAPE;
}

// The shape with one more property, or -1.
function nextShape(shape, atom, attributes) {
  const known = __shapeNext(shape, atom, attributes);
  if (known >= 0 || !__hostIsNear()) return known;
  return __host.addShape(shape, atom, attributes) | 0;
}

function findOwn(object, key) {
  const kind = __class(object);
  if (kind !== CLASS_OBJECT && (kind <= CLASS_PROXY || __hasTag(key, TAG_INT))) {
    const found = findVirtual(object, key);
    if (found !== FOUND_NOTHING) return found;
  }
  const shape = __lowBits(__load(object, 0));
  if (shape < ARRAY_SHAPE) {
    if (shape < DICTIONARY_SHAPES) return FOUND_NOTHING;
    const table = __load(object, OBJECT_SPILL);
    const place = tableLocate(table, key);
    if (place === 0) return FOUND_NOTHING;
    const attributes =
      __load(__load(table, TABLE_STORE), place + ENTRY_LINK) & ENTRY_ATTRIBUTES_MASK;
    return (attributes << FOUND_ATTRIBUTES_SHIFT) | ((place - STORE_ENTRIES) / ENTRY_WORDS);
  }
  if (__hasTag(key, TAG_INT)) return FOUND_NOTHING;
  if (__lowBits(__peek(key, KEY_WORD)) !== __lowBits(key)) {
    key = findAtom(key);
    if (key === undefined) return FOUND_NOTHING;
  }
  return __shapeFind(shape, key);
}

function foundAttributes(found) {
  return (found >> FOUND_ATTRIBUTES_SHIFT) & ~PROPERTY_WATCHED;
}

function readSlot(object, slot) {
  const size = __highBits(__load(object, 0)) >> OBJECT_SIZE_SHIFT;
  return slot < size ? __load(object, slot) : __load(__load(object, OBJECT_SPILL), slot - size + 1);
}

// The value of a data property, or the block of an accessor.
function readOwn(object, key, found) {
  const place = found & FOUND_SLOT_MASK;
  if (place === PLACE_VIRTUAL) return readVirtual(object, key);
  const shape = __lowBits(__load(object, 0));
  const value =
    shape < ARRAY_SHAPE ? tableValue(__load(object, OBJECT_SPILL), place) : readSlot(object, place);
  if (!__hasTag(value, TAG_HOLE)) return value;
  if (key === "stack") return fillStack(object, found);
  // A descriptor's absent fields are holes too, and they stay so.
  if (key !== "prototype") return value;
  const prototype = newPrototypeFor(object);
  writeOwn(object, key, found, prototype);
  return prototype;
}

function writeOwn(object, key, found, value) {
  const place = found & FOUND_SLOT_MASK;
  if (place === PLACE_VIRTUAL) return writeVirtual(object, key, value);
  const header = __load(object, 0);
  if (__highBits(header) & OBJECT_WATCHED) noteChange(object, key);
  const size = __highBits(header) >> OBJECT_SIZE_SHIFT;
  if (__lowBits(header) < ARRAY_SHAPE) tableSetValue(__load(object, OBJECT_SPILL), place, value);
  else if (place < size) __store(object, place, value);
  else __store(__load(object, OBJECT_SPILL), place - size + 1, value);
}

// Adds a property that the object does not have, extensible or not.
function addOwn(object, key, value, attributes) {
  if (__class(object) === CLASS_ARRAY && addArrayElement(object, key, value, attributes)) return;
  const header = __load(object, 0);
  if (__highBits(header) & OBJECT_WATCHED) noteChange(object, key);
  const shape = __lowBits(header);
  const layout = __lowBits(__programWord(shape));
  if (!(layout & SHAPE_OPAQUE)) {
    let next = -1;
    if (!__hasTag(key, TAG_INT)) {
      const isAtom = __lowBits(__peek(key, KEY_WORD)) === __lowBits(key);
      if (isAtom) next = __shapeNext(shape, key, attributes);
      if (next < 0) {
        // Start-up adds hundreds of plain names to small objects, which need none of the tests.
        const isPlain = isAtom && !(__highBits(__peek(key, KEY_WORD)) & KEY_NUMERIC);
        if (isPlain && (layout & SHAPE_END_MASK) < MAX_RECORD_SLOTS) {
          next = nextShape(shape, key, attributes);
        } else if (!isCrowded(object, value)) {
          next = shapeForNewKey(object, key, attributes);
        }
      }
    }
    if (next >= 0) {
      const slot = layout & SHAPE_END_MASK;
      const size = __highBits(header) >> OBJECT_SIZE_SHIFT;
      if (slot < size) __store(object, slot, value);
      else __store(reserveSpill(object, slot - size + 1), slot - size + 1, value);
      __store(object, 0, __fromBits(__highBits(header), next));
      return;
    }
    becomeDictionary(object);
  }
  if (!(attributes & PROPERTY_WRITABLE)) guardKey(key);
  tableAdd(__load(object, OBJECT_SPILL), key, value, attributes);
}

// A plain object with very many values is a map. An instance or a prototype may grow further.
function isCrowded(object, value) {
  if (shapeEnd(shapeOf(object)) < MAX_RECORD_SLOTS || isCallable(value)) return false;
  const prototype = __load(object, OBJECT_PROTOTYPE);
  return prototype === objectPrototype || prototype === null;
}

// -1 if the object should become a dictionary. Shapes hold no indexes, so their keys need no
// sorting, and no negative numbers, so the kernel need not look for those.
function shapeForNewKey(object, key, attributes) {
  if (arrayIndexOfKey(key) >= 0 || (__hasTag(key, TAG_STRING) && __unit(key, 0) === 45)) return -1;
  const shape = shapeOf(object);
  let atom = findAtom(key);
  if (atom === undefined) {
    if (!__hostIsNear() || __hasTag(key, TAG_SYMBOL)) return -1;
    const isMapLike = shapeEnd(shape) >= MAP_LIKE_SLOT_COUNT && attributes === PROPERTY_DEFAULT;
    if (isMapLike && object !== globalObject) return -1;
    atom = __host.intern(key);
    if (atom === undefined) return -1;
  }
  return nextShape(shape, atom, attributes);
}

function reserveSpill(object, length) {
  const old = __load(object, OBJECT_SPILL);
  if (old !== undefined && length <= __length(old)) return old;
  const spill = __allocate(KIND_BLOCK, length + length + 2);
  if (old !== undefined) __copyWords(spill, 1, old, 1, __length(old));
  __store(object, OBJECT_SPILL, spill);
  return spill;
}

// Gives a new, empty object the shape and the values of a record with these `recordKeys`.
function copyRecord(target, record, keys) {
  const room = (objectFlags(target) >> OBJECT_SIZE_SHIFT) - OBJECT_FIELDS;
  const count = keys.length;
  const spill = count > room ? reserveSpill(target, count - room) : undefined;
  for (let k = 0; k < count; k++) {
    const value = readSlot(record, OBJECT_FIELDS + k);
    if (k < room) __store(target, OBJECT_FIELDS + k, value);
    else __store(spill, k - room + 1, value);
  }
  __store(target, 0, __fromBits(__highBits(__load(target, 0)), __lowBits(__load(record, 0))));
  return target;
}

function becomeDictionary(object) {
  if (isDictionary(object)) return;
  const table = newTable();
  copySlotsToTable(object, shapeOf(object), table);
  __store(object, OBJECT_SPILL, table);
  setShape(object, DICTIONARY_SHAPES + __class(object) * SHAPE_WORDS);
  removeObjectFlags(object, OBJECT_PROTOTYPE_IN_SLOT);
}

function copySlotsToTable(object, shape, table) {
  if (isBareShape(shape)) return;
  copySlotsToTable(object, shapeParent(shape), table);
  const value = readSlot(object, shapeEnd(shape) - 1);
  tableAdd(table, shapeLastKey(shape), value, shapeLastAttributes(shape));
}

// The shape with the same slots, in which `atom` has the attributes `old & keep | add`, or -1.
// Without an atom, every public property changes.
function shapeWithAttributes(shape, atom, keep, add) {
  if (isBareShape(shape)) return shape;
  const key = shapeLastKey(shape);
  let attributes = shapeLastAttributes(shape);
  if (atom === undefined ? !isPrivateName(key) : key === atom)
    attributes = (attributes & keep) | add;
  let base = shapeParent(shape);
  if (key !== atom) base = shapeWithAttributes(base, atom, keep, add);
  return base < 0 ? -1 : nextShape(base, key, attributes);
}

// Changes the attributes of a stored property, or of all public ones if `key` is `undefined`.
function changeAttributes(object, key, keep, add) {
  if (!isDictionary(object)) {
    const atom = key === undefined ? undefined : findAtom(key);
    const shape = shapeWithAttributes(shapeOf(object), atom, keep, add);
    if (shape >= 0) return setShape(object, shape);
    becomeDictionary(object);
  }
  const table = __load(object, OBJECT_SPILL);
  const first = key === undefined ? 0 : tableFind(table, key);
  const end = key === undefined ? tableEnd(table) : first + 1;
  for (let entry = first; entry < end; entry++) {
    const name = tableKey(table, entry);
    if (__hasTag(name, TAG_HOLE) || (key === undefined && isPrivateName(name))) continue;
    const attributes = (tableAttributes(table, entry) & keep) | add;
    if (!(attributes & PROPERTY_WRITABLE)) guardKey(name);
    tableSetAttributes(table, entry, attributes);
  }
}

function replaceOwn(object, key, found, value, attributes) {
  if (foundAttributes(found) !== attributes) {
    if (objectFlags(object) & OBJECT_WATCHED) announceChange(object);
    if ((found & FOUND_SLOT_MASK) === PLACE_VIRTUAL) {
      if (__class(object) === CLASS_ARGUMENTS)
        return replaceArgument(object, key, value, attributes);
      becomeSparse(object);
    }
    changeAttributes(object, key, PROPERTY_WATCHED, attributes);
    found = findOwn(object, key);
  }
  writeOwn(object, key, found, value);
}

function removeOwn(object, key, found) {
  if ((found & FOUND_SLOT_MASK) === PLACE_VIRTUAL) return removeVirtual(object, key);
  if (objectFlags(object) & OBJECT_WATCHED) noteChange(object, key);
  if (!isDictionary(object)) {
    const shape = shapeOf(object);
    if ((found & FOUND_SLOT_MASK) === shapeEnd(shape) - 1) {
      writeOwn(object, key, found, undefined);
      return setShape(object, shapeParent(shape));
    }
    becomeDictionary(object);
    found = findOwn(object, key);
  }
  tableRemove(__load(object, OBJECT_SPILL), found & FOUND_SLOT_MASK);
}

// Adds or replaces a property of an ordinary object, and checks nothing.
function defineData(object, key, value, attributes) {
  key = toPropertyKey(key);
  const found = findOwn(object, key);
  if (found < 0) addOwn(object, key, value, attributes);
  else replaceOwn(object, key, found, value, attributes);
}

// The value of a property with `PROPERTY_ACCESSOR`.
function newAccessor(getter, setter) {
  const accessor = __allocate(KIND_BLOCK, ACCESSOR_SETTER);
  __poke(accessor, ACCESSOR_GETTER, getter);
  __poke(accessor, ACCESSOR_SETTER, setter);
  return accessor;
}
