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

// A scout runs a part of a loop ahead of its iterations, with none of the loop's frames.
function isScouting() {
  return __peek(__request(REQUEST_PLAN, undefined), PLAN_BODY_PC) === 0;
}

function drawAhead(count, draw, receiver, first, second, third) {
  for (; count !== 0; count--) __call(draw, receiver, first, second, third);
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
  if (index !== -1 && isGrownAhead(array) && storeAhead(array, index, value)) return true;
  if (!__request(REQUEST_APPEND, array)) return false;
  if (index !== -1) __record(FOLD_PUSH_AT, array, index);
  __record(FOLD_PUSH, array, value);
  return true;
}

// Such an array has been given room for what the launch will add, so iterations can read that back.
function isGrownAhead(array) {
  const grown = __peek(__request(REQUEST_PLAN, undefined), PLAN_GROWN_ARRAYS);
  for (let k = __length(grown); k > 0; k--) {
    if (__peek(grown, k) === __lowBits(array)) return true;
  }
  return false;
}

// The element goes straight to its place, and the array's length is folded as a maximum.
function storeAhead(array, index, value) {
  const block = __load(array, ARRAY_ELEMENTS);
  if (index >= __length(block)) return false;
  const isNew = __hasTag(__load(block, index + 1), TAG_HOLE);
  __store(block, index + 1, value);
  if (isNew) __record(FOLD_MAX, __lowBits(array) + ARRAY_LENGTH, index + 1);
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

// Saves an iteration that has reached its inner loop or its tail. The host reads the stack from the log.
function parkIteration(stackTop, base) {
  flushFolds();
  const saved = __allocate(KIND_BLOCK, stackTop - LANE_FRAME);
  __parkStack(saved);
  __record(FOLD_PARK, base, saved);
}
