// What the inspector puts around each kind of object: its title, its brackets and its keys.

function fillOutline(view, object, outline) {
  const kind = __class(object);
  if (kind === CLASS_ARRAY || isTypedArray(object)) return outlineList(view, object, outline);
  const isBoxedString = kind === CLASS_WRAPPER && typeof __load(object, OBJECT_FIELDS) === "string";
  outline.keys = keysToShow(
    view,
    object,
    isBoxedString ? keysBesideElements(object) : ownKeys(object),
  );
  switch (kind) {
    case CLASS_FUNCTION:
      outline.head = paint(view, functionHead(object, outline), STYLE_SPECIAL);
      return;
    case CLASS_ERROR:
      outline.head = errorHead(view, object, outline);
      return;
    case CLASS_WRAPPER:
      outline.head = boxedHead(view, __load(object, OBJECT_FIELDS), outline);
      return;
    case CLASS_DATE:
      outline.head = titledHead(view, outline, "Date", showDate(object), STYLE_DATE);
      return;
    case CLASS_REGEXP:
      outline.head = titledHead(view, outline, "RegExp", showRegExp(object), STYLE_PATTERN);
      return;
    case CLASS_MAP:
    case CLASS_SET:
      return outlineCollection(object, outline, kind === CLASS_MAP);
    case CLASS_MAP_ITERATOR:
    case CLASS_SET_ITERATOR:
      return outlineIterator(object, outline, kind === CLASS_MAP_ITERATOR ? "Map" : "Set");
    case CLASS_WEAK_MAP:
      return outlineWith(outline, "WeakMap", weakContents);
    case CLASS_WEAK_SET:
      return outlineWith(outline, "WeakSet", weakContents);
    case CLASS_PROMISE:
      return outlineWith(outline, "Promise", promiseContents);
    case CLASS_ARRAY_BUFFER:
      outline.keys = joinLists(["byteLength"], outline.keys);
      return outlineWith(outline, "ArrayBuffer", bufferContents);
    case CLASS_DATA_VIEW:
      outline.keys = joinLists(["byteLength", "byteOffset", "buffer"], outline.keys);
      return outlineWith(outline, "DataView", undefined);
    case CLASS_ARGUMENTS:
      outline.open = "[Arguments] {";
      return;
  }
  if (inheritsFromError(object)) outline.head = errorHead(view, object, outline);
  else if (isModuleNamespace(object)) outlineWith(outline, "Module");
  else if (outline.className !== "Object" || outline.tag !== "") outlineWith(outline, "Object");
}

function joinLists(list, more) {
  for (let k = 0; k < more.length; k++) __append(list, more[k]);
  return list;
}

function outlineWith(outline, kind, contents = undefined, size = "") {
  outline.open = titleOf(outline, kind, size) + " {";
  outline.contents = contents;
}

function outlineList(view, list, outline) {
  const isTyped = isTypedArray(list);
  const length = isTyped ? viewLength(list) : list.length;
  const isBare = outline.className === "Array" && outline.tag === "";
  const kind = isTyped ? typedArrayName(list) : "Array";
  outline.open = isBare ? "[" : titleOf(outline, kind, `(${length})`) + " [";
  outline.close = "]";
  outline.isList = true;
  const hasNoKeys = __isPlainArray(list) && !view.showHidden;
  outline.keys = hasNoKeys ? [] : keysToShow(view, list, keysBesideElements(list));
  if (length > 0 || view.showHidden) outline.contents = isTyped ? typedContents : arrayContents;
}

function outlineCollection(collection, outline, isMap) {
  const size = tableSize(__load(collection, OBJECT_FIELDS));
  const contents = size > 0 ? collectionContents : undefined;
  outlineWith(outline, isMap ? "Map" : "Set", contents, `(${size})`);
}

function outlineIterator(iterator, outline, kind) {
  const title = kind + (iteratesEntries(iterator) ? " Entries" : " Iterator");
  const isRetagged = outline.tag !== "" && outline.tag !== kind + " Iterator";
  outline.open = isRetagged ? `[${outline.tag}] [${title}] {` : `[${title}] {`;
  outline.contents = iteratorContents;
}

function titledHead(view, outline, kind, text, style) {
  const title = titleOf(outline, kind);
  return paint(view, title === kind ? text : title + " " + text, style);
}

function showRegExp(regExp) {
  return `/${regExp.source}/${regExp.flags}`;
}

function tagSuffix({ className, tag }) {
  return tag === "" || tag === className ? "" : ` [${tag}]`;
}

function boxedHead(view, primitive, outline) {
  const type = typeof primitive;
  const capitalized = unitString(__unit(type, 0) - 32) + substring(type, 1, type.length);
  const name = type === "bigint" ? "BigInt" : capitalized;
  const subclass = outline.className === name ? "" : ` (${outline.className ?? "null prototype"})`;
  const text = `[${name}${subclass}: ${showPrimitive(newView(0), primitive)}]${tagSuffix(outline)}`;
  return paint(view, text, type === "string" || type === "symbol" ? STYLE_TEXT : STYLE_SCALAR);
}

function recordFlagsOf(closure) {
  return __lowBits(__programWord(__lowBits(__peek(closure, FUNCTION_CODE)) + RECORD_FLAGS));
}

function functionHead(closure, outline) {
  const flags = recordFlagsOf(closure);
  const { className } = outline;
  if (flags & FUNCTION_IS_CLASS) {
    const name = plainText((hasOwn(closure, "name") && closure.name) || "(anonymous)");
    const metaclass = className === "Function" || className === null ? "" : ` [${className}]`;
    const parent = className === null ? "[null prototype]" : getPrototypeOf(closure).name;
    const heritage = parent ? " extends " + plainText(parent) : "";
    return `[class ${name}${metaclass}${tagSuffix(outline)}${heritage}]`;
  }
  let kind = flags & FUNCTION_IS_GENERATOR ? "GeneratorFunction" : "Function";
  if (flags & FUNCTION_IS_ASYNC) kind = "Async" + kind;
  const name = closure.name === "" ? " (anonymous)" : ": " + plainText(closure.name);
  if (className === null) return `[${kind} (null prototype)${name}]${tagSuffix(outline)}`;
  return `[${kind}${name}]${className === kind ? "" : " " + className}${tagSuffix(outline)}`;
}

function inheritsFromError(object) {
  for (let link = getPrototypeOf(object); link !== null; link = getPrototypeOf(link)) {
    if (link === errorPrototype) return true;
  }
  return false;
}

function stackOrSummary(error) {
  const { stack } = error;
  if (stack) return plainText(stack);
  const name = error.name === undefined ? "Error" : plainText(error.name);
  const message = error.message === undefined ? "" : plainText(error.message);
  return name === "" || message === "" ? name + message : `${name}: ${message}`;
}

// A stack starts with the error's name, which a subclass often leaves as its parent's.
function retitleStack(stack, name, outline) {
  const next = __unit(stack, name.length);
  const startsWithName =
    stringHasAt(stack, name, 0) && (next === -1 || next === 0x3a || next === 10);
  if (!startsWithName || !stringHasAt(name, "Error", name.length - 5)) return stack;
  const title = titleOf(outline, name);
  const rest = substring(stack, name.length, stack.length);
  return hasText(title, name) ? title + rest : `${title} [${name}]${rest}`;
}

// The keys that the stack does not already tell, and the hidden ones worth showing.
function errorKeys(view, error, stack, keys) {
  const shown = [];
  for (let k = 0; k < keys.length; k++) {
    const key = keys[k];
    const isInStack = key === "name" || key === "message" || key === "stack";
    if (view.showHidden || !isInStack || !hasText(stack, plainText(error[key]))) {
      __append(shown, key);
    }
  }
  if ("cause" in error && positionIn(shown, "cause") < 0) __append(shown, "cause");
  if (isArray(error.errors) && positionIn(shown, "errors") < 0) __append(shown, "errors");
  return shown;
}

function errorHead(view, error, outline) {
  let stack = stackOrSummary(error);
  outline.keys = errorKeys(view, error, stack, outline.keys);
  stack = retitleStack(stack, plainText(error.name ?? "Error"), outline);
  const { message } = error;
  const messageAt = typeof message === "string" ? stringIndexOf(stack, message, 0) : -1;
  const framesAt = stringIndexOf(stack, "\n    at", messageAt > 0 ? messageAt + message.length : 0);
  return indentLaterLines(framesAt < 0 ? `[${stack}]` : stack, spaces(view.indent));
}
