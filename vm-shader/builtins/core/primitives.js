// `Boolean` and `Symbol`.

const booleanPrototype = newWrapper(objectPrototype, false);
const symbolPrototype = newObject(objectPrototype);
const registeredSymbols = newTable();
const symbolDispose = symbolFor("nodejs.dispose");
const symbolAsyncDispose = symbolFor("nodejs.asyncDispose");

// The receiver of a method of `owner.prototype`, unwrapped.
function thisPrimitive(value, tag, owner, method) {
  if (__class(value) === CLASS_WRAPPER) value = __peek(value, OBJECT_FIELDS);
  if (__highBits(value) === tag) return value;
  throwTypeError(`${owner}.prototype${method} requires that 'this' be a ${owner}`);
}

function Boolean(value) {
  if (new.target === undefined) return !!value;
  return newWrapper(prototypeFromConstructor(new.target, booleanPrototype), !!value);
}

defineConstructor(Boolean, booleanPrototype);
defineMethods(booleanPrototype, {
  toString() {
    return thisPrimitive(this, TAG_BOOLEAN, "Boolean", ".toString") ? "true" : "false";
  },
  valueOf() {
    return thisPrimitive(this, TAG_BOOLEAN, "Boolean", ".valueOf");
  },
});
defineGlobal("Boolean", Boolean);

function Symbol(description = undefined) {
  if (new.target !== undefined) throwTypeError("Symbol is not a constructor");
  return createSymbol(description === undefined ? undefined : toText(description), false);
}

function symbolFor(key) {
  const entry = tableFind(registeredSymbols, key);
  if (entry >= 0) return tableValue(registeredSymbols, entry);
  const symbol = createSymbol(key, false);
  __store(symbol, SYMBOL_IS_REGISTERED, true);
  tableAdd(registeredSymbols, key, symbol, 0);
  return symbol;
}

defineConstructor(Symbol, symbolPrototype);
defineMethods(Symbol, {
  for(key) {
    return symbolFor(toText(key));
  },
  keyFor(symbol) {
    if (!__hasTag(symbol, TAG_SYMBOL)) throwTypeError(describeValue(symbol) + " is not a symbol");
    return __load(symbol, SYMBOL_IS_REGISTERED) === true
      ? __peek(symbol, SYMBOL_DESCRIPTION)
      : undefined;
  },
});
defineConstants(Symbol, {
  asyncIterator: symbolAsyncIterator,
  hasInstance: symbolHasInstance,
  isConcatSpreadable: symbolIsConcatSpreadable,
  iterator: symbolIterator,
  match: symbolMatch,
  matchAll: symbolMatchAll,
  replace: symbolReplace,
  search: symbolSearch,
  species: symbolSpecies,
  split: symbolSplit,
  toPrimitive: symbolToPrimitive,
  toStringTag: symbolToStringTag,
  unscopables: symbolUnscopables,
  dispose: symbolDispose,
  asyncDispose: symbolAsyncDispose,
});
defineMethods(symbolPrototype, {
  toString() {
    return symbolText(thisPrimitive(this, TAG_SYMBOL, "Symbol", ".toString"));
  },
  valueOf() {
    return thisPrimitive(this, TAG_SYMBOL, "Symbol", ".valueOf");
  },
  get description() {
    return __peek(thisPrimitive(this, TAG_SYMBOL, "Symbol", ".description"), SYMBOL_DESCRIPTION);
  },
});
defineToStringTag(symbolPrototype, "Symbol");
copyLiteral(
  symbolPrototype,
  {
    [symbolToPrimitive](hint) {
      return thisPrimitive(this, TAG_SYMBOL, "Symbol", " [ @@toPrimitive ]");
    },
  },
  PROPERTY_CONFIGURABLE,
);
defineGlobal("Symbol", Symbol);
