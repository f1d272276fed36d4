// Turns the arguments of `console.log` into one text, with `%s` and the other specifiers.

// What `String(value)` gives.
function plainText(value) {
  return __hasTag(value, TAG_SYMBOL) ? symbolText(value) : `${value}`;
}

// How an argument that no specifier takes is shown.
function showArgument(value) {
  if (__hasTag(value, TAG_STRING)) return value;
  const isPlain = __isNumber(value) && usualViewOptions === undefined;
  return isPlain ? showNumber(value) : showValue(usualView(), value, 0);
}

// Whether a script, and not the engine, says how the object becomes a string.
function hasScriptedText(object) {
  while (__class(object) === CLASS_PROXY) {
    if (proxyHandlerOf(object) === null) return false;
    object = proxyTargetOf(object);
  }
  // Node knows its built-ins by their globals, and `%TypedArray%` is not one.
  if (isTypedArray(object)) return true;
  return isScriptFunction(object[symbolToPrimitive]) || isScriptFunction(object.toString);
}

// Those of node's own modules count, as `Buffer`'s `toString` does in node.
function isScriptFunction(value) {
  if (__class(value) !== CLASS_FUNCTION) return false;
  return __lowBits(__peek(value, FUNCTION_CODE)) >= __lowBits(__programWord(FIRST_SCRIPT_PC));
}

function showAsString(value) {
  if (typeof value === "function") return `${value}`;
  if (!__hasTag(value, TAG_OBJECT)) return showArgument(value);
  return hasScriptedText(value) ? `${value}` : showValue(newView(0), value, 0);
}

function showAsJson(value) {
  try {
    return `${stringifyJson(value, undefined, undefined)}`;
  } catch (error) {
    const isCycle = inheritsFromError(toObject(error)) && hasText(`${error.message}`, "circular");
    if (isCycle) return "[Circular]";
    throw error;
  }
}

function showAsNumber(value, specifier) {
  if (__hasTag(value, TAG_SYMBOL)) return "NaN";
  if (specifier === "f") return showNumber(parseFloat(value));
  if (__hasTag(value, TAG_BIGINT)) return `${value}n`;
  return showNumber(specifier === "i" ? parseInt(value) : +value);
}

// `undefined` if the character is not a specifier that takes an argument.
function applySpecifier(specifier, value) {
  switch (specifier) {
    case "s":
      return showAsString(value);
    case "d":
    case "i":
    case "f":
      return showAsNumber(value, specifier);
    case "j":
      return showAsJson(value);
    case "o":
      return inspectValue(value, { __proto__: null, depth: 4, showHidden: true, showProxy: true });
    case "O":
      return inspectValue(value);
    case "c":
      return "";
  }
}

function formatArguments(values) {
  if (values.length === 0) return "";
  const first = values[0];
  let text = "";
  let next = 1;
  if (values.length > 1 && __hasTag(first, TAG_STRING)) {
    let copied = 0;
    let at = stringIndexOf(first, "%", 0);
    for (; at >= 0 && at + 1 < first.length; at = stringIndexOf(first, "%", at + 2)) {
      const specifier = first[at + 1];
      let replacement;
      if (specifier === "%") replacement = "%";
      else if (next < values.length) replacement = applySpecifier(specifier, values[next]);
      if (replacement === undefined) continue;
      if (specifier !== "%") next++;
      text += substring(first, copied, at) + replacement;
      copied = at + 2;
    }
    text = copied === 0 ? first : text + substring(first, copied, first.length);
  } else {
    text = showArgument(first);
  }
  for (; next < values.length; next++) text += " " + showArgument(values[next]);
  return text;
}
