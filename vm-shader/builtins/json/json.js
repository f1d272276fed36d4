// The `JSON` object.

// The units that have a short escape, and the letter that follows the backslash for each.
const JSON_ESCAPED_UNITS = '"\\\n\t\r\b\f/';
const JSON_ESCAPE_LETTERS = '"\\ntrbf/';

const jsonNamespace = newObject(objectPrototype);

defineMethods(jsonNamespace, {
  parse(text, reviver) {
    text = flatten(`${text}`);
    const value = parseJson(text);
    if (!isCallable(reviver)) return value;
    const record = wantsJsonSource(reviver) ? recordJsonSource(text, 0, value) : undefined;
    return reviveJson({ "": value }, "", reviver, record);
  },
  stringify(value, replacer, space) {
    return stringifyJson(value, replacer, space);
  },
  rawJSON(text) {
    return newRawJson(flatten(`${text}`));
  },
  isRawJSON(value) {
    return __class(value) === CLASS_RAW_JSON;
  },
});
defineToStringTag(jsonNamespace, "JSON");
defineGlobal("JSON", jsonNamespace);
