// JSON as it was written: revivers, what they are told of the text, and `JSON.rawJSON`.

// node 20 passes two arguments, and a reviver that declares no third one could only be surprised.
function wantsJsonSource(reviver) {
  if (__class(reviver) !== CLASS_FUNCTION) return false;
  const declared = __highBits(__peek(reviver, FUNCTION_CODE)) >> CODE_PARAMETERS_SHIFT;
  const length = peekProperty(reviver, "length");
  return (declared & CODE_PARAMETERS_MASK) > 2 || (__isNumber(length) && length > 2);
}

// The end of the string, number or word at `at`, in a valid text.
function jsonPrimitiveEnd(s, at) {
  if (__unit(s, at) === 34) return jsonStringEnd(s, at + 1) + 1;
  for (let unit; (unit = __unit(s, at)) > 32 && unit !== 44 && unit !== 93 && unit !== 125;) at++;
  return at;
}

// Reads a valid text again, beside the value that it gave. A primitive's record has its `source`,
// and any other's has a table of `members`. Of two members with one key, the later one counts.
function recordJsonSource(s, at, value) {
  at = skipJsonSpace(s, at);
  const opening = __unit(s, at);
  if (opening !== 91 && opening !== 123) {
    const end = jsonPrimitiveEnd(s, at);
    return { value, source: substring(s, at, end), members: undefined, end };
  }
  const members = newTable();
  at = skipJsonSpace(s, at + 1);
  for (let index = 0; __unit(s, at) !== opening + 2; index++) {
    let key = index;
    if (opening === 123) {
      const end = jsonStringEnd(s, at + 1);
      key = toPropertyKey(unescapeJsonString(s, at + 1, end));
      at = skipJsonSpace(s, end + 1) + 1;
    }
    const member = __hasTag(value, TAG_OBJECT) ? peekProperty(value, key) : undefined;
    const record = recordJsonSource(s, at, member);
    const entry = tableFind(members, key);
    if (entry < 0) tableAdd(members, key, record, 0);
    else tableSetValue(members, entry, record);
    at = skipJsonSpace(s, record.end);
    if (__unit(s, at) === 44) at = skipJsonSpace(s, at + 1);
  }
  return { value, source: undefined, members, end: at + 1 };
}

// Stands for the record of a value that the reviver has put in.
const unwrittenJson = { value: undefined, source: undefined, members: undefined, end: 0 };

function jsonMemberRecord({ members }, name) {
  const entry = members === undefined ? -1 : tableFind(members, toPropertyKey(name));
  return entry < 0 ? unwrittenJson : tableValue(members, entry);
}

// `record` is `undefined` unless the reviver wants the text.
function reviveJson(holder, key, reviver, record) {
  const value = holder[key];
  if (record !== undefined && !sameValue(record.value, value)) record = unwrittenJson;
  if (__hasTag(value, TAG_OBJECT)) {
    const keys = isArray(value) ? undefined : enumerableOwnKeys(value);
    const count = keys === undefined ? lengthOfArrayLike(value) : keys.length;
    for (let i = 0; i < count; i++) {
      const name = keys === undefined ? `${i}` : keys[i];
      const revived = reviveJson(value, name, reviver, record && jsonMemberRecord(record, name));
      if (revived === undefined) deleteProperty(value, name);
      else defineOwnProperty(value, name, dataDescriptor(revived, PROPERTY_DEFAULT));
    }
  }
  if (record === undefined) return __call(reviver, holder, key, value);
  const { source } = record;
  return __call(reviver, holder, key, value, source === undefined ? {} : { source });
}

function newRawJson(text) {
  const first = __unit(text, 0);
  if (first === 91 || first === 123 || skipJsonSpace(text, 0) > 0) throwJsonUnexpected(text, 0);
  const last = __length(text) - 1;
  if (last < 0 || skipJsonSpace(text, last) > last) {
    throwSyntaxError("Invalid value for JSON.rawJSON");
  }
  parseJson(text);
  const raw = __allocateObject(CLASS_RAW_JSON, null, 1);
  __define(raw, "rawJSON", text);
  setIntegrityLevel(raw, true);
  return raw;
}
