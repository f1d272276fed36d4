// `JSON.stringify`. A writer holds the options and a flat string with room to spare. Each function
// that writes takes the position to write at, and returns the position after what it wrote.

// What `writeJsonValue` returns for a value that JSON leaves out.
const JSON_OMITTED = -1;

// Returns the writer's text, with room for `count` units at `at`.
function reserveJson(writer, at, count) {
  const needed = at + count;
  if (needed <= __length(writer.text)) return writer.text;
  const capacity = __max(needed, __min(needed * 2, MAX_STRING_LENGTH));
  return (writer.text = widenedString(writer.text, at, capacity));
}

// Every write leaves room for two more units, so punctuation needs no check of its own.
function writeJsonText(writer, at, flat) {
  const count = __length(flat);
  let text = writer.text;
  if (at + count + 2 > __length(text)) text = reserveJson(writer, at, count + 2);
  __copyUnits(text, at, flat, 0, count);
  return at + count;
}

function writeJsonString(writer, at, s) {
  const count = __length(s);
  if (count >= ROPE_MIN_LENGTH) s = flatten(s);
  for (let i = 0; i < count; i++) {
    const unit = __unit(s, i);
    if (unit > 92 ? unit >= FIRST_LEAD_SURROGATE : unit < 32 || unit === 34 || unit === 92) {
      return writeEscapedJsonString(writer, at, s, i);
    }
  }
  let text = writer.text;
  const end = at + count + 2;
  if (end + 2 > __length(text)) text = reserveJson(writer, at, count + 4);
  __setUnit(text, at, 34);
  __copyUnits(text, at + 1, s, 0, count);
  __setUnit(text, end - 1, 34);
  return end;
}

// Nothing before `from` needs an escape.
function writeEscapedJsonString(writer, at, s, from) {
  const count = __length(s);
  let text = reserveJson(writer, at, count + 4);
  __setUnit(text, at++, 34);
  let copied = 0;
  for (let i = from; i < count; i++) {
    const unit = __unit(s, i);
    if ((unit & 0xf800) !== FIRST_LEAD_SURROGATE) {
      if (unit >= 32 && unit !== 34 && unit !== 92) continue;
    } else if (codePointOf(s, i) > 0xffff) {
      i++;
      continue;
    }
    __copyUnits(text, at, s, copied, i - copied);
    at += i - copied;
    text = reserveJson(writer, at, count - i + 8);
    at = writeJsonEscape(text, at, unit);
    copied = i + 1;
  }
  __copyUnits(text, at, s, copied, count - copied);
  at += count - copied;
  __setUnit(text, at, 34);
  return at + 1;
}

function writeJsonEscape(text, at, unit) {
  __setUnit(text, at, 92);
  for (let i = 0; i < __length(JSON_ESCAPED_UNITS); i++) {
    if (__unit(JSON_ESCAPED_UNITS, i) !== unit) continue;
    __setUnit(text, at + 1, __unit(JSON_ESCAPE_LETTERS, i));
    return at + 2;
  }
  __setUnit(text, at + 1, 117);
  for (let i = 0; i < 4; i++) __setUnit(text, at + 5 - i, digitUnit((unit >> (i << 2)) & 15));
  return at + 6;
}

function unwrapJsonPrimitive(wrapper) {
  const primitive = __load(wrapper, OBJECT_FIELDS);
  if (__isNumber(primitive)) return +wrapper;
  if (__hasTag(primitive, TAG_STRING)) return toText(wrapper);
  return __hasTag(primitive, TAG_SYMBOL) ? wrapper : primitive;
}

// `path` is the holder, with the key that led to it and the path of its own holder.
function writeJsonValue(writer, at, path, key, value) {
  if (__hasTag(value, TAG_OBJECT) || __hasTag(value, TAG_BIGINT)) {
    const toJSON = value.toJSON;
    if (toJSON !== undefined && isCallable(toJSON)) value = __call(toJSON, value, `${key}`);
  }
  if (writer.replacer !== undefined) value = __call(writer.replacer, path.object, `${key}`, value);
  if (__class(value) === CLASS_WRAPPER) value = unwrapJsonPrimitive(value);
  if (__hasTag(value, TAG_STRING)) return writeJsonString(writer, at, value);
  if (__isNumber(value)) {
    return writeJsonText(writer, at, value - value === 0 ? numberToString(value) : "null");
  }
  if (__hasTag(value, TAG_OBJECT)) {
    if (isCallable(value)) return JSON_OMITTED;
    if (__class(value) === CLASS_RAW_JSON) return writeJsonText(writer, at, value.rawJSON);
    const inner = { object: value, key, outer: path, indent: path.indent };
    for (let outer = path; outer !== undefined; outer = outer.outer) {
      if (outer.object === value) throwCircularJson(inner);
    }
    if (writer.gap !== undefined) inner.indent = flatten(path.indent + writer.gap);
    return isArray(value) ? writeJsonArray(writer, at, inner) : writeJsonObject(writer, at, inner);
  }
  if (value === null || __hasTag(value, TAG_BOOLEAN)) return writeJsonText(writer, at, `${value}`);
  if (__hasTag(value, TAG_BIGINT)) throwTypeError("Do not know how to serialize a BigInt");
  return JSON_OMITTED;
}

function writeJsonArray(writer, at, path) {
  const array = path.object;
  const count = __class(array) === CLASS_ARRAY ? array.length : lengthOfArrayLike(array);
  if (count === 0) return writeJsonText(writer, at, "[]");
  const indent = path.indent;
  at = writeJsonText(writer, at, "[");
  for (let i = 0; i < count; i++) {
    if (i > 0) __setUnit(writer.text, at++, 44);
    if (indent !== undefined) at = writeJsonText(writer, at, indent);
    const end = writeJsonValue(writer, at, path, i, array[i]);
    at = end === JSON_OMITTED ? writeJsonText(writer, at, "null") : end;
  }
  if (indent !== undefined) at = writeJsonText(writer, at, path.outer.indent);
  return writeJsonText(writer, at, "]");
}

function writeJsonObject(writer, at, path) {
  const object = path.object;
  const plain = writer.keys === undefined ? recordKeys(object) : undefined;
  const keys = plain ?? writer.keys ?? enumerableOwnKeys(object);
  // A replacer or a `toJSON` may change a record.
  const recordShape = plain === undefined ? -1 : shapeOf(object);
  const indent = path.indent;
  const first = (at = writeJsonText(writer, at, "{"));
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    // The key is written first, and written over if the value turns out to be left out.
    let end = at;
    if (at !== first) __setUnit(writer.text, end++, 44);
    if (indent !== undefined) end = writeJsonText(writer, end, indent);
    end = writeJsonString(writer, end, key);
    __setUnit(writer.text, end++, 58);
    if (indent !== undefined) __setUnit(writer.text, end++, 32);
    const value =
      shapeOf(object) === recordShape ? readSlot(object, OBJECT_FIELDS + i) : object[key];
    end = writeJsonValue(writer, end, path, key, value);
    if (end !== JSON_OMITTED) at = end;
  }
  if (indent !== undefined && at !== first) at = writeJsonText(writer, at, path.outer.indent);
  return writeJsonText(writer, at, "}");
}

function describeJsonKey(key) {
  if (__isNumber(key)) return `index ${key}`;
  return key === "" ? "<anonymous>" : `property '${key}'`;
}

// Runs no getters.
function describeJsonObject(object) {
  const maker = peekProperty(object, "constructor");
  const name = (isCallable(maker) && peekText(maker, "name")) || "Object";
  return `object with constructor '${name}'`;
}

function throwCircularJson(closing) {
  const steps = [];
  for (let step = closing.outer; step.object !== closing.object; step = step.outer) {
    __append(
      steps,
      `\n    |     ${describeJsonKey(step.key)} -> ${describeJsonObject(step.object)}`,
    );
  }
  const count = steps.length;
  let message = "Converting circular structure to JSON";
  message += "\n    --> starting at " + describeJsonObject(closing.object);
  if (count > 0) message += steps[count - 1];
  if (count > 1) message += steps[count - 2];
  if (count > 3) message += "\n    |     ...";
  if (count > 2) message += steps[0];
  throwTypeError(`${message}\n    --- ${describeJsonKey(closing.key)} closes the circle`);
}

// The keys that an array given as the replacer lets through.
function jsonKeyList(list) {
  const keys = [];
  const seen = newTable();
  const count = lengthOfArrayLike(list);
  for (let i = 0; i < count; i++) {
    const item = list[i];
    const primitive = __class(item) === CLASS_WRAPPER ? __load(item, OBJECT_FIELDS) : item;
    if (!__isNumber(primitive) && !__hasTag(primitive, TAG_STRING)) continue;
    const key = flatten(toText(item));
    if (tableFind(seen, key) >= 0) continue;
    tableAdd(seen, key, true, 0);
    __append(keys, key);
  }
  return keys;
}

// One level of indentation, or undefined for none.
function jsonGap(space) {
  if (__class(space) === CLASS_WRAPPER) space = unwrapJsonPrimitive(space);
  if (__isNumber(space)) return space >= 1 ? fillString(" ", __min(space, 10) | 0) : undefined;
  if (!__hasTag(space, TAG_STRING) || space === "") return undefined;
  return substring(space, 0, __min(__length(space), 10));
}

function stringifyJson(value, replacer, space) {
  let keys = undefined;
  if (replacer !== undefined && !isCallable(replacer)) {
    if (isArray(replacer)) keys = jsonKeyList(replacer);
    replacer = undefined;
  }
  const gap = space === undefined ? undefined : jsonGap(space);
  const writer = { text: __allocate(KIND_STRING, 96), replacer, keys, gap };
  const object = replacer === undefined ? undefined : { "": value };
  const path = { object, key: "", outer: undefined, indent: gap === undefined ? undefined : "\n" };
  const end = writeJsonValue(writer, 0, path, "", value);
  return end === JSON_OMITTED ? undefined : substring(writer.text, 0, end);
}
