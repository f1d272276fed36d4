// Finds a locale's pattern for some fields of a date, by the rules of Unicode's report 35.
//
// A skeleton such as `yMMMd` names fields and their widths, and a pattern such as `d. MMM y` lays
// them out. A locale has patterns for some skeletons. The nearest is stretched to fit, and what it
// lacks is appended.
"use strict";

// The letters that can stand for each field, from the largest field to the smallest.
const FIELDS = ["G", "yY", "ML", "Ec", "d", "aB", "hKHk", "m", "s", "S", "zOvZ"];
const [YEAR, MONTH, WEEKDAY, PERIOD, HOUR, MINUTE, SECOND, FRACTION] = [1, 2, 3, 5, 6, 7, 8, 9];
const DATE_FIELDS = (1 << PERIOD) - 1;
const ALL_FIELDS = (1 << FIELDS.length) - 1;

// How far each letter is from the first of its field.
const DISTANCES = { Y: 16, L: 16, c: 32, B: 48, K: 16, H: 160, k: 176, O: 16, v: 32, Z: 14 };
const [MISSING_COST, EXTRA_COST] = [0x1000, 0x10000];

const PIECES = /'[^']*'|([a-zA-Z])\1*|[^'a-zA-Z]+/g;
const isField = (piece) => /^[a-zA-Z]/.test(piece);
const fieldOf = (piece) => FIELDS.findIndex((letters) => letters.includes(piece[0]));
const isNumeric = (piece) => /^([yYdhKHkmsS]|[MLc]{1,2}$)/.test(piece);

// Forms that look alike have ranks that are close. Numbers are positive, and names negative.
function rankOf(piece) {
  const distance = DISTANCES[piece[0]] ?? 0;
  if (isNumeric(piece)) return 256 + distance + piece.length;
  return -256 - distance - ({ 4: 4, 5: 1, 6: 2 }[piece.length] ?? 3);
}

// The piece for each field. An hour from 1 to 12 brings a period with it, and any other has none.
function parseSkeleton(text) {
  const pieces = FIELDS.map(() => undefined);
  for (const piece of text.match(PIECES).filter(isField)) pieces[fieldOf(piece)] = piece;
  if (pieces[MINUTE] && pieces[FRACTION]) pieces[SECOND] ??= "s";
  if (pieces[HOUR])
    pieces[PERIOD] = /[hK]/.test(pieces[HOUR]) ? (pieces[PERIOD] ?? "a") : undefined;
  return pieces;
}

// A skeleton without the widths of its numbers.
const baseOf = (skeleton) =>
  skeleton.map((it) => (it && (isNumeric(it) || /^[^ML]{1,3}$/.test(it)) ? it[0] : it)).join("");

// A lone field is its own pattern, and the styles serve too, unless the locale lists something better.
function candidatesOf(patterns) {
  const candidates = new Map();
  const add = (text, pattern, isListed) => {
    const skeleton = parseSkeleton(text);
    const base = baseOf(skeleton);
    if (!isListed && [...candidates.values()].some((it) => it.base === base)) return;
    const ranks = skeleton.map((piece) => (piece ? rankOf(piece) : 0));
    candidates.set(skeleton.join(""), { skeleton, base, ranks, pattern, isListed });
  };
  for (const pattern of [..."GyMEdaHmsSv", ...patterns.times, ...patterns.dates]) {
    add(pattern, pattern, false);
  }
  for (const [key, pattern] of Object.entries(patterns)) {
    if (key[0] === "=" && pattern) add(key.slice(1), pattern, true);
  }
  return [...candidates.values()].sort((a, b) => a.base.charCodeAt(0) - b.base.charCodeAt(0));
}

// `fields` has a bit for each field of `wanted` that counts, and `missing` for each that is not found.
function nearest(candidates, wanted, fields) {
  const ranks = wanted.map((piece, field) => (piece && fields & (1 << field) ? rankOf(piece) : 0));
  let best = { cost: Infinity };
  for (const candidate of candidates) {
    let [cost, missing] = [0, 0];
    for (let field = 0; field < ranks.length; field++) {
      const [own, other] = [ranks[field], candidate.ranks[field]];
      if (own !== 0 && other === 0) missing |= 1 << field;
      if (own !== other) cost += !own ? EXTRA_COST : !other ? MISSING_COST : Math.abs(own - other);
    }
    if (cost < best.cost || (cost === best.cost && missing > best.missing)) {
      best = { candidate, cost, missing };
    }
  }
  return best;
}

// Gives the pattern's fields the widths that are wanted, unless the locale has chosen for that width.
function stretch({ pattern, skeleton, isListed }, wanted) {
  return pattern.replace(PIECES, (piece) => {
    const field = isField(piece) ? fieldOf(piece) : -1;
    const asked = wanted[field]?.replace(/^E$/, "EEE");
    if (asked === undefined || field === MINUTE || field === SECOND) return piece;
    const listed = skeleton[field] ?? "";
    const isAsListed = listed.length === asked.length && isNumeric(listed) === isNumeric(asked);
    const keepsWidth = isListed && (isAsListed || isNumeric(piece) !== isNumeric(listed));
    const letter = [YEAR, MONTH, WEEKDAY, HOUR].includes(field) ? piece[0] : asked[0];
    return letter.repeat(keepsWidth ? piece.length : asked.length);
  });
}

const join = (form, first, second) => form.replace(/\{(\d)\}/g, (_, k) => [first, second][k]);

function patternWithAppendices(patterns, candidates, wanted, fields, point) {
  let { candidate, missing } = nearest(candidates, wanted, fields);
  let pattern = stretch(candidate, wanted);
  while (missing !== 0) {
    if (missing & (1 << FRACTION)) {
      if (!wanted[SECOND] || missing & (1 << SECOND)) return undefined;
      const withFraction = (piece) => (piece[0] === "s" ? piece + point + wanted[FRACTION] : piece);
      pattern = pattern.replace(PIECES, withFraction);
      missing &= ~(1 << FRACTION);
      continue;
    }
    const next = nearest(candidates, wanted, missing);
    const letter = FIELDS[31 - Math.clz32(missing & ~next.missing)]?.[0];
    if (!patterns["+" + letter]) return undefined;
    pattern = join(patterns["+" + letter], pattern, stretch(next.candidate, wanted));
    missing = next.missing;
  }
  return pattern;
}

// `point` goes before a fraction of a second. It gives `undefined` for fields that no rule joins.
function patternFor(patterns, candidates, skeleton, point) {
  const wanted = parseSkeleton(skeleton);
  const { candidate, cost } = nearest(candidates, wanted, ALL_FIELDS);
  if (cost < MISSING_COST) return stretch(candidate, wanted);
  const [date, time] = [DATE_FIELDS, ALL_FIELDS & ~DATE_FIELDS].map((fields) =>
    wanted.some((piece, field) => piece && fields & (1 << field))
      ? patternWithAppendices(patterns, candidates, wanted, fields, point)
      : "",
  );
  if (date === undefined || time === undefined) return undefined;
  if (date === "" || time === "") return date + time;
  const style = { 4: wanted[WEEKDAY] ? 0 : 1, 3: 2 }[wanted[MONTH]?.length] ?? 3;
  return join(patterns.joins[style], time, date);
}

module.exports = { PIECES, candidatesOf, isField, isNumeric, join, patternFor };
