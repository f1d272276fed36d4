// The clock, as a lane reads it. Iterations run out of order, so a reading is a token: it can give a
// duration or be compared with a deadline, but any use that would show the order ends the iteration.
// Its link has the reading as the operand, and what it would have been at the launch's start as the
// previous link.

// For this many milliseconds after a deadline, running iterations are told that it is still to come.
const DEADLINE_SLACK = 50;

function readClockInLane(clock) {
  const starts = __peek(__request(REQUEST_PLAN, undefined), PLAN_CLOCKS);
  if (starts === undefined) return clock === CLOCK_WALL ? __host.wallClock() : __host.now();
  const start = __peek(starts, clock);
  const live = start + (__host.steadyClock() - __peek(starts, CLOCK_STEADY));
  return clock === CLOCK_WALL ? newReading(__floor(live), __floor(start)) : newReading(live, start);
}

function newReading(live, atLaunch) {
  // An infinite deadline says nothing of the time.
  if (live - live !== 0) return live;
  const link = __allocate(KIND_BLOCK, LINK_ACCUMULATOR);
  __poke(link, LINK_PREVIOUS, atLaunch);
  __poke(link, LINK_TARGET, CLOCK_TARGET);
  __poke(link, LINK_OPERAND, live);
  __poke(link, LINK_FAMILY, FOLD_CLOCK);
  return tokenOf(link);
}

// The link of a reading. Any other value gives `undefined`.
function readingLink(value) {
  const link = __request(REQUEST_LINK, value);
  if (link === undefined || __lowBits(link) === EMPTY_BLOCK) return undefined;
  return __peek(link, LINK_FAMILY) === FOLD_CLOCK ? link : undefined;
}

// The operand beside a reading must be a plain number.
function requirePlainNumber(value, reading) {
  if (__request(REQUEST_LINK, value) !== undefined || !__isNumber(value)) refuseToken(reading);
}

function operateOnReading(left, right, opcode) {
  const first = readingLink(left);
  const second = readingLink(right);
  const reading = first === undefined ? right : left;
  if (opcode === OP_TO_NUMERIC || opcode === OP_TO_NUMBER) return reading;
  const subtracts = opcode === OP_SUBTRACT && first !== undefined;
  if (subtracts && second !== undefined) {
    return __peek(first, LINK_OPERAND) - __peek(second, LINK_OPERAND);
  }
  if (!subtracts && opcode !== OP_ADD) refuseToken(reading);
  const other = first === undefined ? left : right;
  requirePlainNumber(other, reading);
  const shift = subtracts ? -other : other;
  const link = first ?? second;
  return newReading(__peek(link, LINK_OPERAND) + shift, __peek(link, LINK_PREVIOUS) + shift);
}

function isRelated(left, right, opcode) {
  if (opcode === OP_JUMP_IF_LESS) return left < right;
  if (opcode === OP_JUMP_IF_LESS_EQUAL) return left <= right;
  return opcode === OP_JUMP_IF_GREATER ? left > right : left >= right;
}

// All iterations get the answer that held at the launch's start, which is the same in any order.
// Once that is out of date, the launch takes no more of them.
function compareReadings(left, right, unused, opcode) {
  const first = readingLink(left);
  const second = readingLink(right);
  if (first !== undefined && second !== undefined) {
    return isRelated(__peek(first, LINK_OPERAND), __peek(second, LINK_OPERAND), opcode);
  }
  const link = first ?? second;
  if (link === undefined) refuseToken(__request(REQUEST_LINK, left) === undefined ? right : left);
  const deadline = link === first ? right : left;
  requirePlainNumber(deadline, tokenOf(link));
  const live = __peek(link, LINK_OPERAND);
  const atLaunch = __peek(link, LINK_PREVIOUS);
  const answer =
    link === first ? isRelated(atLaunch, deadline, opcode) : isRelated(deadline, atLaunch, opcode);
  if (atLaunch <= deadline && live >= deadline) {
    if (live > deadline + DEADLINE_SLACK) refuseToken(tokenOf(link));
    __stackStore(LANE_IS_OVERDUE, true);
  }
  return answer;
}
