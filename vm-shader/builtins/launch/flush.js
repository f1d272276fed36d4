// Folded heap places, and the end of an iteration, when each chain goes to an accumulator or to
// the log. The folded places that an iteration has used wait in an overlay, a list of these blocks:

const OVERLAY_NEXT = 1;
const OVERLAY_ADDRESS = 2;
const OVERLAY_ELEMENT = 3;
const OVERLAY_VALUE = 4;
// The root link, or `undefined` if the iteration wrote the place before it read it.
const OVERLAY_ROOT = 5;
// An iteration that writes more is using the places as scratch space, and searching would be slow.
const MAX_OVERLAY_LENGTH = 256;

function findOverlay(address, element) {
  let entry = __stackLoad(LANE_OVERLAY);
  for (let length = 0; entry !== undefined; length++) {
    if (__peek(entry, OVERLAY_ADDRESS) === address) {
      const other = __peek(entry, OVERLAY_ELEMENT);
      if (other === element) break;
      // Views of two types may overlap.
      if (other >> 3 !== element >> 3) refuseToken(unusableToken());
    }
    if (length === MAX_OVERLAY_LENGTH) refuseToken(unusableToken());
    entry = __peek(entry, OVERLAY_NEXT);
  }
  return entry;
}

function rootLink(address, element) {
  const ranges = __peek(__request(REQUEST_PLAN, undefined), PLAN_FOLDED_RANGES);
  let first = 1;
  for (let span = __length(ranges); span > 1; span -= span >> 1) {
    if (__peek(__peek(ranges, first + (span >> 1)), RANGE_START) <= address) first += span >> 1;
  }
  const range = __peek(ranges, first);
  let accumulator = __peek(range, RANGE_FIRST_ACCUMULATOR);
  if (accumulator >= 0) {
    const byte = ((address - __peek(range, RANGE_START)) << 3) | (element & 7);
    accumulator += byte >> __peek(range, RANGE_SHIFT);
  }
  if (element >> 3 !== __peek(range, RANGE_CLASS)) refuseToken(unusableToken());
  const link = __allocate(KIND_BLOCK, LINK_ACCUMULATOR);
  __poke(link, LINK_PREVIOUS, undefined);
  __poke(link, LINK_TARGET, address);
  __poke(link, LINK_OPERATION, element << FOLD_ELEMENT_SHIFT);
  __poke(link, LINK_OPERAND, false);
  __poke(link, LINK_FAMILY, FOLD_NONE);
  __poke(link, LINK_ACCUMULATOR, accumulator);
  return link;
}

function addOverlay(address, element, value, root) {
  const entry = __allocate(KIND_BLOCK, OVERLAY_ROOT);
  __poke(entry, OVERLAY_NEXT, __stackLoad(LANE_OVERLAY));
  __poke(entry, OVERLAY_ADDRESS, address);
  __poke(entry, OVERLAY_ELEMENT, element);
  __poke(entry, OVERLAY_VALUE, value);
  __poke(entry, OVERLAY_ROOT, root);
  __stackStore(LANE_OVERLAY, entry);
  return value;
}

// Reading a place twice gives the same token, which is how a selection knows its own variable.
function foldLoad(address, element) {
  const entry = findOverlay(address, element);
  if (entry !== undefined) return __peek(entry, OVERLAY_VALUE);
  const root = rootLink(address, element);
  return addOverlay(address, element, tokenOf(root), root);
}

function foldStore(address, element, value) {
  if (element !== 0) {
    // A typed array converts what it is given.
    const link =
      usableLink(value) ??
      usableLink(extendChain(rootLink(address, element), FOLD_SET, value, FOLD_SET));
    value = extendChain(link, FOLD_CONVERT, 1, __peek(link, LINK_FAMILY));
  }
  const entry = findOverlay(address, element);
  if (entry === undefined) addOverlay(address, element, value, undefined);
  else __poke(entry, OVERLAY_VALUE, value);
}

function flushFolds() {
  const roots = __peek(__request(REQUEST_PLAN, undefined), PLAN_FOLDED_REGISTERS);
  const converted = __stackLoad(LANE_CONVERTED) ?? 0;
  for (let k = __length(roots); k > 0; k--) {
    const root = __peek(roots, k);
    const target = __peek(root, LINK_TARGET);
    const slot = LANE_FRAME - target;
    const value = __stackLoad(slot);
    const isConverted = converted & (1 << target);
    if (__request(REQUEST_LINK, value) === root && !isConverted) continue;
    flushTarget(target, 0, value, isConverted);
    __stackStore(slot, __fromBits(TAG_TOKEN, __lowBits(root)));
  }
  let entry = __stackLoad(LANE_OVERLAY);
  for (; entry !== undefined; entry = __peek(entry, OVERLAY_NEXT)) {
    const element = __peek(entry, OVERLAY_ELEMENT) << FOLD_ELEMENT_SHIFT;
    const root = __peek(entry, OVERLAY_ROOT);
    const isConverted = root !== undefined && __peek(root, LINK_OPERAND);
    flushTarget(__peek(entry, OVERLAY_ADDRESS), element, __peek(entry, OVERLAY_VALUE), isConverted);
  }
  __stackStore(LANE_OVERLAY, undefined);
  __stackStore(LANE_CONVERTED, undefined);
  __stackStore(LANE_LAST_COMPARED, undefined);
}

// If the iteration has converted the target's old value, the host must see that it was harmless.
// An operation that combines values shows that. Without one, the log gets a `FOLD_CONVERT`.
function flushTarget(target, elementBits, value, isConverted) {
  let link = __request(REQUEST_LINK, value);
  if (link === undefined) {
    if (isConverted) __record(FOLD_CONVERT, target, 0);
    __record(FOLD_SET, target, value);
    return;
  }
  // One variable's history cannot become another's.
  if (__lowBits(link) === EMPTY_BLOCK || __peek(link, LINK_TARGET) !== target) refuseToken(value);
  if ((__peek(link, LINK_OPERATION) & ELEMENT_BITS) !== elementBits) refuseToken(value);
  // Links are taken newest first while their order cannot matter. If one then needs the log, the
  // host finds that both were used, and asks for everything in order.
  const accumulator = __peek(link, LINK_ACCUMULATOR);
  const whole = link;
  let hasTerm = false;
  while (accumulator >= 0) {
    const operation = __peek(link, LINK_OPERATION) & FOLD_MASK;
    if (operation === FOLD_NONE) {
      if (hasTerm) return;
      break;
    }
    if (operation !== FOLD_CONVERT) {
      const fold = unorderedFold(operation);
      const operand = __peek(link, LINK_OPERAND);
      if (fold === FOLD_NONE || !__hasTag(operand, TAG_INT)) break;
      if (__peek(link, LINK_ACCUMULATOR) < 0) break;
      __accumulate(fold, accumulator, operand);
      hasTerm = true;
    }
    link = __peek(link, LINK_PREVIOUS);
  }
  const family = __peek(whole, LINK_FAMILY);
  if ((family === FOLD_NONE || family === FOLD_FOLLOW) && isConverted) {
    __record(FOLD_CONVERT | elementBits, target, 0);
  }
  logChain(target, whole);
}

// What an accumulator can do in place of the operation, given an int.
function unorderedFold(operation) {
  if (operation <= FOLD_ADD_NUMBER || operation === FOLD_ADD_MERGED) return FOLD_ADD;
  if (operation === FOLD_XOR || operation === FOLD_MIN || operation === FOLD_MAX) return operation;
  if (operation < FOLD_SELECT || operation >= FOLD_FOLLOW) return FOLD_NONE;
  return operation < FOLD_SELECT + 2 ? FOLD_MIN : FOLD_MAX;
}

// Turns the chain around, since the log wants the oldest link first.
function logChain(target, link) {
  let later = undefined;
  while (__peek(link, LINK_PREVIOUS) !== undefined) {
    const previous = __peek(link, LINK_PREVIOUS);
    __poke(link, LINK_PREVIOUS, later);
    later = link;
    link = previous;
  }
  for (; later !== undefined; later = __peek(later, LINK_PREVIOUS)) {
    __record(__peek(later, LINK_OPERATION), target, __peek(later, LINK_OPERAND));
  }
}
