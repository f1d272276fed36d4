const attempt = require("../node/attempt.cjs");

for (const locale of ["en", "en-GB", "de-CH", "fr-CA", "ru", "ar-EG", "zh-TW"]) {
  for (const style of ["long", "short", "narrow"]) {
    const always = new Intl.RelativeTimeFormat(locale, { style });
    const auto = new Intl.RelativeTimeFormat(locale, { style, numeric: "auto" });
    const counted = [-0, 1, -2, 5, 21, 1.0005, -12345.678].map((count) => always.format(count, "hours"));
    const worded = [[-2, "day"], [1.004, "week"], [0, "second"], [3, "quarter"], [-1, "years"]].map((pair) => auto.format(...pair));
    console.log(locale, style, [...counted, ...worded].join(" | "));
  }
}
const format = new Intl.RelativeTimeFormat("ar-EG-u-nu-latn");
console.log(format.resolvedOptions(), format.formatToParts(-1234.5, "days"), format.formatToParts(2, "month"));
console.log(Intl.RelativeTimeFormat.supportedLocalesOf(["pt-PT", "xx"]), `${format}`);
attempt(
  () => format.format(NaN, "day"),
  () => format.formatToParts(1, "decade"),
  () => format.format(1),
  () => new Intl.RelativeTimeFormat("en", { numeric: "never" }),
  () => Intl.RelativeTimeFormat(),
);
