// The ordered hash table behind `Map`, `Set` and dictionary objects.
//
// A table is a small block that stays put while its store is replaced. A store holds a header, the
// entries in insertion order, and then the buckets, which count down from its last word. A *place*
// is the word at which an entry starts, and 0 ends a chain.
//
// Objects are hashed by address, so the table remembers the epoch for which those hashes hold.
// Bringing them up to date is the only write that a lookup can make. A minor collection moves only
// young keys, which are in the latest entries, so only those are linked again.
//
// `layout.rs` names the words that the collector reads.

// No entry below this one is live, which keeps a table that is used as a queue quick to iterate.
const TABLE_FIRST = 6;
// In a table that has objects as keys and is not small, a block of the bucket that each of them was
// last linked in. Otherwise a hole.
const TABLE_HOMES = 7;

// How far a scrambled hash is shifted to give its bucket.
const STORE_SHIFT = 1;
// The store that replaced this one, so that an iterator can follow.
const STORE_SUCCESSOR = 2;

// `next place << ENTRY_LINK_SHIFT | attributes`
const ENTRY_LINK = 2;
const ENTRY_LINK_SHIFT = 5;
const ENTRY_ATTRIBUTES_MASK = (1 << ENTRY_LINK_SHIFT) - 1;

const TABLE_MIN_CAPACITY = 4;
// A table up to this size is rehashed whole after any collection.
const TABLE_SMALL_CAPACITY = 16;
const TABLE_MAX_CAPACITY = 1 << 24;
// 2^32 over the golden ratio: the top bits of the product depend on every bit of the hash.
const TABLE_SCRAMBLER = 0x9e3779b1 | 0;

// Empty tables share this store, which has two buckets and no room for an entry.
const emptyTableStore = __allocate(KIND_BLOCK, STORE_ENTRIES + 1);
__poke(emptyTableStore, STORE_SHIFT, 31);

function newTable() {
  const table = __allocate(KIND_BLOCK, TABLE_HOMES);
  __store(table, TABLE_STORE, emptyTableStore);
  __poke(table, TABLE_SIZE, 0);
  __poke(table, TABLE_END, 0);
  __poke(table, TABLE_FIRST, 0);
  __poke(table, TABLE_EPOCH, 0);
  __poke(table, TABLE_SETTLED, 0);
  return table;
}

// The one form of a key that tables hold: flat strings, and ints where possible.
function canonicalTableKey(key) {
  if (__hasTag(key, TAG_STRING)) return flatten(key);
  return __isNumber(key) && (key | 0) === key ? key | 0 : key;
}

// Hashes a canonical key, without allocating.
function hashTableKey(key) {
  if (__hasTag(key, TAG_INT)) return key;
  if (__hasTag(key, TAG_STRING)) {
    return __highBits(__peek(key, KEY_WORD)) & KEY_HASH_MASK || stringHash(key);
  }
  if (__hasTag(key, TAG_OBJECT)) return __lowBits(key);
  if (__hasTag(key, TAG_SYMBOL)) return __highBits(__peek(key, KEY_WORD)) & KEY_HASH_MASK;
  if (__hasTag(key, TAG_BIGINT)) return hashBigIntKey(key);
  return key !== key ? 0 : __highBits(key) ^ __lowBits(key);
}

function hashBigIntKey(key) {
  let hash = 0;
  for (let word = (__length(key) + 7) >> 3; word > 0; word--) {
    // The raw word is overwritten at once, since the collector could take it for an address.
    let bits = __peek(key, word);
    bits = __lowBits(bits);
    hash = __imul(hash, HASH_FACTOR) ^ bits;
  }
  return hash;
}

// The place of the key in the table's store, or 0.
function tableLocate(table, key) {
  let hash = key;
  if (__hasTag(key, TAG_STRING)) {
    hash = __highBits(__peek(key, KEY_WORD)) & KEY_HASH_MASK || stringHash(key);
  } else if (!__hasTag(key, TAG_INT)) {
    if (__hasTag(key, TAG_OBJECT)) {
      const epoch = __load(table, TABLE_EPOCH);
      if (epoch === 0) return 0;
      if (!isCurrentEpoch(epoch)) followMovedKeys(table, epoch, false);
      hash = __lowBits(key);
    } else if (key !== key) {
      return locateNaN(__load(table, TABLE_STORE));
    } else {
      hash = hashTableKey(canonicalTableKey(key));
    }
  }
  const store = __load(table, TABLE_STORE);
  const bucket = __length(store) - (__imul(hash, TABLE_SCRAMBLER) >>> __peek(store, STORE_SHIFT));
  let place = __lowBits(__load(store, bucket));
  while (place !== 0) {
    if (__load(store, place) === key) return place;
    place = __load(store, place + ENTRY_LINK) >> ENTRY_LINK_SHIFT;
  }
  return 0;
}

function locateNaN(store) {
  let place = __lowBits(__load(store, __length(store)));
  while (place !== 0) {
    const key = __load(store, place);
    if (__isNumber(key) && key !== key) break;
    place = __load(store, place + ENTRY_LINK) >> ENTRY_LINK_SHIFT;
  }
  return place;
}

function tableFind(table, key) {
  const place = tableLocate(table, key);
  return place === 0 ? -1 : ((place - STORE_ENTRIES) / ENTRY_WORDS) | 0;
}

function storeCapacity(store) {
  return (__length(store) - (STORE_ENTRIES - 1)) >> 2;
}

function storeBucket(store, key) {
  const scrambled = __imul(hashTableKey(key), TABLE_SCRAMBLER);
  return __length(store) - (scrambled >>> __peek(store, STORE_SHIFT));
}

// Puts the entry at the head of its chain. A lane's epochs are negative, so the least one wins.
function linkTableEntry(table, store, place, key, attributes) {
  const hash = __hasTag(key, TAG_INT) ? key : hashTableKey(key);
  const bucket = __length(store) - (__imul(hash, TABLE_SCRAMBLER) >>> __peek(store, STORE_SHIFT));
  if (__hasTag(key, TAG_OBJECT)) {
    const epoch = __load(table, TABLE_EPOCH);
    const keyEpoch = addressEpoch(key);
    if (epoch === 0 || keyEpoch < epoch) __store(table, TABLE_EPOCH, keyEpoch);
    const homes = __load(table, TABLE_HOMES);
    if (!__hasTag(homes, TAG_HOLE)) __store(homes, homeOf(place), bucket);
  }
  const next = __lowBits(__load(store, bucket));
  __store(store, place + ENTRY_LINK, (next << ENTRY_LINK_SHIFT) | attributes);
  __store(store, bucket, place);
}

// The word of `TABLE_HOMES` for the entry at this place.
function homeOf(place) {
  return (((place - STORE_ENTRIES) / ENTRY_WORDS) | 0) + 1;
}

// Brings the hashes of objects up to date, after a collection has ended their epoch.
function followMovedKeys(table, epoch, willAdd) {
  const end = __load(table, TABLE_END);
  const settled = __load(table, TABLE_SETTLED);
  const oldKeysHold = haveOldCellsStayed(epoch);
  // Lanes can share a table as long as they only read it.
  if (oldKeysHold && settled === end && !willAdd && __inLane()) return;
  if (!oldKeysHold || (settled !== end && __hasTag(__load(table, TABLE_HOMES), TAG_HOLE))) {
    rehashTable(table);
  } else {
    __store(table, TABLE_EPOCH, heapEpoch());
    const store = __load(table, TABLE_STORE);
    // The latest entry is at the head of its chain.
    for (let entry = end - 1; entry >= settled; entry--) relinkObject(table, store, entry);
  }
  __store(table, TABLE_SETTLED, end);
}

function relinkObject(table, store, entry) {
  const place = entryPlace(entry);
  const key = __load(store, place);
  if (!__hasTag(key, TAG_OBJECT)) return;
  unlinkTableEntry(store, place, __load(__load(table, TABLE_HOMES), entry + 1));
  const attributes = __load(store, place + ENTRY_LINK) & ENTRY_ATTRIBUTES_MASK;
  linkTableEntry(table, store, place, key, attributes);
}

function newHomes(capacity) {
  return capacity > TABLE_SMALL_CAPACITY ? __allocate(KIND_BLOCK, capacity) : __hole;
}

// Rebuilds all the chains. Entries keep their numbers.
function rehashTable(table) {
  const store = __load(table, TABLE_STORE);
  const capacity = storeCapacity(store);
  __fillWords(store, __length(store) - capacity + 1, __hole, capacity);
  __store(table, TABLE_EPOCH, 0);
  const end = entryPlace(__load(table, TABLE_END));
  for (let place = STORE_ENTRIES; place < end; place += ENTRY_WORDS) {
    const key = __load(store, place);
    if (__hasTag(key, TAG_HOLE)) continue;
    const attributes = __load(store, place + ENTRY_LINK) & ENTRY_ATTRIBUTES_MASK;
    linkTableEntry(table, store, place, key, attributes);
  }
}

// Moves the live entries to a store with room for half as many again, which renumbers them.
function resizeTable(table) {
  let size = __load(table, TABLE_SIZE);
  if (size >= TABLE_MAX_CAPACITY) throwRangeError("Map maximum size exceeded");
  const wanted = __min(__max(size + (size >> 1), TABLE_MIN_CAPACITY), TABLE_MAX_CAPACITY);
  const shift = __leadingZeros((wanted - 1) | 0);
  const store = __allocate(KIND_BLOCK, STORE_ENTRIES - 1 + (4 << (32 - shift)));
  __poke(store, STORE_SHIFT, shift);
  const hasObjects = __load(table, TABLE_EPOCH) !== 0;
  __store(table, TABLE_HOMES, hasObjects ? newHomes(storeCapacity(store)) : __hole);
  // Allocating may have removed entries of a weak table.
  size = __load(table, TABLE_SIZE);
  const unsettled = __load(table, TABLE_END) - __load(table, TABLE_SETTLED);
  __store(table, TABLE_SETTLED, __max(size - unsettled, 0));
  const old = __load(table, TABLE_STORE);
  const end = entryPlace(__load(table, TABLE_END));
  __store(table, TABLE_EPOCH, 0);
  let target = STORE_ENTRIES;
  for (let place = STORE_ENTRIES; place < end; place += ENTRY_WORDS) {
    const key = __load(old, place);
    if (__hasTag(key, TAG_HOLE)) continue;
    __copyWords(store, target, old, place, ENTRY_LINK);
    const attributes = __load(old, place + ENTRY_LINK) & ENTRY_ATTRIBUTES_MASK;
    linkTableEntry(table, store, target, key, attributes);
    // A minor collection takes an old store to be alive, so it would keep a weak table's keys.
    if (__hasTag(key, TAG_OBJECT)) __fillWords(old, place, 0, ENTRY_LINK);
    target += ENTRY_WORDS;
  }
  if (end !== STORE_ENTRIES) __store(old, STORE_SUCCESSOR, store);
  __store(table, TABLE_STORE, store);
  __store(table, TABLE_END, size);
  __store(table, TABLE_FIRST, 0);
  return store;
}

// Adds a key that is not in the table, and returns its entry. It may renumber the others.
function tableAdd(table, key, value, attributes) {
  if (!__hasTag(key, TAG_INT)) key = canonicalTableKey(key);
  let store = __load(table, TABLE_STORE);
  let entry = __load(table, TABLE_END);
  if (entry === (__length(store) - (STORE_ENTRIES - 1)) >> 2) {
    store = resizeTable(table);
    entry = __load(table, TABLE_END);
  }
  if (__hasTag(key, TAG_OBJECT)) {
    const epoch = __load(table, TABLE_EPOCH);
    if (epoch === 0) {
      __store(table, TABLE_HOMES, newHomes(storeCapacity(store)));
      __store(table, TABLE_SETTLED, entry);
    } else if (!isCurrentEpoch(epoch)) {
      followMovedKeys(table, epoch, true);
    }
  }
  // Nothing allocates from here on, so addresses hold.
  const place = STORE_ENTRIES + __imul(entry, ENTRY_WORDS);
  __store(store, place, key);
  __store(store, place + ENTRY_VALUE, value);
  linkTableEntry(table, store, place, key, attributes);
  __store(table, TABLE_END, entry + 1);
  __store(table, TABLE_SIZE, __load(table, TABLE_SIZE) + 1);
  return entry;
}

// Removes an entry. The others keep their numbers.
function tableRemove(table, entry) {
  const store = __load(table, TABLE_STORE);
  const place = entryPlace(entry);
  unlinkTableEntry(store, place, storeBucket(store, __load(store, place)));
  __store(store, place, __hole);
  __store(store, place + ENTRY_VALUE, undefined);
  __store(table, TABLE_SIZE, __load(table, TABLE_SIZE) - 1);
  if (entry !== __load(table, TABLE_FIRST)) return;
  const end = __load(table, TABLE_END);
  do entry++;
  while (entry < end && __hasTag(__load(store, entryPlace(entry)), TAG_HOLE));
  __store(table, TABLE_FIRST, entry);
}

function unlinkTableEntry(store, place, bucket) {
  const next = __load(store, place + ENTRY_LINK) >> ENTRY_LINK_SHIFT;
  let previous = __lowBits(__load(store, bucket));
  if (previous === place) __store(store, bucket, next);
  while (previous !== place && previous !== 0) {
    const link = __load(store, previous + ENTRY_LINK);
    if (link >> ENTRY_LINK_SHIFT === place) {
      const attributes = link & ENTRY_ATTRIBUTES_MASK;
      __store(store, previous + ENTRY_LINK, (next << ENTRY_LINK_SHIFT) | attributes);
    }
    previous = link >> ENTRY_LINK_SHIFT;
  }
}

// The old store gets no successor, which sends its iterators back to the start.
function tableClear(table) {
  __store(table, TABLE_STORE, emptyTableStore);
  __fillWords(table, TABLE_SIZE, 0, TABLE_FIRST - TABLE_STORE);
  __store(table, TABLE_HOMES, __hole);
}

// Where an iteration that had reached `entry` of an earlier store goes on in the current one.
function tableResume(table, store, entry) {
  const current = __load(table, TABLE_STORE);
  while (entry !== 0 && store !== current) {
    const successor = __load(store, STORE_SUCCESSOR);
    if (__hasTag(successor, TAG_HOLE)) return 0;
    for (let place = entryPlace(entry - 1); place >= STORE_ENTRIES; place -= ENTRY_WORDS) {
      if (__hasTag(__load(store, place), TAG_HOLE)) entry--;
    }
    store = successor;
  }
  return entry;
}

function entryPlace(entry) {
  return STORE_ENTRIES + __imul(entry, ENTRY_WORDS);
}

function tableKey(table, entry) {
  return __load(__load(table, TABLE_STORE), __imul(entry, ENTRY_WORDS) + STORE_ENTRIES);
}

function tableValue(table, entry) {
  const word = __imul(entry, ENTRY_WORDS) + (STORE_ENTRIES + ENTRY_VALUE);
  return __load(__load(table, TABLE_STORE), word);
}

function tableAttributes(table, entry) {
  const word = __imul(entry, ENTRY_WORDS) + (STORE_ENTRIES + ENTRY_LINK);
  return __load(__load(table, TABLE_STORE), word) & ENTRY_ATTRIBUTES_MASK;
}

function tableSetValue(table, entry, value) {
  const word = __imul(entry, ENTRY_WORDS) + (STORE_ENTRIES + ENTRY_VALUE);
  __store(__load(table, TABLE_STORE), word, value);
}

function tableSetAttributes(table, entry, attributes) {
  const store = __load(table, TABLE_STORE);
  const word = __imul(entry, ENTRY_WORDS) + (STORE_ENTRIES + ENTRY_LINK);
  __store(store, word, (__load(store, word) & ~ENTRY_ATTRIBUTES_MASK) | attributes);
}

function tableSize(table) {
  return __load(table, TABLE_SIZE);
}

function tableEnd(table) {
  return __load(table, TABLE_END);
}
