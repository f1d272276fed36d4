// `Intl.DateTimeFormat` and the `toLocale…` methods of dates.
const attempt = require("../node/attempt.cjs");

const date = new Date(Date.UTC(2024, 6, 5, 0, 4, 9, 70));
const clock = { hour: "2-digit", minute: "2-digit" };
for (const [locale, options] of [
  ["de-DE"],
  ["en-GB", { month: "2-digit", day: "numeric" }],
  ["en-US", { dateStyle: "full", timeStyle: "full", timeZone: "America/New_York" }],
  ["en-US", { dateStyle: "medium", timeStyle: "short", hour12: false }],
  ["en-US", { ...clock, second: "2-digit", fractionalSecondDigits: 2, hourCycle: "h23" }],
  ["en-US", { hour: "numeric", dayPeriod: "long", timeZone: "Asia/Tokyo" }],
  ["en-US", { era: "long", year: "2-digit", day: "numeric" }],
  ["default", { month: "long" }],
  ["fr", { ...clock, timeZone: "America/St_Johns", timeZoneName: "shortOffset" }],
  ["it", { ...clock, timeZone: "Europe/Istanbul", timeZoneName: "long" }],
  ["ru", { weekday: "long", month: "long", day: "numeric", ...clock }],
  ["ru", { month: "long", year: "numeric" }],
  ["ar-EG", { dateStyle: "long" }],
  ["ko", clock],
  ["zh-TW", { dateStyle: "long", timeStyle: "medium" }],
]) {
  console.log(locale, new Intl.DateTimeFormat(locale, options).format(date));
  console.log(" ", date.toLocaleString(locale, options));
}

const indian = new Intl.DateTimeFormat("en-IN", { ...clock, timeZone: "asia/kolkata" });
attempt(
  () => indian.formatToParts(date),
  () => indian.resolvedOptions(),
  () => Intl.DateTimeFormat().resolvedOptions(),
  () => [date.toLocaleDateString("sv"), date.toLocaleTimeString("ja", { timeZone: "Asia/Tokyo" })],
  () => new Date(-1e14).toLocaleDateString("en", { era: "short" }),
  () => [date, 1e3].toLocaleString("fi"),
  () => new Date(NaN).toLocaleString("de"),
  () => indian.format(NaN),
  () => date.toLocaleString("en", { timeZone: "Mars/Olympus" }),
  () => date.toLocaleDateString("en", { timeStyle: "short" }),
  () => new Intl.DateTimeFormat("en", { dateStyle: "short", year: "numeric" }),
  () => date.toLocaleTimeString("en", { hour: "long" }),
);
