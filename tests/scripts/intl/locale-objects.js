const KEYS = "language script region baseName calendar caseFirst collation hourCycle numeric numberingSystem";
for (const [tag, options] of [
  ["EN-latn-us"],
  ["zh-TW"],
  ["iw"],
  ["und-u-ca-islamicc"],
  ["es-419"],
  ["de-1996-u-co-phonebk-kn-x-private"],
  ["sr", { region: "me", script: "latn" }],
  ["fr-CA-u-hc-h12-x-own", { language: "de", calendar: "buddhist", hourCycle: "h23", numeric: false }],
  ["ja", { numberingSystem: "latn", caseFirst: "upper", numeric: true }],
]) {
  const locale = new Intl.Locale(tag, options);
  console.log(`${locale} ${locale.maximize()} ${locale.minimize()}`);
  console.log(KEYS.split(" ").map((key) => locale[key]).join());
}

const [german, swedish, turkish] = ["de", "sv", "tr"].map((tag) => new Intl.Locale(tag));
console.log(german, Intl.getCanonicalLocales([german, "sv"]), new Intl.NumberFormat(german).format(1234.5));
console.log((1234.5).toLocaleString(german), new Date(0).toLocaleDateString(german));
console.log("ä".localeCompare("z", swedish), "ä".localeCompare("z", [german]), "i".toLocaleUpperCase(turkish));
for (const values of [[], [""], ["en_US"], ["en", { region: "x" }], ["en", { hourCycle: "x" }]]) {
  try {
    new Intl.Locale(...values);
  } catch (error) {
    console.log(error.name, error.message);
  }
}
