// Writes a time by a pattern, in the Gregorian calendar.
"use strict";

const { throwUnsupported } = require("./errors");
const { PIECES, isField, isNumeric } = require("./intl-date-patterns");
const { digitWriter, host } = require("./intl-locales");
const { addPart } = require("./intl-service");
const { zoneWriter } = require("./intl-zones");

// The places in what `fieldsOfTime` gives.
const [YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MILLISECOND, WEEKDAY] = [0, 1, 2, 3, 4, 5, 6, 7];

// For each letter, the type of its part, and its number or the index of its name.
const LETTERS = {
  G: ["era", (fields) => (fields[YEAR] > 0 ? 1 : 0)],
  y: ["year", (fields) => (fields[YEAR] > 0 ? fields[YEAR] : 1 - fields[YEAR])],
  M: ["month", (fields) => fields[MONTH]],
  L: ["month", (fields) => fields[MONTH]],
  E: ["weekday", (fields) => fields[WEEKDAY]],
  c: ["weekday", (fields) => fields[WEEKDAY]],
  d: ["day", (fields) => fields[DAY]],
  a: ["dayPeriod", (fields) => (fields[HOUR] < 12 ? 0 : 1)],
  B: ["dayPeriod"],
  h: ["hour", (fields) => fields[HOUR] % 12 || 12],
  K: ["hour", (fields) => fields[HOUR] % 12],
  H: ["hour", (fields) => fields[HOUR]],
  k: ["hour", (fields) => fields[HOUR] || 24],
  m: ["minute", (fields) => fields[MINUTE]],
  s: ["second", (fields) => fields[SECOND]],
  S: ["fractionalSecond"],
  z: ["timeZoneName"],
  O: ["timeZoneName"],
};

// ICU4X's codes for the widths of names. An "s" marks the form of a name that stands alone.
function namesFor(tag, piece) {
  const width = { 4: "5", 5: "4", 6: "6" }[piece.length] ?? "3";
  const alone = { L: "M", c: "E" }[piece[0]];
  return host.dateNames(tag, alone ?? piece[0], alone ? width + "s" : width);
}

// A period is `[first hour, end, short name, long name, narrow name]`. Noon has no length, and holds
// only if the pattern shows no minutes or seconds past it.
function periodWriter(periods, piece, pieces) {
  const width = { 4: 3, 5: 4 }[piece.length] ?? 2;
  const shows = (letter) => pieces.some((it) => it[0] === letter);
  const [showsMinutes, showsSeconds] = [shows("m"), shows("s")];
  return (fields) => {
    const hour = fields[HOUR];
    const isExact = !(showsMinutes && fields[MINUTE]) && !(showsSeconds && fields[SECOND]);
    const isAt = ([first, end]) => isExact && first === hour && end === hour;
    const isWithin = ([first, end]) =>
      first <= end ? first <= hour && hour < end : first <= hour || hour < end;
    return (periods.find(isAt) ?? periods.find(isWithin))[width];
  };
}

// Gives a function from a time and its zone to parts.
function newDateWriter(tag, patterns, digits, pattern) {
  const inSystem = digitWriter(digits);
  const pieces = pattern.match(PIECES);

  function writerOf(piece) {
    const [letter, width] = [piece[0], piece.length];
    const [type, valueOf] = LETTERS[letter] ?? throwUnsupported(`the date pattern ${pattern}`);
    if (type === "timeZoneName") return zoneWriter(tag, patterns, piece, inSystem);
    if (letter === "B") return periodWriter(patterns.periods, piece, pieces);
    if (letter === "S") {
      return (fields) => inSystem(`${fields[MILLISECOND]}`.padStart(3, "0").slice(0, width));
    }
    if (!isNumeric(piece)) {
      const names = letter === "a" ? patterns.halves : namesFor(tag, piece);
      return (fields) => names[valueOf(fields)];
    }
    const [first, span] = [type === "month" ? 1 : 0, piece === "yy" ? 100 : Infinity];
    return (fields) => inSystem(`${(valueOf(fields) + first) % span}`.padStart(width, "0"));
  }

  const steps = pieces.map((piece) => {
    if (isField(piece)) return { write: writerOf(piece), type: LETTERS[piece[0]][0] };
    const text = piece === "''" ? "'" : piece.replaceAll("'", "");
    return { write: () => text, type: "literal" };
  });

  return (time, zone) => {
    const offset = zone.offsetAt(time);
    const fields = host.fieldsOfTime(time + offset);
    const parts = [];
    for (let k = 0; k < steps.length; k++) {
      addPart(parts, steps[k].type, steps[k].write(fields, time, zone, offset));
    }
    return parts;
  };
}

exports.newDateWriter = newDateWriter;
