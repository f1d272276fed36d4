// What the other built-ins ask of a launch: leaving an iteration, ordered output and appends, and
// the epochs of addresses.

function leaveIteration() {
  __request(REQUEST_LEAVE, undefined);
}

function iterationBase() {
  return LANE_FRAME;
}

function isOutsideIteration(pc) {
  const plan = __request(REQUEST_PLAN, undefined);
  return pc < __peek(plan, PLAN_BODY_PC) || pc > __peek(plan, PLAN_TEST_PC);
}

// Returns whether all is well with the stream, as far as can be told yet.
function writeOutput(stream, text) {
  text = flatten(text);
  if (!__inLane()) return __host.write(stream, text);
  __record(FOLD_WRITE | (stream << FOLD_NUMBER_SHIFT), 0, text);
  return true;
}

// Returns whether the element was recorded. An `index` of -1 is a push.
function foldAppend(array, index, value) {
  // Nobody changes the length of an array that is being appended to, so it needs no check.
  if (index !== -1 && (index < __peek(array, ARRAY_LENGTH) || (index | 0) !== index)) return false;
  if (!__request(REQUEST_APPEND, array)) return false;
  if (index !== -1) __record(FOLD_PUSH_AT, array, index);
  __record(FOLD_PUSH, array, value);
  return true;
}

// The new length depends on earlier iterations.
function foldedLength() {
  return unusableToken();
}

// A table that hashes the key by its address is good while this epoch is current.
function addressEpoch(key) {
  if (__lowBits(key) >= ARENA_BASE) return __request(REQUEST_EPOCH, undefined);
  return heapEpoch();
}

function heapEpoch() {
  return __peek(__fromBits(TAG_BLOCK, EMPTY_BLOCK), HEAP_EPOCH);
}

// Whether there have been only minor collections since this epoch. A lane's epochs are never so.
function haveOldCellsStayed(epoch) {
  return epoch >= __peek(__fromBits(TAG_BLOCK, EMPTY_BLOCK), FULL_EPOCH) && epoch <= heapEpoch();
}

function isCurrentEpoch(epoch) {
  return epoch === (epoch > 0 ? heapEpoch() : __request(REQUEST_EPOCH, undefined));
}

// Saves an iteration that has reached its inner loop. The host reads the saved stack from the log.
function parkIteration(stackTop) {
  flushFolds();
  const saved = __allocate(KIND_BLOCK, stackTop - LANE_FRAME);
  for (let slot = LANE_FRAME; slot < stackTop; slot++) {
    const value = __stackLoad(slot);
    const isToken = __request(REQUEST_LINK, value) !== undefined;
    __poke(saved, slot - LANE_FRAME + 1, isToken ? __fromBits(TAG_HOLE, PARKED_TOKEN) : value);
  }
  __record(FOLD_PARK, 0, saved);
}
