// The `JSON` object.

// The units that have a short escape, and the letter that follows the backslash for each.
const JSON_ESCAPED_UNITS = '"\\\n\t\r\b\f/';
const JSON_ESCAPE_LETTERS = '"\\ntrbf/';

const jsonNamespace = newObject(objectPrototype);

defineMethods(jsonNamespace, {
  parse(text, reviver) {
    const value = parseJson(flatten(`${text}`));
    return isCallable(reviver) ? reviveJson({ "": value }, "", reviver) : value;
  },
  stringify(value, replacer, space) {
    return stringifyJson(value, replacer, space);
  },
});
defineToStringTag(jsonNamespace, "JSON");
defineGlobal("JSON", jsonNamespace);
