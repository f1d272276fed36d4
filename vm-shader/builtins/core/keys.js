// Property keys, atoms and symbols. A *canonical* key is an int for an index below 2^31, and
// otherwise a flat string or a symbol.

const LAST_DIGIT = 0x39;
const LARGEST_INT = 0x7fffffff;
const LARGEST_ARRAY_INDEX = 4294967294;

function toPropertyKey(key) {
  if (__hasTag(key, TAG_STRING)) {
    if (__length(key) >= ROPE_MIN_LENGTH) return flatten(key);
    const first = __unit(key, 0);
    if (first > LAST_DIGIT || first < 48) return key;
    const index = spelledIndex(key);
    return index >= 0 && index <= LARGEST_INT ? index | 0 : key;
  }
  if (__isNumber(key)) return key >= 0 && (key | 0) === key ? key | 0 : numberToString(key);
  if (__hasTag(key, TAG_SYMBOL)) return key;
  return toPropertyKey(__hasTag(key, TAG_OBJECT) ? toPrimitive(key, "string") : toText(key));
}

// The array index that the flat string spells, or -1.
function spelledIndex(text) {
  const length = __length(text);
  if (length === 0 || length > 10 || (length > 1 && __unit(text, 0) === 48)) return -1;
  let index = 0;
  for (let i = 0; i < length; i++) {
    const digit = __unit(text, i) - 48;
    if (digit < 0 || digit > 9) return -1;
    index = index * 10 + digit;
  }
  return index <= LARGEST_ARRAY_INDEX ? index : -1;
}

// The array index that a canonical key names, or -1.
function arrayIndexOfKey(key) {
  if (__hasTag(key, TAG_INT)) return key;
  return __hasTag(key, TAG_STRING) && __length(key) === 10 ? spelledIndex(key) : -1;
}

// A canonical key as scripts see it.
function visibleKey(key) {
  return __hasTag(key, TAG_INT) ? numberToString(key) : key;
}

// Whether a string is what some number prints as, or "-0".
function spellsNumber(text) {
  const first = __unit(text, 0);
  if (first > LAST_DIGIT) return text === "NaN" || text === "Infinity";
  return first >= 45 && (text === "-0" || numberToString(stringToNumber(text)) === text);
}

function isPrivateName(key) {
  return __hasTag(key, TAG_SYMBOL) && (__highBits(__peek(key, KEY_WORD)) & KEY_PRIVATE) !== 0;
}

// The atom that equals a flat string or a symbol, or `undefined` if there is none.
function findAtom(key) {
  const known = __lowBits(__peek(key, KEY_WORD));
  if (known !== 0) return __fromBits(__highBits(key), known);
  if (__hasTag(key, TAG_SYMBOL)) return undefined;
  const hash = stringHash(key);
  const table = __lowBits(__programWord(ATOM_TABLE_POINTER));
  const mask = __lowBits(__programWord(table));
  for (let probe = hash & mask; ; probe = (probe + 1) & mask) {
    const entry = __programWord(table + 1 + probe);
    const address = __lowBits(entry);
    if (address === 0) return undefined;
    if ((__highBits(entry) & KEY_HASH_MASK) !== hash) continue;
    const atom = __fromBits(TAG_STRING, address);
    if (!stringsEqual(atom, key)) continue;
    __poke(key, KEY_WORD, __fromBits(hash, address));
    return atom;
  }
}

// Tells the kernel that adding a property of this name must search the prototypes first.
function guardKey(key) {
  if (__hasTag(key, TAG_INT) || isPrivateName(key)) return;
  const atom = findAtom(key);
  if (atom === undefined) {
    if (__hasTag(key, TAG_STRING)) __host.guardKey(key);
  } else if (!(__highBits(__peek(atom, KEY_WORD)) & KEY_GUARDED)) {
    __host.guardKey(atom);
  }
}

function createSymbol(description, isPrivate) {
  if (description !== undefined) description = flatten(description);
  const atom = __hostIsNear() ? __host.newSymbol(description, isPrivate) : undefined;
  if (atom !== undefined) return atom;
  const cell = __allocate(KIND_PAIR, 0);
  // Any hash will do as long as it stays, and the first address needs no shared counter.
  const hash = __lowBits(cell) & KEY_HASH_MASK || 1;
  __poke(cell, KEY_WORD, __fromBits(isPrivate ? hash | KEY_PRIVATE : hash, 0));
  __poke(cell, SYMBOL_DESCRIPTION, description);
  __poke(cell, SYMBOL_IS_REGISTERED, false);
  return __fromBits(TAG_SYMBOL, __lowBits(cell));
}

function symbolText(symbol) {
  return `Symbol(${__peek(symbol, SYMBOL_DESCRIPTION) ?? ""})`;
}
