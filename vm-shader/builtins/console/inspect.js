// Shows any value as node's `util.inspect` does. All state is in a view that each call makes for
// itself, so lanes can format at the same time.

const symbolCustomInspect = symbolFor("nodejs.util.inspect.custom");

function newView(depth) {
  return {
    depth,
    showHidden: false,
    showProxy: false,
    customInspect: true,
    colors: false,
    sorted: false,
    compact: 3,
    breakLength: 80,
    maxArrayLength: 100,
    maxStringLength: 10000,
    indent: 0,
    // The level of the object that was opened last.
    latestLevel: 0,
    ancestors: [],
    cycleTargets: [],
  };
}

function limitOption(option, fallback) {
  if (option === undefined) return fallback;
  return option === null ? Infinity : toNumber(option);
}

function applyViewOptions(view, options) {
  if (!__hasTag(options, TAG_OBJECT)) return view;
  if (options.getters) throwUnsupported("the inspector's getters option");
  if (options.numericSeparator) throwUnsupported("the inspector's numericSeparator option");
  if (options.compact === true) throwUnsupported("the inspector's compact: true option");
  view.depth = limitOption(options.depth, view.depth);
  view.compact = limitOption(options.compact, view.compact);
  view.breakLength = limitOption(options.breakLength, view.breakLength);
  view.maxArrayLength = __max(limitOption(options.maxArrayLength, view.maxArrayLength), 0);
  view.maxStringLength = __max(limitOption(options.maxStringLength, view.maxStringLength), 0);
  view.customInspect = !!(options.customInspect ?? view.customInspect);
  view.showHidden = !!(options.showHidden ?? view.showHidden);
  view.showProxy = !!(options.showProxy ?? view.showProxy);
  view.colors = !!(options.colors ?? view.colors);
  view.sorted = !!(options.sorted ?? view.sorted);
  return view;
}

// `util.inspect.defaultOptions`, once a script has asked for it.
let usualViewOptions = undefined;

function useViewOptions(options) {
  usualViewOptions = options;
}

function usualView() {
  return usualViewOptions === undefined
    ? newView(2)
    : applyViewOptions(newView(2), usualViewOptions);
}

function inspectValue(value, options = undefined) {
  return showValue(applyViewOptions(usualView(), options), value, 0);
}

function positionIn(list, value) {
  for (let k = 0; k < list.length; k++) if (list[k] === value) return k;
  return -1;
}

function showValue(view, value, level) {
  if (!__hasTag(value, TAG_OBJECT)) return showPrimitive(view, value);
  const receiver = value;
  while (__class(value) === CLASS_PROXY) {
    if (proxyHandlerOf(value) === null) return paint(view, "<Revoked Proxy>", STYLE_SPECIAL);
    if (view.showProxy) return showProxy(view, value, level);
    value = proxyTargetOf(value);
  }
  if (view.customInspect) {
    const custom = showCustom(view, value, receiver, level);
    if (custom !== undefined) return custom;
  }
  if (positionIn(view.ancestors, value) < 0) return showObject(view, value, level);
  const number = positionIn(view.cycleTargets, value) + 1 || __append(view.cycleTargets, value);
  return paint(view, `[Circular *${number}]`, STYLE_SPECIAL);
}

function showNested(view, value, level) {
  view.indent += 2;
  const text = showValue(view, value, level);
  view.indent -= 2;
  return text;
}

// What the object's own inspection method says, if it has one.
function showCustom(view, object, receiver, level) {
  const method = object[symbolCustomInspect];
  if (!isCallable(method) || object.constructor?.prototype === object) return undefined;
  const depth = view.depth - level;
  const { showHidden, colors, compact, breakLength, maxArrayLength } = view;
  const stylize = (text) => text;
  const options = { depth, showHidden, colors, compact, breakLength, maxArrayLength, stylize };
  const inspect = (value, settings) => inspectValue(value, settings);
  const result = __call(method, receiver, depth, options, inspect);
  if (result === receiver) return undefined;
  if (!__hasTag(result, TAG_STRING)) return showValue(view, result, level);
  return indentLaterLines(result, spaces(view.indent));
}

function showProxy(view, proxy, level) {
  if (level > view.depth) return paint(view, "Proxy [Array]", STYLE_SPECIAL);
  const target = showNested(view, proxyTargetOf(proxy), level + 1);
  const handler = showNested(view, proxyHandlerOf(proxy), level + 1);
  const outline = { head: "", open: "Proxy [", close: "]", isList: false };
  return layOutEntries(view, outline, [target, handler], proxy, level + 1);
}

function inheritsFrom(object, constructor) {
  try {
    return object instanceof constructor;
  } catch {
    return false;
  }
}

// The name of the nearest constructor that `object` is an instance of, or `null` if it has no
// prototype.
function constructorNameOf(view, object, level) {
  for (let holder = object; holder !== null; holder = getPrototypeOf(holder)) {
    const candidate = getOwnProperty(holder, "constructor")?.value;
    if (isCallable(candidate) && candidate.name !== "" && inheritsFrom(object, candidate)) {
      return plainText(candidate.name);
    }
  }
  const prototype = getPrototypeOf(object);
  if (prototype === null) return null;
  if (level > view.depth) return "Object <Complex prototype>";
  const inherited = constructorNameOf(view, prototype, level + 1);
  return `Object <${inherited ?? showObject(newView(-1), prototype, 0)}>`;
}

// A tag that will be listed as a property is not repeated in the title.
function displayTagOf(view, object) {
  const tag = object[symbolToStringTag];
  if (!__hasTag(tag, TAG_STRING)) return "";
  const own = getOwnProperty(object, symbolToStringTag);
  return own !== undefined && (own.enumerable || view.showHidden) ? "" : tag;
}

function keysToShow(view, object, keys) {
  if (view.showHidden) return keys;
  const shown = [];
  for (let k = 0; k < keys.length; k++) {
    if (getOwnProperty(object, keys[k])?.enumerable) __append(shown, keys[k]);
  }
  return shown;
}

// Such as `Map(2)`, `Point [Tag]` or `[Object: null prototype]`.
function titleOf(outline, kind, size = "") {
  const { className, tag } = outline;
  const title = className === null ? `[${kind}${size}: null prototype]` : className + size;
  return tag === "" || tag === (className ?? kind) ? title : `${title} [${tag}]`;
}

function showObject(view, object, level) {
  const outline = {
    className: constructorNameOf(view, object, level),
    tag: displayTagOf(view, object),
    // Text that stands for the object by itself when it has no properties.
    head: "",
    open: "{",
    close: "}",
    isList: false,
    // `(view, object, level)`: the entries that come before the properties.
    contents: undefined,
    keys: undefined,
  };
  fillOutline(view, object, outline);
  const keys = outline.keys;
  if (keys.length === 0 && outline.contents === undefined) {
    return outline.head || outline.open + outline.close;
  }
  if (level > view.depth) {
    if (__class(object) === CLASS_REGEXP) return outline.head;
    const title = titleOf(outline, __class(object) === CLASS_ARRAY ? "Array" : "Object");
    return paint(view, outline.className === null ? title : `[${title}]`, STYLE_SPECIAL);
  }

  const ancestorCount = __append(view.ancestors, object) - 1;
  view.latestLevel = level;
  const { contents } = outline;
  let entries = contents === undefined ? [] : contents(view, object, level + 1);
  const properties = [];
  for (let k = 0; k < keys.length; k++) {
    __append(properties, showProperty(view, object, keys[k], level + 1));
  }
  if (view.sorted && outline.isList) sortList(properties, compareStrings);
  if (entries.length === 0) entries = properties;
  else for (let k = 0; k < properties.length; k++) __append(entries, properties[k]);
  if (view.sorted && !outline.isList) sortList(entries, compareStrings);
  view.ancestors.length = ancestorCount;

  const cycle = positionIn(view.cycleTargets, object) + 1;
  if (cycle > 0) {
    const mark = paint(view, `<ref *${cycle}>`, STYLE_SPECIAL);
    outline.head = outline.head === "" ? mark : mark + " " + outline.head;
  }
  return layOutEntries(view, outline, entries, object, level);
}

function showDescribed(view, { value, get, set }, level) {
  if (!__hasTag(value, TAG_HOLE)) return showNested(view, value, level);
  if (get === undefined && set === undefined) return showPrimitive(view, undefined);
  const label = get === undefined ? "[Setter]" : set === undefined ? "[Getter]" : "[Getter/Setter]";
  return paint(view, label, STYLE_SPECIAL);
}

// Its exports are getters here, but values in node.
function isModuleNamespace(object) {
  if (__load(object, OBJECT_PROTOTYPE) !== null || isExtensible(object)) return false;
  return peekProperty(object, symbolToStringTag) === "Module";
}

// Outlines can also list inherited keys, such as a buffer's `byteLength`.
function showProperty(view, object, key, level) {
  const own = getOwnProperty(object, key);
  const isRead = own === undefined || isModuleNamespace(object);
  const text = isRead ? showNested(view, object[key], level) : showDescribed(view, own, level);
  return showKey(view, key, own === undefined || own.enumerable) + ": " + text;
}
