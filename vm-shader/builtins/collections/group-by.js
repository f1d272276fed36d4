// `Object.groupBy` and `Map.groupBy`.

function addToGroup(table, key, value) {
  const place = tableLocate(table, key);
  if (place === 0) tableAdd(table, key, [value], 0);
  else __append(__load(__load(table, TABLE_STORE), place + ENTRY_VALUE), value);
}

// No script can see the groups being made. So all the keys are found first, by a loop that a launch
// can split. Returns how many elements that was, since the callback may change the length.
function findGroupKeys(items, values, keys, callback, wantsNames) {
  const length = keys.length;
  splittable: for (let k = 0; k < length; k++) {
    if (k >= items.length) return k;
    const value = items[k];
    const key = callback(value, k);
    __define(values, k, value);
    __define(keys, k, wantsNames ? toPropertyKey(key) : key);
  }
  return length;
}

// Fills the table with an array for each key. With `wantsNames`, the keys are property keys.
function fillGroups(table, items, callback, wantsNames, method) {
  requireObjectCoercible(items, method);
  requireCallable(callback);
  let k = 0;
  const add = (value) => {
    const key = callback(value, k++);
    addToGroup(table, wantsNames ? toPropertyKey(key) : key, value);
  };
  if (iteratesByIndex(items)) {
    const values = newArray(items.length);
    const keys = newArray(items.length);
    k = findGroupKeys(items, values, keys, callback, wantsNames);
    for (let i = 0; i < k; i++) addToGroup(table, keys[i], values[i]);
    while (k < items.length) add(items[k]);
    requireIterableStill(items);
  } else {
    for (const value of items) add(value);
  }
}

defineMethods(Object, {
  groupBy(items, callback) {
    const table = newTable();
    fillGroups(table, items, callback, true, "Object.groupBy");
    const groups = newObject(null);
    for (let entry = 0; entry < tableEnd(table); entry++) {
      __define(groups, tableKey(table, entry), tableValue(table, entry));
    }
    return groups;
  },
});

defineMethods(Map, {
  groupBy(items, callback) {
    const groups = newCollection(CLASS_MAP, mapPrototype);
    fillGroups(__peek(groups, COLLECTION_TABLE), items, callback, false, "Map.groupBy");
    return groups;
  },
});
