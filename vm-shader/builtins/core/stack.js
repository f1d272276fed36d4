// The `stack` property. An error records frames, and the property is a hole until someone reads it.

const ERROR_FRAMES = OBJECT_FIELDS;
// The private field with the frames of an object that is not an error.
const capturedFramesName = createSymbol("#frames", true);
// Whether `Error.prepareStackTrace` is running. The stacks that it reads get the usual form.
let isPreparingStack = false;

// `hidden` is as for `captureFrames`. Without a numeric limit there is no stack at all.
function framesForStack(hidden) {
  const limit = peekProperty(Error, "stackTraceLimit");
  return __isNumber(limit) ? captureFrames(limit, hidden) : undefined;
}

// The pc of the script's instruction that made an error, or `undefined`.
function madeAt(error) {
  const frames = __class(error) === CLASS_ERROR ? __load(error, ERROR_FRAMES) : undefined;
  return frames?.length > 0 ? frames[0].pc : undefined;
}

function prepareStack(prepare, object, sites) {
  for (let k = 0; k < sites.length; k++) sites[k] = newCallSite(sites[k]);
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
