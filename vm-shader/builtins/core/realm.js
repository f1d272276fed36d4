// The first objects, and the helpers with which the other files set up theirs.

/* eslint-disable no-var -- the host makes these two before any code runs */
var objectPrototype;
var functionPrototype;
/* eslint-enable no-var */

// The host makes `Function.prototype` from the code of this function.
function doNothing() {}

const arrayPrototype = __allocateObject(CLASS_ARRAY, objectPrototype, 1);
__poke(arrayPrototype, ARRAY_ELEMENTS, __fromBits(TAG_BLOCK, EMPTY_BLOCK));
__poke(arrayPrototype, ARRAY_LENGTH, 0);
setShape(arrayPrototype, ARRAY_SHAPE);
addObjectFlags(arrayPrototype, OBJECT_SPARSE);

const globalObject = newObject(objectPrototype);
const stringPrototype = newWrapper(objectPrototype, "");

const symbolAsyncIterator = createSymbol("Symbol.asyncIterator", false);
const symbolHasInstance = createSymbol("Symbol.hasInstance", false);
const symbolIsConcatSpreadable = createSymbol("Symbol.isConcatSpreadable", false);
const symbolIterator = createSymbol("Symbol.iterator", false);
const symbolMatch = createSymbol("Symbol.match", false);
const symbolMatchAll = createSymbol("Symbol.matchAll", false);
const symbolReplace = createSymbol("Symbol.replace", false);
const symbolSearch = createSymbol("Symbol.search", false);
const symbolSpecies = createSymbol("Symbol.species", false);
const symbolSplit = createSymbol("Symbol.split", false);
const symbolToPrimitive = createSymbol("Symbol.toPrimitive", false);
const symbolToStringTag = createSymbol("Symbol.toStringTag", false);
const symbolUnscopables = createSymbol("Symbol.unscopables", false);

protect(objectPrototype, 0, PROTECT_NO_INHERITED_ELEMENTS);
protect(arrayPrototype, 0, PROTECT_NO_INHERITED_ELEMENTS);
protect(stringPrototype, 0, PROTECT_NO_INHERITED_ELEMENTS);

defineGlobal("globalThis", globalObject);
defineConstants(globalObject, { Infinity: Infinity, NaN: NaN, undefined: undefined });
defineToStringTag(globalObject, "global");

function fixedWord(address) {
  return __load(__fromBits(TAG_BLOCK, EMPTY_BLOCK), address);
}

function setFixedWord(address, value) {
  __store(__fromBits(TAG_BLOCK, EMPTY_BLOCK), address, value);
}

function defineGlobal(name, value) {
  defineData(globalObject, name, value, PROPERTY_HIDDEN);
}

// Copies a literal's properties, with those of their attributes that are in `keep`.
// Start-up spends most of its time here, so it follows the literal's shape and makes no list of keys.
function copyLiteral(target, literal, keep, shape = shapeOf(literal)) {
  if (shape < DICTIONARY_SHAPES) return;
  const parent = shapeParent(shape);
  copyLiteral(target, literal, keep, parent);
  const key = shapeLastKey(shape);
  const value = readSlot(literal, shapeEnd(parent));
  const attributes = shapeLastAttributes(shape) & keep;
  const found = findOwn(target, key);
  if (found < 0) addOwn(target, key, value, attributes);
  else replaceOwn(target, key, found, value, attributes);
}

function defineMethods(target, literal) {
  copyLiteral(target, literal, ~PROPERTY_ENUMERABLE);
}

function defineConstants(target, literal) {
  copyLiteral(target, literal, 0);
}

function defineConstructor(constructor, prototype) {
  defineData(constructor, "prototype", prototype, 0);
  const isInSlot =
    findOwn(constructor, "prototype") === FUNCTION_PROTOTYPE &&
    objectFlags(constructor) >> OBJECT_SIZE_SHIFT >= FUNCTION_WORDS;
  addObjectFlags(constructor, OBJECT_CONSTRUCTOR | (isInSlot ? OBJECT_PROTOTYPE_IN_SLOT : 0));
  defineData(prototype, "constructor", constructor, PROPERTY_HIDDEN);
}

function defineToStringTag(target, tag) {
  defineData(target, symbolToStringTag, tag, PROPERTY_CONFIGURABLE);
}

function defineSpecies(constructor) {
  defineMethods(constructor, {
    get [symbolSpecies]() {
      return this;
    },
  });
}
