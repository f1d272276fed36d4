// Turns terms into closures that backtrack, so that GPU lanes can match with no host call.
//
// A step is `(s, at, state)`. It tries its own term and then the next step, and gives the finished
// match or `undefined`. A state is a block that is copied and never changed. It starts like the
// host's reply for one match, and ends with the count and the start of each repeated group's turn.

function stateWith(state, word, value) {
  const copy = __allocate(KIND_BLOCK, __length(state));
  __copyWords(copy, 1, state, 1, __length(state));
  __poke(copy, word, value);
  return copy;
}

function setHolds(set, unit) {
  if (unit < ASCII_SIZE) return __unit(set.table, unit) > 0;
  return rangesHold(set.ranges, unit) !== set.isNegated;
}

function unitStep({ set, least, most, isLazy }, next) {
  const table = set.table;
  if (isLazy) {
    return (s, at, state) => {
      for (let count = 0; ; count++) {
        const match = count < least ? undefined : next(s, at + count, state);
        if (match !== undefined) return match;
        if (count === most || !setHolds(set, __unit(s, at + count))) return undefined;
      }
    };
  }
  return (s, at, state) => {
    let end = at;
    for (const limit = at + most; end < limit; end++) {
      const unit = __unit(s, end);
      if (__unit(table, unit) <= 0 && (unit < ASCII_SIZE || !setHolds(set, unit))) break;
    }
    for (at += least; end >= at; end--) {
      const match = next(s, end, state);
      if (match !== undefined) return match;
    }
  };
}

function assertionStep(kind, isMultiline, next) {
  if (kind === TERM_LINE_START || kind === TERM_LINE_END) {
    const offset = kind === TERM_LINE_START ? -1 : 0;
    return (s, at, state) => {
      const unit = __unit(s, at + offset);
      if (unit < 0 || (isMultiline && rangesHold(LINE_END_RANGES, unit))) return next(s, at, state);
    };
  }
  const { table } = newUnitSet(WORD_RANGES, false, false);
  return (s, at, state) => {
    const isBoundary = __unit(table, __unit(s, at - 1)) > 0 !== __unit(table, __unit(s, at)) > 0;
    if (isBoundary === (kind === TERM_BOUNDARY)) return next(s, at, state);
  };
}

function groupStep(plan, { kind, group, alternatives }, next) {
  if (kind !== TERM_GROUP) {
    const ahead = alternativesStep(plan, alternatives, (s, at, state) => state);
    return (s, at, state) => {
      const seen = ahead(s, at, state);
      if ((seen !== undefined) === (kind === TERM_AHEAD)) return next(s, at, seen ?? state);
    };
  }
  if (group === 0) return alternativesStep(plan, alternatives, next);
  const word = MATCHES_FIRST + 2 * group;
  const close = (s, at, state) => next(s, at, stateWith(state, word + 1, at));
  const inside = alternativesStep(plan, alternatives, close);
  return (s, at, state) => inside(s, at, stateWith(state, word, at));
}

function repeatedGroupStep(plan, term, next) {
  const { least, most, isLazy, groupsBefore, groupsAfter } = term;
  const countWord = ++plan.stateLength;
  const startWord = ++plan.stateLength;
  // Once there are enough turns, one that matches nothing does not count.
  const turn = groupStep(plan, term, (s, at, state) => {
    const count = __peek(state, countWord);
    if (count < least || at !== __peek(state, startWord)) return goOn(s, at, state, count + 1);
  });
  const goOn = (s, at, state, count) => {
    const mayStop = count >= least;
    let match = mayStop && isLazy ? next(s, at, state) : undefined;
    if (match === undefined && count < most) {
      const fresh = stateWith(state, countWord, count);
      __poke(fresh, startWord, at);
      __fillWords(
        fresh,
        MATCHES_FIRST + 2 * groupsBefore + 2,
        -1,
        2 * (groupsAfter - groupsBefore),
      );
      match = turn(s, at, fresh);
    }
    return match === undefined && mayStop && !isLazy ? next(s, at, state) : match;
  };
  return (s, at, state) => goOn(s, at, state, 0);
}

function termStep(plan, term, next) {
  if (term.kind === TERM_UNIT) return unitStep(term, next);
  if (term.alternatives === undefined) return assertionStep(term.kind, plan.isMultiline, next);
  const isOnce = term.least === 1 && term.most === 1;
  return isOnce ? groupStep(plan, term, next) : repeatedGroupStep(plan, term, next);
}

function alternativesStep(plan, alternatives, next) {
  const steps = [];
  for (let k = 0; k < alternatives.length; k++) {
    const terms = alternatives[k];
    let step = next;
    for (let t = terms.length - 1; t >= 0; t--) step = termStep(plan, terms[t], step);
    __append(steps, step);
  }
  if (steps.length === 1) return steps[0];
  return (s, at, state) => {
    for (let k = 0; k < steps.length; k++) {
      const match = steps[k](s, at, state);
      if (match !== undefined) return match;
    }
  };
}

// The term that every match starts with, or `undefined`.
function leadingTerm(alternatives) {
  if (alternatives.length > 1 || alternatives[0].length === 0) return undefined;
  const term = alternatives[0][0];
  if (term.least === 0) return undefined;
  return term.kind === TERM_GROUP ? leadingTerm(term.alternatives) : term;
}

// A function `(s, start)` that replies as the host's `regExpMatch` does.
function buildMatcher({ alternatives, groupCount, names }, flags) {
  const stride = 2 * groupCount + 2;
  const matchLength = MATCHES_FIRST - 1 + stride;
  const plan = { stateLength: matchLength, isMultiline: (flags & REGEXP_MULTILINE) !== 0 };
  const first = alternativesStep(plan, alternatives, (s, at, state) => {
    const match = __allocate(KIND_BLOCK, matchLength);
    __copyWords(match, 1, state, 1, matchLength);
    __poke(match, MATCHES_FIRST + 1, at);
    return match;
  });
  const blank = __allocate(KIND_BLOCK, plan.stateLength);
  __fillWords(blank, 1, -1, plan.stateLength);
  __poke(blank, MATCHES_STRIDE, stride);
  __store(blank, MATCHES_NAMES, names.length > 0 ? blockOfList(names) : undefined);

  const leading = leadingTerm(alternatives);
  const isAnchored = leading?.kind === TERM_LINE_START && !plan.isMultiline;
  const triesOnce = isAnchored || (flags & REGEXP_STICKY) !== 0;
  // Units for which this holds 0 cannot start a match.
  const starters = triesOnce ? "" : (leading?.set?.table ?? "");
  return (s, start) => {
    for (const length = __length(s), table = starters; start <= length; start++) {
      while (__unit(table, __unit(s, start)) === 0) start++;
      const match = first(s, start, blank);
      if (match !== undefined) {
        __poke(match, MATCHES_FIRST, start);
        return match;
      }
      if (triesOnce) break;
    }
    return null;
  };
}

function blockOfList(list) {
  const block = __allocate(KIND_BLOCK, list.length);
  __copyWords(block, 1, __load(list, ARRAY_ELEMENTS), 1, list.length);
  return block;
}
