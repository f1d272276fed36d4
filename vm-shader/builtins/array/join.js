// Arrays and typed arrays as text.

// The stack slot that lists the arrays being joined, so that a cycle reads as "".
const LANE_JOINING = LANE_SCRATCH;

function isBeingJoined(object) {
  for (let link = __stackLoad(LANE_JOINING); link !== undefined; link = link.outer) {
    if (link.object === object) return true;
  }
  return false;
}

// Converts an element whose own methods may come back to `object`.
function nestedElementText(object, element, style) {
  const outer = __stackLoad(LANE_JOINING);
  __stackStore(LANE_JOINING, { object, outer });
  try {
    if (style === undefined) return toText(element);
    return toText(element.toLocaleString(style.locales, style.options));
  } finally {
    __stackStore(LANE_JOINING, outer);
  }
}

// `style` has the arguments of `toLocaleString`, if that is what joins them.
function joinElements(object, length, separator, style) {
  separator = separator === undefined ? "," : `${separator}`;
  if (length === 0 || isBeingJoined(object)) return "";
  if ((length - 1) * separator.length > MAX_STRING_LENGTH) throwRangeError("Invalid string length");
  if (length > MAX_BLOCK_LENGTH) throwUnsupported("Joining more than 2**27 elements");
  const parts = __allocate(KIND_BLOCK, length | 0);
  for (let k = 0; k < length;) {
    let part = object[k++];
    if (part === undefined || part === null) part = "";
    else if (style !== undefined || __hasTag(part, TAG_OBJECT))
      part = nestedElementText(object, part, style);
    __store(parts, k, `${part}`);
  }
  return joinStrings(arrayFromBlock(parts, length), separator);
}

defineMethods(arrayPrototype, {
  join(separator) {
    const object = toObject(this);
    return joinElements(object, lengthOfArrayLike(object), separator, undefined);
  },
  toLocaleString(locales = undefined, options = undefined) {
    const object = toObject(this);
    return joinElements(object, lengthOfArrayLike(object), ",", { locales, options });
  },
  toString() {
    const object = toObject(this);
    const join = object.join;
    return __call(isCallable(join) ? join : originalObjectToString, object);
  },
});
