// Walks the stack to find an exception's handler.

// The stack slot with the script's pc at the latest throw.
const LANE_THROWN_AT = LANE_SCRATCH + 1;
const LINK_MODE_MASK = 7;
// How a link's distance straddles its halves.
const LINK_DISTANCE_LOW_BITS = 3;
const LINK_DISTANCE_HIGH_MASK = (1 << 13) - 1;
const HANDLER_WORDS = 2;

function linkPc(link) {
  return __lowBits(link) & LINK_PC_MASK;
}

function linkMode(link) {
  return (__lowBits(link) >> LINK_MODE_SHIFT) & LINK_MODE_MASK;
}

// How far below this link the caller's frame starts.
function linkDistance(link) {
  const high = (__highBits(link) & LINK_DISTANCE_HIGH_MASK) << LINK_DISTANCE_LOW_BITS;
  return high | (__lowBits(link) >>> (32 - LINK_DISTANCE_LOW_BITS));
}

function frameRecord(base) {
  return __lowBits(__peek(__stackLoad(base + FRAME_CALLEE), FUNCTION_CODE));
}

function isScriptRecord(record) {
  return !(__lowBits(__programWord(record + RECORD_FLAGS)) & FUNCTION_IS_BUILTIN);
}

// The address of the innermost handler that covers the pc, or 0.
function findHandler(record, pc) {
  const handlers = __programWord(record + RECORD_HANDLERS);
  let handler = __lowBits(handlers);
  for (let left = __highBits(handlers); left > 0; left--) {
    const covers = __programWord(handler);
    if (pc >= __lowBits(covers) && pc < __highBits(covers)) return handler;
    handler += HANDLER_WORDS;
  }
  return 0;
}

function throwValue(value, unused, unusedThird, isRethrow) {
  const floor = __inLane() ? iterationBase() : -1;
  let site = undefined;
  for (let base = __frameBase(); ;) {
    const link = __stackLoad(base);
    if (linkMode(link) === RETURN_TO_HOST) failStartUp(value);
    const pc = linkPc(link);
    base -= linkDistance(link);
    const record = frameRecord(base);
    if (site === undefined && isScriptRecord(record)) site = pc;
    const handler = findHandler(record, pc);
    if (handler === 0) {
      if (base === floor) leaveIteration();
      continue;
    }
    const target = __programWord(handler + 1);
    if (base === floor && isOutsideIteration(__lowBits(target))) leaveIteration();
    if (site !== undefined && !isRethrow) __stackStore(LANE_THROWN_AT, site);
    __stackStore(base + __highBits(target), value);
    __unwind(base, __lowBits(target));
  }
}

// `runMain` catches what a script throws, so only the built-ins' own top level gets here.
function failStartUp(error) {
  __host.write(2, flatten(`The built-ins failed to start: ${describeValue(error)}\n`));
  __host.exit(1);
}

// The pc of the script's instruction that threw last, or `undefined`.
function thrownAt() {
  return __stackLoad(LANE_THROWN_AT);
}
