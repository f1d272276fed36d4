// Operations on tokens. A token stands for a variable that earlier iterations are still changing,
// and each operation on it adds a link to a chain. Nothing takes effect until the chain is flushed.

const ELEMENT_BITS = 0xff << FOLD_ELEMENT_SHIFT;
function refuseToken(token) {
  __request(REQUEST_REFUSE, token);
}

// It has no link, so it can be passed around but never used.
function unusableToken() {
  return __fromBits(TAG_TOKEN, EMPTY_BLOCK);
}

function tokenOf(link) {
  return __fromBits(TAG_TOKEN, __lowBits(link));
}

// The link of a token that can be used. Any other value gives `undefined`.
function usableLink(value) {
  const link = __request(REQUEST_LINK, value);
  if (link === undefined) return undefined;
  if (__lowBits(link) === EMPTY_BLOCK || __peek(link, LINK_FAMILY) === FOLD_CLOCK) {
    refuseToken(value);
  }
  return link;
}

// Computing with a value converts it, which may throw or run the script's code even if the result
// is dropped. So the target is noted: in the lane for a register, whose root all lanes share, and
// in the root's operand for a heap place.
function extendChain(previous, operation, operand, family) {
  const target = __peek(previous, LINK_TARGET);
  if (family === FOLD_FOLLOW) {
    // What a follower has taken may be of any type.
    if ((operation & FOLD_MASK) !== FOLD_FOLLOW) refuseToken(tokenOf(previous));
  } else if (target < 0) {
    __stackStore(LANE_CONVERTED, (__stackLoad(LANE_CONVERTED) ?? 0) | (1 << target));
  } else if (__peek(previous, LINK_PREVIOUS) === undefined) {
    __poke(previous, LINK_OPERAND, true);
  }
  const link = __allocate(KIND_BLOCK, LINK_ACCUMULATOR);
  __poke(link, LINK_PREVIOUS, previous);
  __poke(link, LINK_TARGET, target);
  __poke(link, LINK_OPERATION, operation | (__peek(previous, LINK_OPERATION) & ELEMENT_BITS));
  __poke(link, LINK_OPERAND, operand);
  __poke(link, LINK_FAMILY, family);
  __poke(link, LINK_ACCUMULATOR, __peek(previous, LINK_ACCUMULATOR));
  return __fromBits(TAG_TOKEN, __lowBits(link));
}

// A chain that mixes families, such as a hash, would leave all the work to the host.
function combine(token, link, operation, operand, family) {
  const earlier = __peek(link, LINK_FAMILY);
  if (earlier !== FOLD_NONE) {
    if (earlier !== family) refuseToken(token);
    // A count in an inner loop would otherwise grow its chain by a link each turn.
    if (family === FOLD_ADD && __peek(link, LINK_ACCUMULATOR) >= 0 && isIntTerm(link)) {
      const sum = __hasTag(operand, TAG_INT) ? __peek(link, LINK_OPERAND) + operand : undefined;
      if (__hasTag(sum, TAG_INT)) {
        return extendChain(__peek(link, LINK_PREVIOUS), FOLD_ADD_MERGED, sum, family);
      }
    }
  }
  return extendChain(link, operation, operand, family);
}

function isIntTerm(link) {
  const operation = __peek(link, LINK_OPERATION) & FOLD_MASK;
  const adds =
    operation === FOLD_ADD || operation === FOLD_ADD_NUMBER || operation === FOLD_ADD_MERGED;
  return adds && __hasTag(__peek(link, LINK_OPERAND), TAG_INT);
}

function foldOperation(left, right, guard, opcode) {
  if (readingLink(left) !== undefined || readingLink(right) !== undefined) {
    return operateOnReading(left, right, opcode);
  }
  let link = usableLink(left);
  const comesFirst = link !== undefined;
  const token = comesFirst ? left : right;
  if (!comesFirst) link = usableLink(right);
  if (opcode === OP_TO_NUMERIC || opcode === OP_TO_NUMBER) {
    return extendChain(link, FOLD_CONVERT, 0, __peek(link, LINK_FAMILY));
  }
  let operand = comesFirst ? right : left;
  if (!__isNumber(operand)) {
    if (opcode !== OP_ADD || !comesFirst || !__hasTag(operand, TAG_STRING)) refuseToken(token);
    return combine(token, link, FOLD_ADD, flatten(operand), FOLD_ADD);
  }
  if (!__hasTag(operand, TAG_INT)) {
    // Only ints can go to an accumulator.
    const isWhole = operand !== 0 && (operand | 0) === operand;
    if (isWhole || opcode === OP_BIT_XOR) operand |= 0;
  }
  if (opcode === OP_ADD || opcode === OP_INCREMENT) {
    const operation = comesFirst && opcode === OP_ADD ? FOLD_ADD : FOLD_ADD_NUMBER;
    return combine(token, link, operation, operand, FOLD_ADD);
  }
  const family = commutativeFold(opcode, guard);
  const wraps = family === FOLD_OR && operand === 0;
  if (family !== FOLD_NONE && !wraps) return combine(token, link, family, operand, family);
  if (opcode === OP_SUBTRACT && comesFirst) {
    return combine(token, link, FOLD_ADD_NUMBER, -operand, FOLD_ADD);
  }
  // What is left keeps a sum or a product in range.
  let operation = FOLD_OR;
  if (opcode === OP_REMAINDER && comesFirst) operation = FOLD_REMAINDER;
  else if (opcode === OP_SHIFT_RIGHT_UNSIGNED && comesFirst && operand === 0)
    operation = FOLD_TO_UINT32;
  else if (!wraps) refuseToken(token);
  if (__peek(link, LINK_FAMILY) === FOLD_NONE && !wraps) refuseToken(token);
  return extendChain(link, operation, operand, __peek(link, LINK_FAMILY));
}

function commutativeFold(opcode, guard) {
  if (opcode === OP_BIT_XOR) return FOLD_XOR;
  // A guard holds a script's replacement for the `Math` function.
  if (opcode === OP_MIN && guard === undefined) return FOLD_MIN;
  if (opcode === OP_MAX && guard === undefined) return FOLD_MAX;
  if (opcode === OP_MULTIPLY) return FOLD_MULTIPLY;
  if (opcode === OP_BIT_OR) return FOLD_OR;
  return opcode === OP_BIT_AND ? FOLD_AND : FOLD_NONE;
}

// One assignment of `if (left < right) { … }`, where `relation` counts `<`, `<=`, `>`, `>=`. The
// compared variable comes first and makes a decision, which the other variables then follow.
function foldSelect(relation, left, right, taken, kept) {
  let compared = usableLink(right);
  const candidate = compared === undefined ? right : left;
  if (compared === undefined) {
    compared = usableLink(left);
    relation ^= 2;
  }
  let link = usableLink(kept);
  if (link === undefined && usableLink(taken) === compared) {
    // `best > x ? best : x` takes x if `x >= best`, unless one is NaN. The host checks the other.
    if (!__isNumber(candidate) || candidate !== candidate) refuseToken(taken);
    link = compared;
    relation ^= 3;
    const token = taken;
    taken = kept;
    kept = token;
  }
  if (!__isNumber(candidate)) refuseToken(tokenOf(compared));
  // The variable is not being folded. Storing this in it tells the host that it should be.
  if (link === undefined) return unusableToken();
  const selection = __request(REQUEST_LINK, __stackLoad(LANE_LAST_COMPARED));
  const decisions =
    selection === undefined ? 0 : __peek(selection, LINK_OPERATION) >> FOLD_NUMBER_SHIFT;
  if (link !== compared) return followDecision(kept, link, compared, taken, selection, decisions);
  const isCandidate =
    __isNumber(taken) &&
    __lowBits(taken) === __lowBits(candidate) &&
    __highBits(taken) === __highBits(candidate);
  if (!isCandidate || decisions >= 0x7fff) refuseToken(kept);
  const operation = (FOLD_SELECT + relation) | ((decisions + 1) << FOLD_NUMBER_SHIFT);
  const token = combine(kept, link, operation, candidate, FOLD_SELECT);
  __stackStore(LANE_LAST_COMPARED, token);
  return token;
}

function followDecision(token, link, compared, taken, selection, decision) {
  if (selection === undefined || __peek(selection, LINK_PREVIOUS) !== compared) refuseToken(token);
  // The host must see this decision, so it cannot go to an accumulator.
  __poke(selection, LINK_ACCUMULATOR, -1);
  return combine(token, link, FOLD_FOLLOW | (decision << FOLD_NUMBER_SHIFT), taken, FOLD_FOLLOW);
}
