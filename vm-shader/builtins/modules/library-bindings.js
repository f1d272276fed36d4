// The part of `require("./engine")` that hands work to a Rust library.

function libraryBindings() {
  return {
    collatorFor,
    formatNumber: (number, locales, options) =>
      formatForLocale(typeof number === "bigint" ? flatText(number) : +number, locales, options),
  };
}
