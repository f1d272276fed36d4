// What node has and Lateral lacks. Any use fails with the name. The globals are absent, so that a
// script which tests `typeof` first takes its other way.

const MISSING_GLOBALS = " Atomics WebAssembly fetch ";
const MISSING_CLASSES =
  " Blob BroadcastChannel CompressionStream DecompressionStream File FormData Headers" +
  " MessageChannel MessageEvent MessagePort PerformanceObserver ReadableStream Request Response" +
  " SharedArrayBuffer TextDecoderStream TextEncoderStream TransformStream WritableStream ";

// The stand-in for each missing class that a script has named.
let missingClasses = undefined;

// For reading a name that nothing declares. Packages name classes that they never construct, as in
// `value instanceof Blob`, so those fail only when they are called.
function readMissingGlobal(name) {
  if (listHasWord(MISSING_GLOBALS, name)) throwUnsupported(name);
  if (!listHasWord(MISSING_CLASSES, name)) throwReferenceError(name + " is not defined");
  missingClasses ??= { __proto__: null };
  return (missingClasses[name] ??= newMissingClass(name));
}

function newMissingClass(name) {
  const standIn = newMissingFunction(name, name);
  if (name === "ReadableStream") declareMissingFunctions(standIn, name, "from");
  if (name === "Response") declareMissingFunctions(standIn, name, "error json redirect");
  if (name === "PerformanceObserver") declareMissing(standIn, name, ["supportedEntryTypes"]);
  return standIn;
}

function newMissingFunction(name, title) {
  const missing = function () {
    throwUnsupported(title);
  };
  defineData(missing, "name", name, PROPERTY_CONFIGURABLE);
  // Some are classes, which a package may extend and never use.
  if (__unit(name, 0) <= 0x5a) defineConstructor(missing, {});
  return missing;
}

// Reading one of the properties fails, unless the script has set it.
function declareMissing(holder, owner, names) {
  for (let k = 0; k < names.length; k++) {
    const name = names[k];
    if (name === "") continue;
    const set = (value) => defineData(holder, name, value, PROPERTY_HIDDEN);
    const accessor = newAccessor(() => throwUnsupported(`${owner}.${name}`), set);
    defineData(holder, name, accessor, PROPERTY_ACCESSOR | PROPERTY_CONFIGURABLE);
  }
}

// The words of a text, which may run over several lines. Some may be empty.
function wordsOf(text) {
  const words = splitText(flatText(text), " ", Infinity);
  for (let k = 0; k < words.length; k++) words[k] = trimString(words[k]);
  return words;
}

// Only a call fails, since packages often pick functions out of a module that they never use.
function declareMissingFunctions(holder, owner, names, suffix = "") {
  const words = wordsOf(names);
  for (let k = 0; k < words.length; k++) {
    if (words[k] === "") continue;
    const name = flatten(words[k] + suffix);
    defineData(holder, name, newMissingFunction(name, `${owner}.${name}`), PROPERTY_HIDDEN);
  }
  return holder;
}

function declareMissingProperties(holder, owner, names) {
  declareMissing(holder, owner, wordsOf(names));
  return holder;
}
