// `String`, and the methods that read, cut and pad.

function String(value) {
  if (!__hasTag(value, TAG_STRING)) {
    if (__argumentCount() === 0) value = "";
    else if (!__hasTag(value, TAG_SYMBOL) || new.target !== undefined) value = `${value}`;
    else return symbolText(value);
  }
  if (new.target === undefined) return value;
  return newWrapper(prototypeFromConstructor(new.target, stringPrototype), value);
}

function requireStringReceiver(value, method) {
  if (value === undefined || value === null) {
    throwTypeError("String.prototype." + method + " called on null or undefined");
  }
}

// The receiver of a generic method, as a string.
function receiverText(value, method) {
  if (__hasTag(value, TAG_STRING)) return value;
  requireStringReceiver(value, method);
  return toText(value);
}

// An argument as an int from 0 to `length`.
function clampedPosition(value, length) {
  if (!__hasTag(value, TAG_INT)) value = toIntegerOrInfinity(value);
  if (value <= 0) return 0;
  return value < length ? value | 0 : length;
}

// An argument as an int index into `s`, or -1.
function unitPosition(s, value) {
  const position = toIntegerOrInfinity(value);
  return position >= 0 && position < __length(s) ? position | 0 : -1;
}

function convertedUnitAt(receiver, position, method) {
  const s = receiverText(receiver, method);
  return __unit(s, unitPosition(s, position));
}

function padString(s, maxLength, filler, atStart) {
  const length = __hasTag(maxLength, TAG_INT) ? maxLength : toLength(maxLength);
  if (length <= __length(s)) return s;
  filler = filler === undefined ? " " : `${filler}`;
  if (__length(filler) === 0) return s;
  if (length > MAX_STRING_LENGTH) throwStringTooLong();
  const padding = fillString(filler, (length - __length(s)) | 0);
  return atStart ? concatenate(padding, s) : concatenate(s, padding);
}

defineConstructor(String, stringPrototype);
defineGlobal("String", String);

defineMethods(String, {
  fromCharCode(first, ...others) {
    if (__argumentCount() === 0) return "";
    const count = others.length;
    if (count === 0) return unitString(+first & 0xffff);
    const text = __allocate(KIND_STRING, count + 1);
    __setUnit(text, 0, +first & 0xffff);
    for (let i = 0; i < count; i++) __setUnit(text, i + 1, +others[i] & 0xffff);
    return text;
  },
  fromCodePoint(first, ...others) {
    const count = __argumentCount();
    const text = __allocate(KIND_STRING, count * 2);
    let length = 0;
    for (let i = 0; i < count; i++) {
      const value = i === 0 ? first : others[i - 1];
      const point = +value;
      if (!(point >= 0 && point <= 0x10ffff) || __floor(point) !== point) {
        throwRangeError("Invalid code point " + describeValue(value));
      }
      length = writeCodePoint(text, length, point | 0);
    }
    return finishString(text, length);
  },
  raw(template, ...substitutions) {
    const literals = toObject(toObject(template).raw);
    const count = lengthOfArrayLike(literals);
    let text = "";
    for (let i = 0; i < count; i++) {
      text += toText(literals[i]);
      if (i + 1 < count && i < substitutions.length) text += toText(substitutions[i]);
    }
    return text;
  },
});

defineMethods(stringPrototype, {
  at(index) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "at");
    if (!__hasTag(index, TAG_INT)) index = toIntegerOrInfinity(index);
    if (index < 0) index += __length(s);
    return index >= 0 && index < __length(s) ? s[index | 0] : undefined;
  },
  charAt(position) {
    if (!__hasTag(this, TAG_STRING) || !__hasTag(position, TAG_INT)) {
      const unit = convertedUnitAt(this, position, "charAt");
      return unit < 0 ? "" : unitString(unit);
    }
    return position >= 0 && position < __length(this) ? this[position] : "";
  },
  charCodeAt(position) {
    const unit =
      __hasTag(this, TAG_STRING) && __hasTag(position, TAG_INT)
        ? __unit(this, position)
        : convertedUnitAt(this, position, "charCodeAt");
    if (unit >= 0) return unit;
    return NaN;
  },
  codePointAt(position) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "codePointAt");
    if (!__hasTag(position, TAG_INT)) position = unitPosition(s, position);
    const unit = __unit(s, position);
    if (unit < 0) return undefined;
    return unit < FIRST_LEAD_SURROGATE ? unit : codePointOf(s, position);
  },
  concat(first, ...others) {
    let text = receiverText(this, "concat");
    if (__argumentCount() > 0) text = concatenate(text, `${first}`);
    for (let i = 0; i < others.length; i++) text = concatenate(text, `${others[i]}`);
    return text;
  },
  padEnd(maxLength, filler = undefined) {
    return padString(receiverText(this, "padEnd"), maxLength, filler, false);
  },
  padStart(maxLength, filler = undefined) {
    return padString(receiverText(this, "padStart"), maxLength, filler, true);
  },
  repeat(count) {
    const s = receiverText(this, "repeat");
    const times = toIntegerOrInfinity(count);
    if (times < 0 || times === Infinity) {
      throwRangeError("Invalid count value: " + describeValue(count));
    }
    return repeatString(s, times);
  },
  slice(start, end) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "slice");
    const length = __length(s);
    if (!__hasTag(start, TAG_INT)) start = relativeIndex(start, length, 0) | 0;
    else if (start < 0) start = start < -length ? 0 : start + length;
    if (end === undefined) end = length;
    else if (!__hasTag(end, TAG_INT)) end = relativeIndex(end, length, length) | 0;
    else if (end < 0) end += length;
    else if (end > length) end = length;
    return end <= start ? "" : substring(s, start, end);
  },
  substr(start, count) {
    const s = receiverText(this, "substr");
    const length = __length(s);
    start = relativeIndex(start, length, 0) | 0;
    const end = count === undefined ? length : start + clampedPosition(count, length - start);
    return substring(s, start, end);
  },
  substring(start, end) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "substring");
    const length = __length(s);
    if (!__hasTag(start, TAG_INT) || start < 0 || start > length) {
      start = clampedPosition(start, length);
    }
    if (end === undefined) end = length;
    else if (!__hasTag(end, TAG_INT) || end < 0 || end > length) end = clampedPosition(end, length);
    return start <= end ? substring(s, start, end) : substring(s, end, start);
  },
  toString() {
    return thisPrimitive(this, TAG_STRING, "String", ".toString");
  },
  trim() {
    return trimString(__hasTag(this, TAG_STRING) ? this : receiverText(this, "trim"));
  },
  trimStart() {
    const s = receiverText(this, "trimLeft");
    return substring(s, trimmedStart(s), __length(s));
  },
  trimEnd() {
    const s = receiverText(this, "trimRight");
    return substring(s, 0, trimmedEnd(s));
  },
  valueOf() {
    return thisPrimitive(this, TAG_STRING, "String", ".valueOf");
  },
});
defineData(stringPrototype, "trimLeft", stringPrototype.trimStart, PROPERTY_HIDDEN);
defineData(stringPrototype, "trimRight", stringPrototype.trimEnd, PROPERTY_HIDDEN);
