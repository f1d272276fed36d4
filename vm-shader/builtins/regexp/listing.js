// Runs a matcher's instructions from the heap. Program memory never dies, so once a script has made
// very many patterns, the host gives a new one as a listing, which the collector can free.

// A listing is a block of two. Its frame is a block of the registers and then the constants, and
// its code has four ints for each instruction: the opcode, `a`, `B` and `C`. Each operand is a word
// of the frame or, for a jump, of the code.
const LISTING_FRAME = 1;
const LISTING_CODE = 2;
// What the opcode of a jump has added to it if its condition is inverted.
const LISTING_INVERTED = 256;

// A pattern that has been given about this many units of text is worth linking after all.
const HOT_PATTERN_UNITS = 20000;
const UNITS_A_CALL = 50;

function listingMatcher(listing, pattern, flagBits) {
  let linked;
  let unitsLeft = HOT_PATTERN_UNITS;
  return (s, start, wantsGroups) => {
    if (unitsLeft > 0 && !__inLane()) {
      unitsLeft -= UNITS_A_CALL + __max(__length(s) - start, 0);
      const reply = unitsLeft > 0 ? undefined : __host.compilePattern(pattern, flagBits, true);
      if (__hasTag(reply, TAG_OBJECT)) linked = reply;
    }
    if (linked !== undefined) return linked(s, start, wantsGroups);
    return runListing(listing, s, start, wantsGroups);
  };
}

function runListing(listing, s, start, wantsGroups) {
  const code = __peek(listing, LISTING_CODE);
  const blank = __peek(listing, LISTING_FRAME);
  const frame = __allocate(KIND_BLOCK, __length(blank));
  __copyWords(frame, 1, blank, 1, __length(blank));
  __store(frame, FRAME_ARGUMENTS + 1, s);
  __store(frame, FRAME_ARGUMENTS + 2, start);
  __store(frame, FRAME_ARGUMENTS + 3, wantsGroups);
  for (let pc = 1; ;) {
    const op = __peek(code, pc);
    const a = __peek(code, pc + 1);
    const b = __peek(frame, __peek(code, pc + 2));
    const c = __peek(frame, __peek(code, pc + 3));
    pc += 4;
    switch (op & ~LISTING_INVERTED) {
      case OP_JUMP_IF_SAME:
        if ((b === c) === op < LISTING_INVERTED) pc = a;
        break;
      case OP_GET_UNIT:
        __poke(frame, a, __unit(b, c));
        break;
      case OP_ADD:
        __poke(frame, a, (b + c) | 0);
        break;
      case OP_MOVE:
        __store(frame, a, b);
        break;
      case OP_JUMP_IF_LESS:
        if (b < c === op < LISTING_INVERTED) pc = a;
        break;
      case OP_JUMP_IF_GREATER:
        if (b > c === op < LISTING_INVERTED) pc = a;
        break;
      case OP_JUMP_IF_TRUTHY:
        if (b === op < LISTING_INVERTED) pc = a;
        break;
      case OP_JUMP:
        pc = a;
        break;
      case OP_RETURN:
        return b;
      case OP_POKE:
        __store(b, c, __peek(frame, a));
        break;
      case OP_COPY_WORDS:
        // It only ever copies the start of the backtracking stack.
        __copyWords(__peek(frame, a), 1, __peek(frame, a + 2), 1, __peek(frame, a + 4));
        break;
      default:
        __store(frame, a, listedResult(op, b, c));
    }
  }
}

function listedResult(op, b, c) {
  switch (op) {
    case OP_SHIFT_RIGHT:
      return b >> c;
    case OP_BIT_AND:
      return b & c;
    case OP_BIT_OR:
      return b | c;
    case OP_BIT_XOR:
      return b ^ c;
    case OP_SHIFT_LEFT:
      return b << c;
    case OP_CELL_LENGTH:
      return __length(b);
    case OP_PEEK:
      return __peek(b, c);
    case OP_LOW_BITS:
      return __lowBits(b);
    case OP_ALLOCATE:
      return __allocate(KIND_BLOCK, c);
  }
  throwUnsupported(`opcode ${op} in a pattern's listing`);
}
