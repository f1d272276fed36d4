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
function nestedElementText(object, element, isLocale) {
  const outer = __stackLoad(LANE_JOINING);
  __stackStore(LANE_JOINING, { object, outer });
  try {
    return toText(isLocale ? element.toLocaleString() : element);
  } finally {
    __stackStore(LANE_JOINING, outer);
  }
}

function joinElements(object, length, separator, isLocale) {
  separator = separator === undefined ? "," : `${separator}`;
  if (length === 0 || isBeingJoined(object)) return "";
  if ((length - 1) * separator.length > MAX_STRING_LENGTH) throwRangeError("Invalid string length");
  if (length > MAX_BLOCK_LENGTH) throwUnsupported("Joining more than 2**27 elements");
  const parts = __allocate(KIND_BLOCK, length | 0);
  for (let k = 0; k < length;) {
    let part = object[k++];
    if (part === undefined || part === null) part = "";
    else if (isLocale || __hasTag(part, TAG_OBJECT))
      part = nestedElementText(object, part, isLocale);
    __store(parts, k, `${part}`);
  }
  return joinStrings(arrayFromBlock(parts, length), separator);
}

defineMethods(arrayPrototype, {
  join(separator) {
    const object = toObject(this);
    return joinElements(object, lengthOfArrayLike(object), separator, false);
  },
  toLocaleString() {
    const object = toObject(this);
    return joinElements(object, lengthOfArrayLike(object), ",", true);
  },
  toString() {
    const object = toObject(this);
    const join = object.join;
    return __call(isCallable(join) ? join : originalObjectToString, object);
  },
});
