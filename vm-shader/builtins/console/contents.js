// The entries that the inspector lists for arrays, collections, buffers and promises.

function noteOmitted(entries, count) {
  if (count > 0) __append(entries, "... " + countOf(count, "more item"));
  return entries;
}

function isElementKey(key) {
  if (!__hasTag(key, TAG_STRING)) return false;
  const first = __unit(key, 0);
  return first >= 0x30 && first <= 0x39 && `${+key >>> 0}` === key && key !== "4294967295";
}

// The keys of `ownKeys`, with no string made for each element.
function storedKeys(object) {
  const keys = __class(object) === CLASS_ARRAY ? ["length"] : [];
  appendStoredKeys(keys, object, TAG_STRING, 0);
  appendStoredKeys(keys, object, TAG_SYMBOL, 0);
  return keys;
}

function keysBesideElements(object) {
  const keys = __class(object) === CLASS_PROXY ? ownKeys(object) : storedKeys(object);
  const named = [];
  for (let k = 0; k < keys.length; k++) if (!isElementKey(keys[k])) __append(named, keys[k]);
  return named;
}

// The index of the first element after `index`, or the array's length.
function nextElementAfter(array, index) {
  if (objectFlags(array) & OBJECT_SPARSE) {
    const keys = ownKeys(array);
    for (let k = 0; isElementKey(keys[k]); k++) if (+keys[k] > index) return +keys[k];
    return array.length;
  }
  const elements = __load(array, ARRAY_ELEMENTS);
  const end = __min(array.length, __length(elements));
  for (let k = (index + 1) | 0; k < end; k++) {
    if (!__hasTag(__load(elements, k + 1), TAG_HOLE)) return k;
  }
  return array.length;
}

function arrayContents(view, array, level) {
  const entries = [];
  const length = array.length;
  let index = 0;
  while (index < length && entries.length < view.maxArrayLength) {
    const element = getOwnProperty(array, toPropertyKey(index));
    if (element === undefined) {
      const next = nextElementAfter(array, index);
      __append(entries, paint(view, `<${countOf(next - index, "empty item")}>`, STYLE_ABSENT));
      index = next;
    } else {
      __append(entries, showDescribed(view, element, level));
      index++;
    }
  }
  return noteOmitted(entries, length - index);
}

function typedContents(view, array, level) {
  const entries = [];
  const length = viewLength(array);
  for (let k = 0; k < length && k < view.maxArrayLength; k++) {
    __append(entries, showPrimitive(view, array[k]));
  }
  noteOmitted(entries, length - entries.length);
  if (!view.showHidden) return entries;
  const keys = ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset"];
  for (let k = 0; k < keys.length; k++) {
    __append(entries, `[${keys[k]}]: ${showNested(view, array[keys[k]], level)}`);
  }
  const size = showPrimitive(view, array.buffer.byteLength);
  __append(entries, `[buffer]: ArrayBuffer { byteLength: ${size} }`);
  return entries;
}

function bufferContents(view, buffer) {
  if (isDetachedBuffer(buffer)) return [paint(view, "(detached)", STYLE_SPECIAL)];
  const data = __load(buffer, BUFFER_DATA);
  const length = __length(data);
  const pairs = [];
  for (let k = 0; k < length && k < view.maxArrayLength; k++) {
    const word = __load(data, 1 + (k >> 3));
    const half = k & 4 ? __highBits(word) : __lowBits(word);
    __append(pairs, hexEscape("", half >> ((k & 3) << 3), 2, SMALL_HEX_DIGITS));
  }
  if (pairs.length < length) __append(pairs, "... " + countOf(length - pairs.length, "more byte"));
  return [`${paint(view, "[Uint8Contents]", STYLE_SPECIAL)}: <${joinStrings(pairs, " ")}>`];
}

// The `[key, value]` pairs of a table, from entry `first` on, and at most `limit` of them.
function tablePairs(table, first, limit) {
  const pairs = [];
  for (let entry = first; entry < tableEnd(table) && pairs.length < limit; entry++) {
    const key = tableKey(table, entry);
    if (!__hasTag(key, TAG_HOLE)) __append(pairs, [key, tableValue(table, entry)]);
  }
  return pairs;
}

function collectionContents(view, collection, level) {
  const table = __load(collection, OBJECT_FIELDS);
  const pairs = tablePairs(table, 0, view.maxArrayLength);
  const entries = [];
  for (let k = 0; k < pairs.length; k++) {
    let entry = showNested(view, pairs[k][0], level);
    if (__class(collection) === CLASS_MAP) entry += " => " + showNested(view, pairs[k][1], level);
    __append(entries, entry);
  }
  return noteOmitted(entries, tableSize(table) - entries.length);
}

function iteratesEntries(iterator) {
  return collectionIteratorKind(iterator) === ITERATE_ENTRIES;
}

function iteratorContents(view, iterator, level) {
  const values = collectionIteratorRest(iterator);
  const entries = [];
  for (let k = 0; k < values.length && k < view.maxArrayLength; k++) {
    const value = values[k];
    if (!iteratesEntries(iterator)) {
      __append(entries, showNested(view, value, level));
      continue;
    }
    // A pair is not an object of the script's, so it does not count as a level.
    const pair = [showNested(view, value[0], level), showNested(view, value[1], level)];
    const outline = { head: "", open: "[", close: "]", isList: false };
    view.indent += 2;
    __append(entries, layOutEntries(view, outline, pair, value, level));
    view.indent -= 2;
  }
  return noteOmitted(entries, values.length - entries.length);
}

function weakContents(view) {
  return [paint(view, "<items unknown>", STYLE_SPECIAL)];
}

function promiseContents(view, promise, level) {
  const state = __load(promise, PROMISE_STATE);
  if (state === PROMISE_PENDING) return [paint(view, "<pending>", STYLE_SPECIAL)];
  const result = showNested(view, __load(promise, PROMISE_RESULT), level);
  if (state === PROMISE_FULFILLED) return [result];
  return [paint(view, "<rejected>", STYLE_SPECIAL) + " " + result];
}
