// Puts a number's text together from its locale's symbols and patterns, as ICU does.
//
// A template is a list of parts, in which those of the types "number" and "sign" are to be filled in.
"use strict";

const { throwUnsupported } = require("./errors");
const { decimalOf, rounded, scaled, shownDigits } = require("./intl-digits");
const { digitWriter, host, refuseLocale } = require("./intl-locales");
const { addPart } = require("./intl-service");

const CATEGORIES = ["zero", "one", "two", "few", "many", "other"];
const [ONE, OTHER, EXACTLY_ONE] = [1, 5, 6];
const NUMBER = { type: "number", value: "" };
const SIGN = { type: "sign", value: "" };

// Spaces and marks of direction at either end of a part are literals.
function trimmedParts(type, text) {
  const blank =
    /^([\s\u061c\u200e\u200f\u202a-\u202e]*)(.*?)([\s\u061c\u200e\u200f\u202a-\u202e]*)$/s;
  const [, before, value, after] = blank.exec(text);
  const parts = [];
  addPart(parts, "literal", before);
  addPart(parts, type, value);
  addPart(parts, "literal", after);
  return parts;
}

// For a text such as `{0} km`, whose words are parts of the type.
function templateOfText(type, text) {
  const [before, after] = text.split("{0}").map((words) => trimmedParts(type, words));
  return after ? [...before, NUMBER, ...after] : before;
}

// For one half of a pattern such as `¤#,##0.00;(¤#,##0.00)`. `symbols` has the parts for ¤ and %.
function templateOfPattern(pattern, symbols, wordType) {
  const pieces = pattern.match(/[#0][#0,.]*(?<!\.)|[¤%-]|(?:'[^']*'|[^#0¤%'-])+/g);
  const template = pieces.flatMap((piece) => {
    if (/^[#0]/.test(piece)) return [NUMBER];
    return piece === "-"
      ? [SIGN]
      : (symbols[piece] ?? trimmedParts(wordType, piece.replaceAll("'", "")));
  });
  // A currency's letters do not touch a digit.
  const at = template.indexOf(NUMBER);
  const touches = (part, end) => part?.type === "currency" && end.test(part.value);
  const space = { type: "space", value: "\xa0" };
  if (at >= 0 && touches(template[at + 1], /^[^\p{S}\p{Z}]/u)) template.splice(at + 1, 0, space);
  if (touches(template[at - 1], /[^\p{S}\p{Z}]$/u)) template.splice(at, 0, space);
  return template;
}

// The templates for a number with no sign, with a minus and with a plus.
function signedTemplates(pattern, symbols, wordType = "literal") {
  const [plain, own] = pattern.split(";").map((it) => templateOfPattern(it, symbols, wordType));
  const prefixed = [SIGN, ...plain];
  return [plain, own ?? prefixed, own?.includes(SIGN) ? own : prefixed];
}

// Plural forms are listed in the order of `CATEGORIES`, and then for exactly 1. The table of patterns
// has 0 for a form that is as for "other", and only a text if all are alike.
function formsOf(forms) {
  const form = (k) => (typeof forms === "string" ? forms : forms[k] || forms[OTHER]);
  return [...CATEGORIES.keys()]
    .map(form)
    .concat(Array.isArray(forms) ? forms.slice(EXACTLY_ONE) : []);
}

// The words around the whole number, in each plural form.
function outerTemplates(locale, patterns, system, settings) {
  const { style, currency, notation } = settings;
  if (settings.currencyDisplay === "name") {
    const names = host.currencyTexts(locale.tag, currency, "name");
    return formsOf(patterns[`${system} named`]).map((pattern, k) =>
      templateOfText(
        "currency",
        pattern.replace("{1}", () => names?.[k] ?? currency),
      ),
    );
  }
  const { unit = style === "percent" ? style : undefined, unitDisplay = "short" } = settings;
  const hasPercentSign = unit === "percent" && unitDisplay !== "long" && notation !== "compact";
  if (unit === undefined || hasPercentSign) return undefined;
  const name = `${unitDisplay}-${unit}`;
  const forms = patterns[name] ?? host.unitPatterns(locale.tag, name);
  if (!forms) refuseLocale(`the unit "${unit}"`, locale);
  return formsOf(forms)
    .slice(0, EXACTLY_ONE)
    .map((form) => templateOfText("unit", form));
}

// Rows of the least power of ten that the row is for, the power that it divides by, and its templates.
function compactRows(locale, moneyPatterns, display, symbols) {
  const row = (least, power, forms) => ({
    least,
    power,
    forms: forms.map((form) =>
      form === "0" ? undefined : signedTemplates(form, symbols, "compact"),
    ),
  });
  if (moneyPatterns) {
    return moneyPatterns.map(formsOf).map((forms, k) => {
      const zeros = /0+/.exec(forms[OTHER])[0].length;
      return row(k + 3, forms[OTHER] === "0" ? 0 : k + 4 - zeros, forms);
    });
  }
  const patternOf = (text) =>
    text
      .split("{0}")
      .map((words) => words && `'${words}'`)
      .join("0");
  // The host gives a form for exactly 1 even where the language has none.
  const withoutRepeat = (forms) =>
    forms[EXACTLY_ONE] === forms[ONE] || forms[EXACTLY_ONE] === forms[OTHER]
      ? forms.slice(0, -1)
      : forms;
  const rows = host.compactPatterns(locale.tag, display);
  return rows.map(([least, power, forms]) =>
    row(least, power, withoutRepeat(forms).map(patternOf)),
  );
}

// Gives a function from a value to its parts.
function newNumberWriter(locale, patterns, system, settings) {
  const { style, currency, currencyDisplay, notation, signDisplay, useGrouping } = settings;
  const [digits, minus, plus, usualLead] = host.numberSymbols(locale.tag, system);
  const [usualPoint, usualComma, percent, exponentMark, nan, moneyPoint, moneyComma] =
    patterns[`${system} symbols`];
  const [ownPattern, ownPoint, ownComma] =
    (currency && (patterns[currency] ?? patterns.otherCurrency)) ?? [];
  // Node then writes both the symbol and the name, and sometimes in the middle of the digits.
  if (ownPattern && currencyDisplay === "name") refuseLocale(`the name of ${currency}`, locale);
  const point = (currency && (ownPoint ?? moneyPoint)) ?? usualPoint;
  const comma = (currency && (ownComma ?? moneyComma)) ?? usualComma;
  const inSystem = digitWriter(digits);
  const signs = [[], trimmedParts("minusSign", minus), trimmedParts("plusSign", plus)];

  const outer = outerTemplates(locale, patterns, system, settings);
  const hasSymbol = currency !== undefined && outer === undefined;
  const symbol = hasSymbol ? currencySymbol(locale, patterns, currency, currencyDisplay) : "";
  const symbols = {
    __proto__: null,
    "%": trimmedParts(style === "unit" ? "unit" : "percentSign", percent),
    "¤": trimmedParts("currency", symbol),
  };
  const kind = outer || style === "decimal" ? "decimal" : (settings.currencySign ?? "percent");
  const pattern = ownPattern ?? patterns[`${system} ${kind}`];
  const templates = signedTemplates(pattern, symbols);
  const groups = /[#0,]+/.exec(pattern)[0].split(",").slice(1);
  const [lastGroup, group] = [groups.at(-1)?.length, groups[0]?.length];
  const lead = { auto: usualLead, always: 1, min2: 2 }[useGrouping] ?? Infinity;
  const rows =
    notation === "compact"
      ? compactRows(
          locale,
          hasSymbol && patterns[`${system} compact`],
          settings.compactDisplay,
          symbols,
        )
      : [];
  const rowFor = (magnitude) => rows.findLast((row) => row.least <= magnitude);
  const isScientific = notation === "scientific" || notation === "engineering";
  const hasForms = new Set(outer?.map((template) => JSON.stringify(template))).size > 1;
  if (hasForms && isScientific)
    throwUnsupported(`${notation} notation with a name that has a plural`);

  function powerFor(magnitude) {
    if (notation === "compact") return rowFor(magnitude)?.power ?? 0;
    return notation === "scientific" ? magnitude : Math.floor(magnitude / 3) * 3;
  }

  // Rounding may carry into the next power, as 999,999 does.
  function roundedWithPower(decimal) {
    if (notation === "standard" || decimal.digits === "") return [rounded(decimal, settings), 0];
    const first = powerFor(decimal.point - 1);
    const shown = rounded(scaled(decimal, -first), settings);
    const power = shown.digits === "" ? first : powerFor(shown.point + first - 1);
    return [power === first ? shown : rounded(scaled(shown, first - power), settings), power];
  }

  function addDigits(parts, { whole, fraction }, power) {
    let start = 0;
    if (whole.length >= lastGroup + lead) {
      const end = whole.length - lastGroup;
      for (let next = end % group || group; next <= end; start = next, next += group) {
        addPart(parts, "integer", inSystem(whole.slice(start, next)));
        addPart(parts, "group", comma);
      }
    }
    addPart(parts, "integer", inSystem(whole.slice(start)));
    if (fraction !== "") addPart(parts, "decimal", point);
    addPart(parts, "fraction", inSystem(fraction));
    if (!isScientific) return;
    addPart(parts, "exponentSeparator", exponentMark);
    for (const { type, value } of signs[power < 0 ? 1 : 0]) {
      addPart(parts, type === "literal" ? type : "exponentMinusSign", value);
    }
    addPart(parts, "exponentInteger", inSystem(`${Math.abs(power)}`));
  }

  // An index into `signs`.
  function signOf(isNegative, isZero) {
    if (signDisplay === "never" || (isZero && signDisplay !== "auto" && signDisplay !== "always"))
      return 0;
    return isNegative ? 1 : signDisplay === "always" || signDisplay === "exceptZero" ? 2 : 0;
  }

  const formOf = (shown) =>
    CATEGORIES.indexOf(host.pluralCategory(locale.tag, "cardinal", shownDigits(shown)));

  function compactTemplates(shown, power) {
    const forms = shown.digits === "" ? undefined : rowFor(shown.point + power - 1)?.forms;
    const isOne = shown.digits === "1" && shown.point === 1 && !shown.isNegative;
    return forms && ((isOne && forms[EXACTLY_ONE]) || forms[formOf(shown)]);
  }

  function fill(parts, template, sign, addNumber, isFinite) {
    for (let k = 0; k < template.length; k++) {
      const { type, value } = template[k];
      if (type === "number") addNumber();
      else if (type === "sign") fill(parts, signs[sign]);
      else if (type !== "space") addPart(parts, type, value);
      else if (isFinite) addPart(parts, "literal", value);
    }
    return parts;
  }

  function partsOfNonFinite(number) {
    const [parts, isNaN] = [[], number !== number];
    const sign = signOf(number < 0, isNaN);
    const addName = () => addPart(parts, isNaN ? "nan" : "infinity", isNaN ? nan : "∞");
    const addSigned = () => fill(parts, templates[sign], sign, addName, false);
    return outer ? fill(parts, outer[OTHER], sign, addSigned) : addSigned();
  }

  return (value) => {
    const decimal = decimalOf(value);
    if (typeof decimal === "number") return partsOfNonFinite(decimal);
    const full = scaled(decimal, style === "percent" ? 2 : 0);
    const [shown, power] = roundedWithPower(full);
    const sign = signOf(shown.isNegative, shown.digits === "");
    const template = ((notation === "compact" && compactTemplates(shown, power)) || templates)[
      sign
    ];
    const parts = [];
    const addSigned = () => fill(parts, template, sign, () => addDigits(parts, shown, power), true);
    if (outer === undefined) return addSigned();
    // As in ICU, the name agrees with the number before it was made compact.
    const form = hasForms ? formOf(power === 0 ? shown : rounded(full, settings)) : OTHER;
    return fill(parts, outer[form], sign, addSigned);
  };
}

// ICU4X gives a parent's symbol to a currency that a locale writes as its code.
function currencySymbol(locale, patterns, code, display) {
  if (display === "code" || patterns[`no ${display}`]?.includes(code)) return code;
  const symbolFor = (width) => host.currencyTexts(locale.tag, code, width);
  return symbolFor(display) ?? symbolFor("symbol") ?? code;
}

exports.newNumberWriter = newNumberWriter;
