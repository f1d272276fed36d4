// Writes patterns.txt: the locales that this node has, and what `Intl` needs of CLDR and ICU4X lacks.
//
//   npm install --prefix FOLDER cldr-{core,dates-full,numbers-full,units-full}@48.0.0
//   node record-patterns.mjs FOLDER
//
// A line has a locale, and the initials of the services that node has it for. If Lateral supports
// it, there follow another locale and, as JSON, the entries that differ from that one's.
//
// ICU4X has separators and the words for AM and PM too, but from CLDR 48.2, which changed some.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

// A language belongs here once its output has been compared with node's.
const LANGUAGES = `af ar bg bn ca cs da de el en es et fa fi fil fr he hi hr hu id is it ja ko lt lv
  ms nb nl no pl pt ro ru sk sl sr sv ta th tr uk und ur vi zh`.split(/\s+/);
// For these, node has some texts that neither CLDR's files nor ICU4X give.
const ODD_LOCALES = ["hi-Latn", "hi-Latn-IN", "pt-CV", "sr-Cyrl-ME", "zh-MY"];
const SERVICES = "Collator DateTimeFormat ListFormat NumberFormat PluralRules Segmenter".split(" ");
const STYLES = ["full", "long", "medium", "short"];
const CATEGORIES = ["zero", "one", "two", "few", "many", "other"];
// The units that `Intl` has and ICU4X lacks, or for some regions has wrong. Only English gets more than the first.
const UNITS = `percent bit byte celsius degree fahrenheit gigabit gigabyte kilobit kilobyte
  kilometer-per-hour liter liter-per-kilometer megabit megabyte meter-per-second mile-per-gallon
  mile-per-hour petabyte terabit terabyte`.split(/\s+/);
const APPENDED = { Era: "G", Year: "y", Month: "M", "Day-Of-Week": "E", Day: "d", Hour: "h" };
Object.assign(APPENDED, { Minute: "m", Second: "s", Timezone: "z" });

const pathOf = (file) => `${process.argv[2]}/node_modules/cldr-${file}.json`;
const read = (file) => JSON.parse(readFileSync(pathOf(file), "utf8"));
const readMain = (kind, tag, file) => read(`${kind}-full/main/${tag}/${file}`).main[tag];
const hasFiles = (tag) => existsSync(pathOf(`dates-full/main/${tag}/ca-gregorian`));
const byKey = ([a], [b]) => (a < b ? -1 : 1);
const shorten = (tag) => (tag.includes("-") ? tag.slice(0, tag.lastIndexOf("-")) : "und");

const parents = read("core/supplemental/parentLocales").supplemental.parentLocales.parentLocale;
const regionCurrencies = read("core/supplemental/currencyData").supplemental.currencyData.region;
const periodRules = read("core/supplemental/dayPeriods").supplemental.dayPeriodRuleSet;

// A text for each plural category and then any for exactly 1, or one text if they are all alike.
function forms(table, prefix) {
  const other = table[`${prefix}-count-other`];
  const texts = CATEGORIES.map((category) => table[`${prefix}-count-${category}`] ?? other);
  if (table[`${prefix}-count-1`]) texts.push(table[`${prefix}-count-1`]);
  return new Set(texts).size === 1
    ? other
    : texts.map((text) => (text === other ? 0 : text)).with(5, other);
}

// How a date and a time go together. For a few locales ICU's way is not that of CLDR's files.
function joinOf(tag, dateStyle) {
  const textOf = (styles) => {
    const parts = new Intl.DateTimeFormat(tag, { calendar: "gregory", ...styles }).formatToParts(0);
    return parts.map((part) => part.value).join("");
  };
  const [date, time] = [{ dateStyle }, { timeStyle: "medium" }];
  const form = textOf({ ...date, ...time })
    .replace(textOf(date), "{1}")
    .replace(textOf(time), "{0}");
  return form.replaceAll("'", "''").replace(/[a-z]+/gi, "'$&'");
}

// The currencies that the locale writes as their codes, although one that it inherits from does not.
function codesWithout(tag, currencyDisplay) {
  const key = currencyDisplay === "symbol" ? "symbol" : "symbol-alt-narrow";
  const symbolsOf = (tag) => readMain("numbers", sourceOf(tag), "currencies").numbers.currencies;
  const chain = [tag];
  while (chain.at(-1) !== "und") chain.push(parentOf(chain.at(-1)));
  const [own, ...inherited] = chain.map(symbolsOf);
  const isCode = (table, code) => (table[code]?.[key] ?? table[code]?.symbol ?? code) === code;
  const isLost = (code) => isCode(own, code) && !inherited.every((table) => isCode(table, code));
  return Object.keys(own).filter(isLost).join(" ") || undefined;
}

// The cities of the zones that have no long name in the locale, and so go by their offsets.
function unnamedZones(tag) {
  if (tag === "und") return "";
  const isUnnamed = (timeZone) => {
    const format = new Intl.DateTimeFormat(tag, { timeZone, timeZoneName: "long" });
    const parts = format.formatToParts(Date.UTC(2025, 6));
    return /\p{Nd}{2}/u.test(parts.find((part) => part.type === "timeZoneName").value);
  };
  const zones = Intl.supportedValuesOf("timeZone").filter(isUnnamed);
  return zones.map((zone) => zone.split("/").at(-1)).join(" ");
}

function dateEntries(tag) {
  const calendar = readMain("dates", tag, "ca-gregorian").dates.calendars.gregorian;
  const { fields } = readMain("dates", tag, "dateFields").dates;
  const { availableFormats, appendItems } = calendar.dateTimeFormats;
  const { gmtFormat, hourFormat } = readMain("dates", tag, "timeZoneNames").dates.timeZoneNames;
  const entries = {
    offsets: [gmtFormat, hourFormat],
    unnamed: unnamedZones(tag),
    dates: STYLES.map((style) => calendar.dateFormats[style]),
    times: STYLES.map((style) => calendar.timeFormats[style]),
    joins: STYLES.map((style) => joinOf(tag, style)),
  };
  for (const [skeleton, pattern] of Object.entries(availableFormats).sort(byKey)) {
    if (/^[GyMLEcdBhHmsvzZ]+$/.test(skeleton)) entries["=" + skeleton] = pattern;
  }
  for (const [item, letter] of Object.entries(APPENDED)) {
    const name = fields[item.toLowerCase()]?.displayName;
    entries["+" + letter] = appendItems[item].replace("{2}", `'${name}'`);
  }
  let owner = tag;
  while (!periodRules[owner]) owner = shorten(owner);
  const { abbreviated, wide, narrow } = calendar.dayPeriods.format;
  entries.halves = [abbreviated.am, abbreviated.pm];
  entries.periods = Object.entries(periodRules[owner])
    .filter(([name]) => name !== "midnight" && wide[name])
    .map(([name, { _at, _from = _at, _before = _at }]) => [
      ...[_from, _before].map((time) => parseInt(time)),
      ...[abbreviated, wide, narrow].map((names) => names[name]),
    ]);
  return entries;
}

function separatorsOf(tag, currency) {
  const format = new Intl.NumberFormat(tag, {
    style: "currency",
    currency,
    minimumFractionDigits: 1,
  });
  const parts = format.formatToParts(1e6);
  return ["decimal", "group"].map((type) => parts.find((part) => part.type === type).value);
}

// `tag` is the locale whose files hold the data for `name`.
function numberEntries(name, tag, defaultSystem) {
  const { numbers } = readMain("numbers", tag, "numbers");
  const entries = {};
  for (const display of ["symbol", "narrowSymbol"])
    entries[`no ${display}`] = codesWithout(tag, display);
  for (const system of new Set(["latn", defaultSystem])) {
    const of = (kind) => numbers[`${kind}-numberSystem-${system}`];
    const { decimal, group, percentSign, exponential, nan, currencyDecimal, currencyGroup } =
      of("symbols");
    const money = of("currencyFormats");
    const own = {
      symbols: [decimal, group, percentSign, exponential, nan, currencyDecimal, currencyGroup],
      decimal: of("decimalFormats").standard,
      percent: of("percentFormats").standard,
      standard: money.standard,
      accounting: money.accounting,
      named: forms(money, "unitPattern") ?? entries["latn named"],
      compact: Array.from({ length: 17 }, (_, k) =>
        forms(money.short?.standard ?? {}, 10n ** BigInt(k + 3)),
      ).filter(Boolean),
    };
    if (own.compact.length === 0) own.compact = entries["latn compact"];
    for (const [kind, value] of Object.entries(own)) entries[`${system} ${kind}`] = value;
  }
  const { currencies } = readMain("numbers", tag, "currencies").numbers;
  for (const [code, { pattern, decimal, group }] of Object.entries(currencies)) {
    if (pattern ?? decimal ?? group) entries[code] = [pattern, ...separatorsOf(name, code)];
  }
  // ICU gives every other currency the form of the one that the locale's region uses.
  const used = regionCurrencies[new Intl.Locale(name).region]?.flatMap(Object.entries);
  entries.otherCurrency = entries[used?.find(([, it]) => !it._to && !it._tender)?.[0]];
  const { units } = readMain("units", tag, "units");
  for (const unit of tag.startsWith("en") ? UNITS : ["percent"]) {
    for (const width of ["long", "short", "narrow"]) {
      const key = Object.keys(units[width]).find((key) => key.replace(/^\w+-/, "") === unit);
      entries[`${width}-${unit}`] = forms(units[width][key], "unitPattern");
    }
  }
  return entries;
}

// The locale whose files hold this one's data. `zh-TW` is short for `zh-Hant-TW`.
function sourceOf(tag) {
  if (hasFiles(tag)) return tag;
  const { language, script, region } = new Intl.Locale(tag).maximize();
  const longer = [`${language}-${script}-${region}`, `${language}-${script}`];
  return (tag.includes(script) ? undefined : longer.find(hasFiles)) ?? sourceOf(shorten(tag));
}

const parentOf = (tag) => (sourceOf(tag) === tag ? (parents[tag] ?? shorten(tag)) : sourceOf(tag));

const known = new Map();
function entriesOf(tag) {
  if (!known.has(tag)) {
    const format = new Intl.DateTimeFormat(tag, { hour: "numeric" });
    const { calendar, numberingSystem, hourCycle } = format.resolvedOptions();
    const usual = { calendar, numberingSystem, hourCycle: tag === "und" ? "h23" : hourCycle };
    const source = sourceOf(tag);
    known.set(tag, {
      ...usual,
      ...dateEntries(source),
      ...numberEntries(tag, source, numberingSystem),
    });
  }
  return known.get(tag);
}

function differences(tag) {
  if (tag === "und") return ["-", JSON.stringify(entriesOf(tag))];
  const parent = parentOf(tag);
  const base = servicesOf(parent) && isSupported(parent) ? parent : "und";
  const [own, inherited] = [tag, base].map(entriesOf);
  const differs = (key) => JSON.stringify(own[key]) !== JSON.stringify(inherited[key]);
  const keys = Object.keys({ ...own, ...inherited }).filter(differs);
  return [base, JSON.stringify(Object.fromEntries(keys.map((key) => [key, own[key] ?? null])))];
}

function servicesOf(tag) {
  const has = (name) => new Intl[name](tag).resolvedOptions().locale === tag;
  return SERVICES.filter(has)
    .map((name) => name[0])
    .join("");
}

const isSupported = (tag) => LANGUAGES.includes(tag.split("-")[0]) && !ODD_LOCALES.includes(tag);
const listed = [
  ...read("core/availableLocales").availableLocales.full,
  ...read("core/defaultContent").defaultContent,
  "no-NO",
];
const tags = new Set(listed.flatMap((tag) => [tag, tag.replace(/-[A-Z][a-z]{3}\b/, "")]));
const lines = [...tags].sort().flatMap((tag) => {
  const services = tag === "und" ? "-" : servicesOf(tag);
  return services ? [[tag, services, ...(isSupported(tag) ? differences(tag) : [])].join(" ")] : [];
});
const notice =
  "# Made by record-patterns.mjs from CLDR 48, © Unicode, Inc., under the Unicode License v3.";
writeFileSync(new URL("patterns.txt", import.meta.url), [notice, ...lines, ""].join("\n"));
