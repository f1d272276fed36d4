// What the files of `../node/` get from `require("./engine")`. They are ordinary JavaScript, which
// a script's patches can mislead, so nothing here takes its arguments on trust.

// The host reads bytes without marking them, so a lane passes a copy, whose making was checked.
function bytesForHost(bytes) {
  if (__class(bytes) !== CLASS_UINT8) throwArgumentType("bytes", "a Uint8Array", bytes);
  return __inLane() ? convertTypedArray(CLASS_UINT8, bytes) : bytes;
}

// Calls `call(cell, offset, length)`.
function withBytes(bytes, call) {
  bytes = bytesForHost(bytes);
  return call(__peek(bytes, TYPED_DATA), __peek(bytes, TYPED_BYTE_OFFSET), viewLength(bytes));
}

// Lists become arrays, and bytes an `ArrayBuffer`.
function valueFromHost(reply) {
  if (!__hasTag(reply, TAG_BLOCK)) return reply;
  const length = __length(reply);
  if ((__highBits(__peek(reply, 0)) & KIND_MASK) === KIND_BLOCK) {
    const list = [];
    for (let k = 1; k <= length; k++) __append(list, valueFromHost(__load(reply, k)));
    return list;
  }
  const buffer = bufferOfCell(arrayBufferPrototype, reply);
  // Launches expect many bytes to have pages of their own, which a reply does not get.
  return length < LARGE_CELL_WORDS || __inLane() ? buffer : cloneBytes(buffer, 0, length);
}

function flatText(value) {
  return flatten(toText(value));
}

// A cell that holds just these bytes.
function cellOfBytes(bytes) {
  return __peek(convertTypedArray(CLASS_UINT8, bytesForHost(bytes)), TYPED_DATA);
}

// Up to this length, copying ASCII is quicker than a host call.
const SHORT_ASCII_LENGTH = 64;

// Gives an `ArrayBuffer`.
function encodeText(text, encoding) {
  text = flatText(text);
  const length = __length(text);
  if (encoding !== "utf8" || length > SHORT_ASCII_LENGTH || !asciiOnly(text)) {
    return valueFromHost(__host.encodeText(text, flatText(encoding)));
  }
  const bytes = newTypedArray(CLASS_UINT8, length);
  for (let i = 0; i < length; i++) bytes[i] = __unit(text, i);
  return __peek(bytes, TYPED_BUFFER);
}

// `undefined` unless the bytes are a `Uint8Array` of a little ASCII.
function shortAsciiText(bytes) {
  if (__class(bytes) !== CLASS_UINT8) return undefined;
  const length = viewLength(bytes);
  if (length > SHORT_ASCII_LENGTH) return undefined;
  const text = __allocate(KIND_STRING, length);
  for (let i = 0; i < length; i++) {
    if (bytes[i] > 127) return undefined;
    __setUnit(text, i, bytes[i]);
  }
  return finishString(text, length);
}

function decodeBytes(bytes, encoding) {
  const ascii = encoding === "utf8" ? shortAsciiText(bytes) : undefined;
  if (ascii !== undefined) return ascii;
  encoding = flatText(encoding);
  return withBytes(bytes, (cell, at, count) => __host.decodeBytes(cell, at, count, encoding));
}

// Cuts a text at each LF, CR or CRLF. It makes one host call, where `split` makes one for each line.
function splitLines(text) {
  text = flatText(text);
  const breaks = __host.lineBreaks(text);
  const lines = [];
  let start = 0;
  for (let k = 1; k <= __length(breaks); k++) {
    const end = __load(breaks, k);
    if (end < start) continue;
    __append(lines, substring(text, start, end));
    start = end + (__unit(text, end) === 13 && __unit(text, end + 1) === 10 ? 2 : 1);
  }
  __append(lines, substring(text, start, __length(text)));
  return lines;
}

// The kind of object, by what made it and not by its prototype. It is "" for a primitive.
function builtInKindOf(value) {
  if (!__hasTag(value, TAG_OBJECT)) return "";
  if (isTypedArray(value)) return typedArrayName(value);
  switch (__class(value)) {
    case CLASS_OBJECT:
      return "Object";
    case CLASS_PROXY:
      return "Proxy";
    case CLASS_WRAPPER:
      return "Boxed";
    case CLASS_ARRAY_BUFFER:
      return "ArrayBuffer";
    case CLASS_DATA_VIEW:
      return "DataView";
    case CLASS_MAP:
      return "Map";
    case CLASS_SET:
      return "Set";
    case CLASS_WEAK_MAP:
      return "WeakMap";
    case CLASS_WEAK_SET:
      return "WeakSet";
    case CLASS_PROMISE:
      return "Promise";
    case CLASS_GENERATOR:
    case CLASS_ASYNC_GENERATOR:
      return "Generator";
    case CLASS_MAP_ITERATOR:
      return "MapIterator";
    case CLASS_SET_ITERATOR:
      return "SetIterator";
  }
  const tag = builtinTagOf(value);
  return tag === "Object" ? "Other" : tag;
}

function hasFunctionFlag(value, flag) {
  return __class(value) === CLASS_FUNCTION && (recordFlagsOf(value) & flag) !== 0;
}

function formatWithViewOptions(options, values) {
  const usual = usualViewOptions;
  useViewOptions({ ...usual, ...options });
  try {
    return formatArguments(values);
  } finally {
    useViewOptions(usual);
  }
}

// The kernel reads `length` itself only where a protector says that the getter is the original, so
// not for a subclass. This watches the prototype, and gives a maker of `Uint8Array`s that have it.
function bytesMakerFor(prototype) {
  const standard = typedKindConstructors[CLASS_UINT8 - CLASS_INT8];
  const isDirectHeir = __load(toObject(prototype), OBJECT_PROTOTYPE) === standard.prototype;
  if (!isDirectHeir || hasOwn(prototype, "length")) breakProtector(PROTECT_TYPED_LENGTH);
  protect(prototype, "length", PROTECT_TYPED_LENGTH);
  return (source, offset, length) => {
    const bytes = __construct(standard, standard, source, offset, length);
    __store(bytes, OBJECT_PROTOTYPE, prototype);
    return bytes;
  };
}

function newEngineBindings() {
  return {
    ...fileBindings(),
    ...compressionBindings(),
    ...libraryBindings(),
    encodeText,
    bytesMakerFor,
    decodeBytes,
    splitLines,
    isUtf8: (bytes) => withBytes(bytes, (cell, at, count) => __host.isUtf8(cell, at, count)),
    writeBytes: (stream, bytes) =>
      __host.writeBytes(stream === STDERR ? STDERR : STDOUT, decodeBytes(bytes, "latin1")),
    coreCount: () => __host.coreCount(),
    homeFolder: () => __host.homeFolder(),
    temporaryFolder: () => __host.temporaryFolder(),
    architecture: () => __host.architecture(),
    commandName: () => __host.commandName(),
    environment: () => listFromHost(__host.environment()),
    heapBytes: () => __host.heapBytes(),
    residentBytes: () => __host.residentBytes(),
    processorTimes: () => valueFromHost(__host.processorTimes()),
    terminalSize: (descriptor) => valueFromHost(__host.terminalSize(descriptor | 0)),
    signalNames: () => valueFromHost(__host.signalNames()),
    listenForSignal: (number, hasListener) =>
      __host.listenForSignal(number | 0, hasListener ? 1 : 0),
    raiseSignal: (number) => __host.raiseSignal(number | 0),
    noteFailedWrite,
    watchOutside,
    runTask,
    nextTick: processObject.nextTick,
    startImmediate: (callback, ...values) => void startTimer(callback, 0, values, false),
    offerBufferedValues,
    platform: () => __host.platform(),
    processIds: () => listFromHost(__host.processIds()),
    takeWriteFailure: () => valueFromHost(__host.takeWriteFailure()),
    chooseZone: (setting) => void chooseZone(setting === undefined ? setting : flatText(setting)),
    mainModule: () => mainCommonJsModule,
    processObject,
    standardError,
    standardOutput,
    keysBesideElements: (list) => keysBesideElements(toObject(list)),
    embedding: servicesForPackage(),
    kindOf: builtInKindOf,
    isAsyncFunction: (value) => hasFunctionFlag(value, FUNCTION_IS_ASYNC),
    isGeneratorFunction: (value) => hasFunctionFlag(value, FUNCTION_IS_GENERATOR),
    formatWithOptions: (options, ...values) => formatWithViewOptions(options, values),
    unbox: (box) => (__class(box) === CLASS_WRAPPER ? __load(box, OBJECT_FIELDS) : box),
    format: (...values) => formatArguments(values),
    newConsoleMethods: (write, indentation, options) =>
      consoleMethods(newConsoleState(write, spaces(indentation | 0), options)),
    inspect: (value, options) => inspectValue(value, options),
    useViewOptions,
    newRequire: (path) => newRequire(newCommonJsModule(flatText(path))),
    nodeModuleNames: NODE_MODULE_NAMES,
    declareMissing: declareMissingFunctions,
    declareUnknown: declareMissingProperties,
    defineLazy: (holder, name, make) => defineLazy(holder, name, make, PROPERTY_ENUMERABLE),
    describeReceived,
    argumentTypeError,
    throwArgumentType,
    throwUnsupported,
    withCode,
  };
}
