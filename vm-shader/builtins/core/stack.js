// The `stack` property. An error records pcs, and the property is a hole until someone reads it.

const ERROR_FRAMES = OBJECT_FIELDS;
// The private field with the frames of an object that is not an error.
const capturedFramesName = createSymbol("#frames", true);
// A call site's private field: `{file, line, column, name, isConstructing}`.
const callSiteName = createSymbol("#site", true);
// Whether `Error.prepareStackTrace` is running. The stacks that it reads get the usual form.
let isPreparingStack = false;

// `hidden` is as for `captureFrames`. Without a numeric limit there is no stack at all.
function framesForStack(hidden) {
  const limit = peekProperty(Error, "stackTraceLimit");
  return __isNumber(limit) ? captureFrames(limit, hidden) : undefined;
}

function sitesOfFrames(frames) {
  const sites = [];
  for (let k = 0; k < frames.length; k++) {
    const place = __host.framePlace(__abs(frames[k]) | 0);
    if (place === null) continue;
    __append(sites, {
      file: __load(place, 1),
      line: __load(place, 2),
      column: __load(place, 3),
      name: __load(place, 4) ?? "",
      isConstructing: frames[k] < 0,
    });
  }
  return sites;
}

function siteText(site) {
  const position = `${site.file}:${site.line}:${site.column}`;
  if (site.isConstructing) return `new ${site.name || "<anonymous>"} (${position})`;
  return site.name === "" ? position : `${site.name} (${position})`;
}

const callSitePrototype = newObject(objectPrototype);
defineMethods(callSitePrototype, {
  getColumnNumber() {
    return this[callSiteName].column;
  },
  getFileName() {
    return this[callSiteName].file;
  },
  getFunctionName() {
    return this[callSiteName].name || null;
  },
  getLineNumber() {
    return this[callSiteName].line;
  },
  isConstructor() {
    return this[callSiteName].isConstructing;
  },
  toString() {
    return siteText(this[callSiteName]);
  },
});

function prepareStack(prepare, object, sites) {
  for (let k = 0; k < sites.length; k++) {
    const callSite = newObject(callSitePrototype);
    __define(callSite, callSiteName, sites[k]);
    sites[k] = callSite;
  }
  isPreparingStack = true;
  try {
    return __call(prepare, Error, object, sites);
  } finally {
    isPreparingStack = false;
  }
}

// As in node, the first line shows the name and message of this moment.
function formatStack(object, frames) {
  const sites = sitesOfFrames(frames);
  const prepare = Error.prepareStackTrace;
  if (isCallable(prepare) && !isPreparingStack) return prepareStack(prepare, object, sites);
  let text = errorSummary(object);
  for (let k = 0; k < sites.length; k++) text += "\n    at " + siteText(sites[k]);
  return text;
}

// Formatting can run a script's code, which may change the object or read the stack again.
function fillStack(object, found) {
  writeOwn(object, "stack", found, undefined);
  const frames =
    __class(object) === CLASS_ERROR ? __load(object, ERROR_FRAMES) : object[capturedFramesName];
  if (frames === undefined) return undefined;
  const stack = formatStack(object, frames);
  found = findOwn(object, "stack");
  if (found >= 0 && !(found & FOUND_ACCESSOR)) writeOwn(object, "stack", found, stack);
  return stack;
}
