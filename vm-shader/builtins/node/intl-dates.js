// `Intl.DateTimeFormat`, and the `toLocale…` methods of dates.
"use strict";

const { throwUnsupported } = require("./errors");
const { newDateWriter } = require("./intl-date-parts");
const { PIECES, candidatesOf, isField, join, patternFor } = require("./intl-date-patterns");
const locales = require("./intl-locales");
const { Options, defineService, textOfParts } = require("./intl-service");
const { zoneNamed } = require("./intl-zones");

const { canonicalList, chooseLocale, host, nameWith, numberingSystemOf, patternsOf } = locales;

const LATEST_TIME = 8.64e15;
const STYLES = ["full", "long", "medium", "short"];
const HOUR_LETTERS = { h11: "K", h12: "h", h23: "H", h24: "k" };
const CYCLES = Object.keys(HOUR_LETTERS);
const CALENDARS =
  /^(buddhist|chinese|coptic|dangi|ethio(aa|pic)|gregory|hebrew|indian|islamic.*|iso8601|japanese|persian|roc)$/;

const names = (letter, short = letter) => ({
  narrow: letter.repeat(5),
  long: letter.repeat(4),
  short,
});
const numbers = (letter) => ({ "2-digit": letter + letter, numeric: letter });

// What each value of an option is in a skeleton.
const COMPONENTS = Object.entries({
  weekday: names("E"),
  era: names("G", "GGG"),
  year: numbers("y"),
  month: { ...names("M", "MMM"), ...numbers("M") },
  day: numbers("d"),
  dayPeriod: names("B"),
  hour: numbers("h"),
  minute: numbers("m"),
  second: numbers("s"),
  fractionalSecondDigits: { 1: "S", 2: "SS", 3: "SSS" },
  timeZoneName: {
    long: "zzzz",
    short: "z",
    longOffset: "OOOO",
    shortOffset: "O",
    longGeneric: "vvvv",
    shortGeneric: "v",
  },
}).map(([name, pieces]) => ({ name, pieces, choices: Object.keys(pieces) }));

// The function that needs at least one of some fields, and those that it shows otherwise.
const [DATE_FIELDS, TIME_FIELDS] = [/[EyMd]/, /[BhmsS]/];
const KINDS = {
  format: { needs: [DATE_FIELDS, TIME_FIELDS], usual: "yMd" },
  toLocaleString: { needs: [DATE_FIELDS, TIME_FIELDS], usual: "yMdhms" },
  toLocaleDateString: { needs: [DATE_FIELDS], usual: "yMd", refuses: "timeStyle" },
  toLocaleTimeString: { needs: [TIME_FIELDS], usual: "hms", refuses: "dateStyle" },
};

const [layouts, candidateLists] = [locales.newMemory(), locales.newMemory()];

// Its hours are `h` whatever the cycle.
function readSkeleton(options) {
  let skeleton = "";
  for (let k = 0; k < COMPONENTS.length; k++) {
    const { name, pieces, choices } = COMPONENTS[k];
    const value = pieces[1] ? options.count(name, 1, 3) : options.choice(name, choices);
    if (value !== undefined) skeleton += pieces[value];
  }
  return skeleton;
}

function readFields(options, kind) {
  const skeleton = readSkeleton(options);
  options.choice("formatMatcher", ["best fit", "basic"]);
  const styles = {
    dateStyle: options.choice("dateStyle", STYLES),
    timeStyle: options.choice("timeStyle", STYLES),
  };
  if (skeleton.includes("v")) throwUnsupported("generic names of time zones");
  if (!styles.dateStyle && !styles.timeStyle) {
    const isEnough = kind.needs.some((fields) => fields.test(skeleton));
    return { skeleton: isEnough ? skeleton : skeleton + kind.usual };
  }
  if (styles[kind.refuses]) throw new TypeError(`Invalid option : ${kind.refuses}`);
  if (skeleton === "") return styles;
  const { name } = COMPONENTS.find(({ name }) => options.given[name] !== undefined);
  throw new TypeError(
    `Can't set option ${name} when ${styles.dateStyle ? "dateStyle" : "timeStyle"} is used`,
  );
}

// In node 20, `hour12` keeps whether the locale's hours start at 0 or at 1. So midnight may be 24:00.
function cycleFor(usual, isHour12) {
  const startsAtZero = usual === "h11" || usual === "h23";
  if (isHour12) return startsAtZero ? "h11" : "h12";
  return startsAtZero ? "h23" : "h24";
}

function newLayout(tag, patterns, system, { skeleton, dateStyle, timeStyle }, cycle) {
  const [digits] = host.numberSymbols(tag, system);
  const [point] = patterns[`${system} symbols`];
  const hour = HOUR_LETTERS[cycle];
  const inCycle = (pattern) =>
    pattern.replace(PIECES, (piece) => (/^[hHkK]/.test(piece) ? hour.repeat(piece.length) : piece));
  const matching = (fields) => {
    const candidates = candidateLists(tag, () => candidatesOf(patterns));
    const found = patternFor(patterns, candidates, inCycle(fields), point);
    return inCycle(found ?? throwUnsupported(`a date format with just the fields ${fields}`));
  };
  const styled = () => {
    const [dateIndex, timeIndex] = [STYLES.indexOf(dateStyle), STYLES.indexOf(timeStyle)];
    const [date, time] = [patterns.dates[dateIndex], patterns.times[timeIndex]];
    const whole = date && time ? join(patterns.joins[dateIndex], time, date) : (date ?? time);
    if (inCycle(whole) === whole) return whole;
    const fields = whole.match(PIECES).filter((piece) => isField(piece) && !/[aB]/.test(piece));
    return matching(fields.join(""));
  };
  const pattern = skeleton ? matching(skeleton) : styled();
  return { pattern, write: newDateWriter(tag, patterns, digits, pattern) };
}

// The options that would ask for what the pattern has. As in node, letters in its literals count.
function componentsOf(pattern) {
  const hour = [..."HhkK"].find((letter) => pattern.includes(letter));
  const standard = pattern.replace(/[HhkKLb]|c{3,}/g, (it) => {
    if (it === "L") return pattern.includes("M") ? "" : "M";
    return it === "b" ? "B" : it[0] === "c" ? "E".repeat(it.length) : it === hour ? "h" : " ";
  });
  const entries = COMPONENTS.map(({ name, pieces, choices }) => {
    const isShown = (choice) => standard.includes(pieces[choice]);
    return [name, pieces[1] ? +choices.findLast(isShown) || undefined : choices.find(isShown)];
  });
  return Object.fromEntries(entries);
}

function timeOf(date) {
  const time = date === undefined ? Date.now() : Math.trunc(+date) + 0;
  if (!(Math.abs(time) <= LATEST_TIME)) throw new RangeError("Invalid time value");
  return time;
}

function newDateTimeFormat(requested, options, kind = KINDS.format) {
  options.checkMatcher();
  const [wantedCalendar, wantedSystem] = [
    options.keyword("calendar"),
    options.keyword("numberingSystem"),
  ];
  const isHour12 = options.flag("hour12");
  const wantedCycle = options.choice("hourCycle", CYCLES);
  const zone = zoneNamed(options.text("timeZone"));
  const fields = readFields(options, kind);

  const locale = chooseLocale("DateTimeFormat", requested);
  const patterns = patternsOf("DateTimeFormat", locale);
  const { ca, hc } = locale.keywords;
  const isCalendar = (name) => name !== undefined && CALENDARS.test(name);
  const calendar = [wantedCalendar, ca].find(isCalendar) ?? patterns.calendar;
  if (calendar !== "gregory") locales.refuseLocale(`the calendar "${calendar}"`, locale);
  const numberingSystem = numberingSystemOf(locale, patterns, wantedSystem);
  const usualCycle = CYCLES.includes(hc) ? hc : patterns.hourCycle;
  const cycle =
    isHour12 === undefined ? (wantedCycle ?? usualCycle) : cycleFor(patterns.hourCycle, isHour12);

  // ICU then makes its own patterns for the styles, whose widths are not known here.
  if (fields.timeStyle && usualCycle !== patterns.hourCycle) {
    throwUnsupported("timeStyle with -u-hc in the locale. Use the hourCycle option");
  }

  const key = `${locale.tag} ${numberingSystem} ${cycle} ${Object.values(fields)}`;
  const { pattern, write } = layouts(key, () =>
    newLayout(locale.tag, patterns, numberingSystem, fields, cycle),
  );
  const formatToParts = (date) => write(timeOf(date), zone);
  return {
    // Node keeps the narrow spaces of CLDR only in parts.
    format: (date) => textOfParts(formatToParts(date)).replaceAll("\u202f", " "),
    formatToParts,
    resolved() {
      const hasHours = fields.timeStyle !== undefined || fields.skeleton?.includes("h");
      return {
        locale: nameWith(locale, { ca: calendar, hc: cycle, nu: numberingSystem }),
        calendar,
        numberingSystem,
        timeZone: zone.id || undefined,
        hourCycle: hasHours ? cycle : undefined,
        hour12: hasHours ? cycle === "h11" || cycle === "h12" : undefined,
        ...(fields.skeleton ? componentsOf(pattern) : fields),
      };
    },
  };
}

exports.DateTimeFormat = defineService("DateTimeFormat", newDateTimeFormat, {
  bound: "format",
  methods: ["formatToParts"],
  missing: "formatRange formatRangeToParts",
});

exports.formatDate = (time, method, tags, given) => {
  const options = new Options("Date.prototype." + method, given);
  return newDateTimeFormat(canonicalList(tags), options, KINDS[method]).format(time);
};
