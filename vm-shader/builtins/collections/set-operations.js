// `union`, `intersection` and the other methods that relate a `Set` to anything that is like one.

function tableOfSet(set, method) {
  if (__class(set) !== CLASS_SET) throwWrongReceiver("Set.prototype." + method, set);
  return __peek(set, COLLECTION_TABLE);
}

function requireSetMethod(method, name) {
  if (!isCallable(method)) throwTypeError(describeTypedValue(name) + " is not a function");
  return method;
}

// GetSetRecord
function readSetLike(object, method) {
  if (!__hasTag(object, TAG_OBJECT)) {
    throwTypeError(`Set.prototype.${method} argument must be an object`);
  }
  const number = +object.size;
  if (number !== number) throwTypeError("The .size property is NaN");
  const size = toIntegerOrInfinity(number);
  if (size < 0) throwRangeError(`'${size}' is an invalid size`);
  const has = requireSetMethod(object.has, "has");
  return { object, size, has, keys: requireSetMethod(object.keys, "keys") };
}

function setLikeHas(other, key) {
  return !!__call(other.has, other.object, key);
}

function openSetLikeKeys(other) {
  const iterator = __call(other.keys, other.object);
  if (!__hasTag(iterator, TAG_OBJECT)) throwTypeError("Result of the keys method is not an object");
  const source = newIteratorSource(iterator);
  requireSetMethod(__peek(source, SOURCE_NEXT), "next");
  return source;
}

// The two searches call `visit(key)` until it returns true, and return whether it did.
function searchSource(source, visit) {
  for (let key; !__hasTag((key = takeFromSource(source)), TAG_HOLE);) {
    if (!visit(key)) continue;
    closeSource(source);
    return true;
  }
  return false;
}

// The table may change meanwhile.
function searchTable(table, visit) {
  const iterator = newTableIterator(CLASS_SET_ITERATOR, null, table, ITERATE_KEYS);
  for (let key; !__hasTag((key = stepTableIterator(iterator)), TAG_HOLE);) {
    if (visit(key)) return true;
  }
  return false;
}

function tableHas(table, key) {
  return tableLocate(table, key) !== 0;
}

function includeInSet(set, key) {
  const table = __peek(set, COLLECTION_TABLE);
  if (!tableHas(table, key)) tableAdd(table, key, key === 0 ? 0 : key, 0);
}

function setFromTable(table) {
  const set = newCollection(CLASS_SET, setPrototype);
  const copy = __peek(set, COLLECTION_TABLE);
  for (let entry = 0; entry < tableEnd(table); entry++) {
    const key = tableKey(table, entry);
    if (!__hasTag(key, TAG_HOLE)) tableAdd(copy, key, key, 0);
  }
  return set;
}

defineMethods(setPrototype, {
  union(other) {
    const table = tableOfSet(this, "union");
    const keys = openSetLikeKeys(readSetLike(other, "union"));
    const result = setFromTable(table);
    searchSource(keys, (key) => includeInSet(result, key));
    return result;
  },
  intersection(other) {
    const table = tableOfSet(this, "intersection");
    other = readSetLike(other, "intersection");
    const result = newCollection(CLASS_SET, setPrototype);
    if (tableSize(table) <= other.size) {
      searchTable(table, (key) => setLikeHas(other, key) && includeInSet(result, key));
    } else {
      searchSource(
        openSetLikeKeys(other),
        (key) => tableHas(table, key) && includeInSet(result, key),
      );
    }
    return result;
  },
  difference(other) {
    const table = tableOfSet(this, "difference");
    other = readSetLike(other, "difference");
    const result = setFromTable(table);
    const exclude = (key) => void deleteFromCollection(result, key);
    if (tableSize(table) <= other.size) {
      searchTable(
        __peek(result, COLLECTION_TABLE),
        (key) => setLikeHas(other, key) && exclude(key),
      );
    } else {
      searchSource(openSetLikeKeys(other), exclude);
    }
    return result;
  },
  symmetricDifference(other) {
    const table = tableOfSet(this, "symmetricDifference");
    const keys = openSetLikeKeys(readSetLike(other, "symmetricDifference"));
    const result = setFromTable(table);
    searchSource(keys, (key) => {
      if (tableHas(table, key)) deleteFromCollection(result, key);
      else includeInSet(result, key);
    });
    return result;
  },
  isSubsetOf(other) {
    const table = tableOfSet(this, "isSubsetOf");
    other = readSetLike(other, "isSubsetOf");
    return tableSize(table) <= other.size && !searchTable(table, (key) => !setLikeHas(other, key));
  },
  isSupersetOf(other) {
    const table = tableOfSet(this, "isSupersetOf");
    other = readSetLike(other, "isSupersetOf");
    if (tableSize(table) < other.size) return false;
    return !searchSource(openSetLikeKeys(other), (key) => !tableHas(table, key));
  },
  isDisjointFrom(other) {
    const table = tableOfSet(this, "isDisjointFrom");
    other = readSetLike(other, "isDisjointFrom");
    if (tableSize(table) <= other.size) return !searchTable(table, (key) => setLikeHas(other, key));
    return !searchSource(openSetLikeKeys(other), (key) => tableHas(table, key));
  },
});
