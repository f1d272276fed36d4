// Names and places for the frames of a stack, as node words them.
// A site is `{frame, file, line, column, name}`.

// A call site object's private field.
const callSiteName = createSymbol("#site", true);
// What the host calls the text of `eval` and `Function`.
const EVAL_FILE = "<anonymous>";

// An ES module goes by its URL.
function stackFileName(path) {
  return findModuleRecord(path)?.call === undefined ? path : urlOfModule(path);
}

function sitesOfFrames(frames) {
  const sites = [];
  for (let k = 0; k < frames.length; k++) {
    const frame = frames[k];
    const place = __host.framePlace(frame.pc);
    if (place === null) continue;
    const file = stackFileName(__load(place, 1));
    const name = peekText(frame.callee, "name") || (__load(place, 4) ?? "");
    const isEval = file === EVAL_FILE && (name === "" || name === "anonymous");
    __append(sites, {
      frame,
      file,
      line: __load(place, 2),
      column: __load(place, 3),
      name: isEval ? "eval" : name,
    });
  }
  return sites;
}

function isTopLevelFrame({ receiver }) {
  return receiver === undefined || receiver === null || receiver === globalObject;
}

function isMethodFrame(frame) {
  return frame.kind !== FRAME_IS_CONSTRUCTION && !isTopLevelFrame(frame);
}

function isClassConstructor(value) {
  if (__class(value) !== CLASS_FUNCTION) return false;
  return (__highBits(__peek(value, FUNCTION_CODE)) & CODE_NEEDS_NEW) !== 0;
}

// Like all that follows, it runs none of the script's code.
function receiverTypeName(receiver) {
  if (__class(receiver) === CLASS_PROXY) return "Proxy";
  if (isClassConstructor(receiver)) return peekText(receiver, "name");
  const object = toObject(receiver);
  const constructor = peekProperty(__load(object, OBJECT_PROTOTYPE), "constructor");
  const name = isCallable(constructor) ? peekText(constructor, "name") : "";
  return name !== "" && name !== "Object" ? name : peekText(object, symbolToStringTag) || "Object";
}

function holdsFunction(object, key, callee) {
  const found = findOwn(object, key);
  // A `stack` that is not yet formatted would be by reading it.
  if (found < 0 || key === "stack") return false;
  const value = readOwn(object, key, found);
  if (!(found & FOUND_ACCESSOR)) return value === callee;
  return __load(value, ACCESSOR_GETTER) === callee || __load(value, ACCESSOR_SETTER) === callee;
}

// The key under which the receiver has the function: its name, or else the only enumerable one.
function methodKey({ frame, name }) {
  const isAccessor = stringHasAt(name, "get ", 0) || stringHasAt(name, "set ", 0);
  const likely = flatten(isAccessor ? substring(name, 4, name.length) : name);
  const chain = [];
  let object = toObject(frame.receiver);
  for (; object !== null && __class(object) !== CLASS_PROXY; object = getPrototypeOf(object)) {
    if (holdsFunction(object, toPropertyKey(likely), frame.callee)) return likely;
    __append(chain, object);
  }
  let only = "";
  for (let k = 0; k < chain.length; k++) {
    const keys = [];
    appendStoredKeys(keys, chain[k], TAG_STRING, PROPERTY_ENUMERABLE);
    for (let n = 0; n < keys.length; n++) {
      if (keys[n] === only || !holdsFunction(chain[k], keys[n], frame.callee)) continue;
      if (only !== "") return "";
      only = keys[n];
    }
  }
  return only;
}

// Such as `Shape.area`, or `Object.measure [as area]`.
function methodTitle(site) {
  const { name } = site;
  const type = receiverTypeName(site.frame.receiver);
  const key = methodKey(site);
  const prefix = type === "" ? "" : type + ".";
  if (name === "") return prefix + (key || "<anonymous>");
  const isWord =
    stringIndexOf(name, " ", 0) < 0 && name[0] !== "#" && name[0] !== "<" && name[0] !== "[";
  const title = isWord && name !== type ? prefix + name : name;
  return key === "" || key === name ? title : `${title} [as ${key}]`;
}

function siteText(site) {
  const { frame } = site;
  const position = `${site.file}:${site.line}:${site.column}`;
  if (frame.kind === FRAME_IS_CONSTRUCTION)
    return `new ${site.name || "<anonymous>"} (${position})`;
  const title = isMethodFrame(frame) ? methodTitle(site) : site.name;
  const text = title === "" ? position : `${title} (${position})`;
  return frame.kind === FRAME_IS_AWAIT ? "async " + text : text;
}

// Made on first use, since only `Error.prepareStackTrace` needs it.
let callSitePrototype = undefined;

function newCallSite(site) {
  const callSite = newObject((callSitePrototype ??= newCallSitePrototype()));
  __define(callSite, callSiteName, site);
  return callSite;
}

function newCallSitePrototype() {
  const isSloppy = ({ callee }) => {
    const record = __lowBits(__peek(callee, FUNCTION_CODE));
    return !(__lowBits(__programWord(record + RECORD_FLAGS)) & FUNCTION_IS_STRICT);
  };
  const readers = {
    getColumnNumber: (site) => site.column,
    getEvalOrigin: () => undefined,
    getFileName: (site) => site.file,
    getFunction: ({ frame }) => (isSloppy(frame) ? frame.callee : undefined),
    getFunctionName: (site) => site.name || null,
    getLineNumber: (site) => site.line,
    getMethodName: (site) => (isMethodFrame(site.frame) && methodKey(site)) || null,
    getScriptNameOrSourceURL: (site) => site.file,
    getThis: ({ frame }) => (isSloppy(frame) ? (frame.receiver ?? globalObject) : undefined),
    getTypeName: ({ frame }) => (isMethodFrame(frame) ? receiverTypeName(frame.receiver) : null),
    isAsync: ({ frame }) => frame.kind === FRAME_IS_AWAIT,
    isConstructor: ({ frame }) => frame.kind === FRAME_IS_CONSTRUCTION,
    isEval: (site) => site.file === EVAL_FILE,
    isNative: () => false,
    isToplevel: ({ frame }) => isTopLevelFrame(frame),
    toString: siteText,
  };
  const prototype = newObject(objectPrototype);
  const names = recordKeys(readers);
  for (let k = 0; k < names.length; k++) {
    const read = readers[names[k]];
    const method = function () {
      return read(this[callSiteName]);
    };
    defineData(prototype, names[k], method, PROPERTY_HIDDEN);
  }
  return prototype;
}
