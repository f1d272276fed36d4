// `Intl`, with what `localeCompare` and a number's `toLocaleString` can do. Its other members are
// absent, so that a script which tests for one takes its other way.
"use strict";

const { collatorFor, formatNumber } = require("./engine");
const { declareMissing, throwUnsupported } = require("./errors");

const USE = Symbol("use");

// Each can be called without `new`, and has one method, which is bound.
function defineService(name, method, make, missing) {
  const Service = function (locales = undefined, options = undefined) {
    const service = new.target ? this : Object.create(Service.prototype);
    return Object.defineProperty(service, USE, { value: make(locales, options) });
  };
  Object.defineProperty(Service, "name", { value: name });
  Object.defineProperties(Service.prototype, {
    [method]: {
      get() {
        return this[USE];
      },
      configurable: true,
    },
    [Symbol.toStringTag]: { value: "Intl." + name, configurable: true },
  });
  declareMissing(Service, "Intl." + name, "supportedLocalesOf");
  declareMissing(Service.prototype, `Intl.${name}.prototype`, missing);
  Object.defineProperty(exports.Intl, name, { value: Service, writable: true, configurable: true });
}

function numberFormatFor(locales, options) {
  const settled = options === undefined ? undefined : { ...options };
  const format = (value) => {
    // node formats a text exactly, however many digits it has.
    if (typeof value === "string" && /^\s*-?\d{16,}\s*$/.test(value)) value = BigInt(value);
    if (
      typeof value === "string" &&
      value.replace(/\D/g, "").length > 15 &&
      `${+value}` !== value
    ) {
      throwUnsupported("Intl.NumberFormat with a text of more digits than a number holds");
    }
    const number = typeof value === "bigint" ? value : +value;
    return formatNumber(number, locales, settled);
  };
  // A locale or an option that is not supported fails here, and not at the first number.
  format(0);
  return format;
}

exports.Intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl", configurable: true });
defineService("Collator", "compare", collatorFor, "resolvedOptions");
defineService(
  "NumberFormat",
  "format",
  numberFormatFor,
  "formatRange formatRangeToParts formatToParts resolvedOptions",
);
