// The methods of strings that search, split and replace.

function searchText(search, method) {
  if (isRegExp(search)) {
    throwTypeError(`First argument to String.prototype.${method} must not be a regular expression`);
  }
  return toText(search);
}

// The method through which `pattern` takes over an operation, if it has one.
function patternMethod(pattern, key) {
  if (pattern === undefined || pattern === null) return undefined;
  const isWatched = key === symbolSplit || key === symbolReplace;
  if (isWatched && __hasTag(pattern, TAG_STRING) && isProtected(PROTECT_REGEXP)) return undefined;
  const method = pattern[key];
  if (method === undefined || method === null) return undefined;
  requireCallable(method);
  return method;
}

function requireGlobalPattern(pattern, method) {
  if (!isRegExp(pattern)) return;
  const flags = pattern.flags;
  if (flags === undefined || flags === null) {
    throwTypeError(`The .flags property of the argument to ${method} cannot be null or undefined`);
  }
  if (stringIndexOf(toText(flags), "g", 0) >= 0) return;
  throwTypeError(method + " called with a non-global RegExp argument");
}

// `match`, `matchAll` and `search` make a regular expression of anything that is not a pattern.
function delegateToPattern(receiver, pattern, key, flags) {
  const method = patternMethod(pattern, key);
  if (method !== undefined) return __call(method, pattern, receiver);
  const s = toText(receiver);
  return initializeRegExp(blankRegExp(), pattern, flags)[key](s);
}

// Fills in the `$` patterns of a replacement. `captures` starts with the whole match.
function expandReplacement(template, s, position, captures, groups) {
  let text = "";
  let copied = 0;
  let dollar = stringIndexOf(template, "$", 0);
  while (dollar >= 0) {
    const code = __unit(template, dollar + 1);
    let end = dollar + 2;
    let value = __hole;
    if (code === 36) {
      value = "$";
    } else if (code === 38) {
      value = captures[0];
    } else if (code === 96) {
      value = substring(s, 0, position);
    } else if (code === 39) {
      value = substring(s, __min(position + __length(captures[0]), __length(s)), __length(s));
    } else if (code >= 48 && code <= 57) {
      let index = code - 48;
      const second = __unit(template, end) - 48;
      if (second >= 0 && second <= 9 && index * 10 + second < captures.length) {
        index = index * 10 + second;
        end++;
      }
      if (index > 0 && index < captures.length) value = captures[index];
    } else if (code === 60 && groups !== undefined) {
      end = stringIndexOf(template, ">", end) + 1;
      if (end > 0) value = groups[substring(template, dollar + 2, end - 1)];
    }
    if (__hasTag(value, TAG_HOLE)) {
      end = dollar + 1;
    } else {
      text = concatenate(text, substring(template, copied, dollar));
      if (value !== undefined) text = concatenate(text, `${value}`);
      copied = end;
    }
    dollar = stringIndexOf(template, "$", end);
  }
  return concatenate(text, substring(template, copied, __length(template)));
}

// `s` with `inserted` in place of the units from `start` to `end`, which are ints.
function spliceText(s, start, end, inserted) {
  const count = __length(inserted);
  const rest = __length(s) - end;
  const length = start + count + rest;
  if (length <= 1 || length >= ROPE_MIN_LENGTH || end + rest >= ROPE_MIN_LENGTH) {
    return substring(s, 0, start) + inserted + substring(s, end, end + rest);
  }
  const text = __allocate(KIND_STRING, length);
  __copyUnits(text, 0, s, 0, start);
  __copyUnits(text, start, inserted, 0, count);
  __copyUnits(text, start + count, s, end, rest);
  return text;
}

function replaceText(s, search, replacement, replacesAll) {
  const isFunction = __hasTag(replacement, TAG_OBJECT) && isCallable(replacement);
  if (!isFunction) replacement = `${replacement}`;
  let position = stringIndexOf(s, search, 0);
  if (position < 0) return s;
  const isTemplate = !isFunction && stringIndexOf(replacement, "$", 0) >= 0;
  if (!isFunction && !isTemplate) {
    if (!replacesAll) return spliceText(s, position, position + __length(search), replacement);
    if (__length(search) > 0)
      return joinStrings(splitText(resolveRope(s), search, Infinity), replacement);
  }
  const parts = [];
  let copied = 0;
  do {
    __append(parts, substring(s, copied, position));
    let text = replacement;
    if (isFunction) text = `${replacement(search, position, s)}`;
    else if (isTemplate) text = expandReplacement(replacement, s, position, [search], undefined);
    __append(parts, text);
    copied = position + __length(search);
  } while (replacesAll && (position = stringIndexOf(s, search, __max(copied, position + 1))) >= 0);
  __append(parts, substring(s, copied, __length(s)));
  return joinStrings(parts, "");
}

function splitText(s, separator, limit) {
  const length = __length(s);
  const gap = __length(separator);
  if (gap === 0) {
    const count = __min(length, limit) | 0;
    const units = __allocate(KIND_BLOCK, count);
    for (let i = 0; i < count; i++) __store(units, i + 1, s[i]);
    return arrayFromBlock(units, count);
  }
  const parts = [];
  let start = 0;
  for (let end; (end = stringIndexOf(s, separator, start)) >= 0; start = end + gap) {
    if (__append(parts, substring(s, start, end)) === limit) return parts;
  }
  __append(parts, substring(s, start, length));
  return parts;
}

defineMethods(stringPrototype, {
  endsWith(search, end = undefined) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "endsWith");
    if (!__hasTag(search, TAG_STRING)) search = searchText(search, "endsWith");
    end = end === undefined ? __length(s) : clampedPosition(end, __length(s));
    const count = __length(search);
    if (count === 1) return __unit(s, end - 1) === __unit(search, 0);
    return stringHasAt(s, search, end - count);
  },
  includes(search, from = undefined) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "includes");
    if (!__hasTag(search, TAG_STRING)) search = searchText(search, "includes");
    return (
      stringIndexOf(s, search, from === undefined ? 0 : clampedPosition(from, __length(s))) >= 0
    );
  },
  indexOf(search, from = undefined) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "indexOf");
    if (!__hasTag(search, TAG_STRING)) search = toText(search);
    return stringIndexOf(s, search, from === undefined ? 0 : clampedPosition(from, __length(s)));
  },
  lastIndexOf(search, from = undefined) {
    const s = receiverText(this, "lastIndexOf");
    search = `${search}`;
    from = +from;
    const last = __length(s) - __length(search);
    if (last < 0) return -1;
    let at = from === from ? clampedPosition(from, last) : last;
    const first = __unit(search, 0);
    if (first < 0) return at;
    while (at >= 0 && (__unit(s, at) !== first || !stringHasAt(s, search, at))) at--;
    return at;
  },
  match(pattern) {
    if (__hasTag(this, TAG_STRING) && isPlainRegExp(pattern)) return matchPlainly(pattern, this);
    requireStringReceiver(this, "match");
    return delegateToPattern(this, pattern, symbolMatch, undefined);
  },
  matchAll(pattern) {
    if (__hasTag(this, TAG_STRING) && isPlainGlobalRegExp(pattern)) {
      return matchAllPlainly(pattern, this);
    }
    requireStringReceiver(this, "matchAll");
    requireGlobalPattern(pattern, "String.prototype.matchAll");
    return delegateToPattern(this, pattern, symbolMatchAll, "g");
  },
  replace(pattern, replacement) {
    if (__hasTag(this, TAG_STRING) && isPlainRegExp(pattern) && isReplacement(replacement)) {
      return replacePlainly(pattern, this, replacement);
    }
    requireStringReceiver(this, "replace");
    const method = patternMethod(pattern, symbolReplace);
    if (method !== undefined) return __call(method, pattern, this, replacement);
    return replaceText(`${this}`, `${pattern}`, replacement, false);
  },
  replaceAll(pattern, replacement) {
    if (__hasTag(this, TAG_STRING) && isPlainGlobalRegExp(pattern) && isReplacement(replacement)) {
      return replacePlainly(pattern, this, replacement);
    }
    requireStringReceiver(this, "replaceAll");
    requireGlobalPattern(pattern, "String.prototype.replaceAll");
    const method = patternMethod(pattern, symbolReplace);
    if (method !== undefined) return __call(method, pattern, this, replacement);
    return replaceText(`${this}`, `${pattern}`, replacement, true);
  },
  search(pattern) {
    if (__hasTag(this, TAG_STRING) && isPlainRegExp(pattern)) return searchPlainly(pattern, this);
    requireStringReceiver(this, "search");
    return delegateToPattern(this, pattern, symbolSearch, undefined);
  },
  split(separator, limit) {
    if (!__hasTag(this, TAG_STRING)) requireStringReceiver(this, "split");
    const method = patternMethod(separator, symbolSplit);
    if (method !== undefined) return __call(method, separator, this, limit);
    const s = resolveRope(`${this}`);
    limit = limit === undefined ? MAX_STRING_LENGTH + 1 : +limit >>> 0;
    const gap = `${separator}`;
    if (limit === 0) return [];
    return separator === undefined ? [s] : splitText(s, gap, limit);
  },
  startsWith(search, start = undefined) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "startsWith");
    if (!__hasTag(search, TAG_STRING)) search = searchText(search, "startsWith");
    start = start === undefined ? 0 : clampedPosition(start, __length(s));
    if (__length(search) === 1) return __unit(s, start) === __unit(search, 0);
    return stringHasAt(s, search, start);
  },
});

protect(stringPrototype, symbolSplit, PROTECT_REGEXP);
protect(stringPrototype, symbolReplace, PROTECT_REGEXP);
protect(objectPrototype, symbolSplit, PROTECT_REGEXP);
protect(objectPrototype, symbolReplace, PROTECT_REGEXP);
