// `localeCompare` and `Intl` have ICU's order, for every script and locale.
const attempt = require("../node/attempt.cjs");

const sorted = (words, ...rest) =>
  words
    .split(" ")
    .sort((a, b) => a.localeCompare(b, ...rest))
    .join(" ");
attempt(
  () => sorted("か ア あ カ が ン"),
  () => sorted("їжак ігри єнот яма ґанок дім ёж ель"),
  () => sorted("万 丈 与 丐 丽 举 义 之 为 主 \uf900 \u8c48 龙 齐"),
  () => sorted("ωμέγα άλφα Βήτα 😀 € ß ss Æ z"),
  () => sorted("张 王 李 陈 阿", "zh"),
  () => sorted("ö z å a ä w v", "sv"),
  () => sorted("ch d h i c", ["cs", "en"]),
  () => sorted("ö z å a", ["xx", "tlh-Latn", "sv", "de"]),
  () => sorted("ö z å a", ["xx"]) + sorted("ö z å a", []),
  () => sorted("ñ o ng nz n", "tl") + sorted("č d c cz", "sh"),
  () => "a".localeCompare("b", ["sv", 1]),
  () => "a".localeCompare("b", ["sv", "?"]),
  () => sorted("㐀 丁 𠀀 龘 䶮 𠮷 吉 﨑 崎 \u{2f800} 丽 \u{30000} \u{323b0} \ud840"),
  () => sorted("Müller Mueller Muller Mufti", "de-u-co-phonebk"),
  () => sorted("Müller Mueller Muller Mufti", "de", { collation: "phonebk" }),
  () => sorted("a10 a9 A9", "en-u-kn"),
  () => sorted("a10 a9 A9", "en-u-kn", { numeric: false, caseFirst: "upper" }),
  () => sorted("a", "en_US") + "a".localeCompare("b", "en_US"),
  () => "a10 a9 é E".split(" ").sort(new Intl.Collator("en", { numeric: true }).compare),
  () => Intl.Collator(undefined, { sensitivity: "base" }).compare("É", "e"),
  () => new Intl.Collator("en", { sensitivity: "none" }),
  () => [1234567.891, "5000", 10n ** 21n].map(new Intl.NumberFormat().format),
  () => new Intl.NumberFormat("en-US", { minimumFractionDigits: 2 }).format(1),
  () => new Intl.NumberFormat(["en-GB", "de"]).format("12345678901234567891"),
  () => [1234.5, [2n]].toLocaleString("en", { minimumFractionDigits: 2 }),
  () => Float64Array.of(1234.56).toLocaleString([], { maximumFractionDigits: 1 }),
);
