// The part of `require("./engine")` that hands work to a Rust library, and the globals that use it.

// Calls `call(data, offset, length)` with a text, or with the cell of a `Uint8Array`.
function withTextOrBytes(data, call) {
  return __hasTag(data, TAG_STRING) ? call(flatten(data), 0, 0) : withBytes(data, call);
}

function cryptoBindings() {
  return {
    updateHash: (name, state, data) =>
      withTextOrBytes(data, (source, at, count) =>
        __host.updateHash(flatText(name), flatText(state), source, at, count),
      ),
    finishHash: (name, state, data) =>
      withTextOrBytes(data, (source, at, count) =>
        valueFromHost(__host.finishHash(flatText(name), flatText(state), source, at, count)),
      ),
    startHmac: (name, key) => valueFromHost(__host.startHmac(flatText(name), cellOfBytes(key))),
    pbkdf2: (name, password, salt, rounds, length) =>
      valueFromHost(
        __host.pbkdf2(flatText(name), cellOfBytes(password), cellOfBytes(salt), +rounds, +length),
      ),
    randomBytes: (count) => valueFromHost(__host.randomBytes(+count)),
  };
}

// For a host call of up to five texts and numbers.
function plainCall(call) {
  const plain = (value) => (typeof value === "number" ? value : flatText(value ?? ""));
  return (a, b, c, d, e) => valueFromHost(call(plain(a), plain(b), plain(c), plain(d), plain(e)));
}

function urlBindings() {
  return {
    parseUrl: plainCall((text, base) => __host.parseUrl(text, base)),
    changeUrl: plainCall((href, part, value) => __host.changeUrl(href, part, value)),
    parseQuery: plainCall((text) => __host.parseQuery(text)),
    domainToUnicode: plainCall((domain) => __host.domainToUnicode(domain)),
  };
}

// `host/src/calls/intl.rs` and `zones.rs` say what each takes.
function intlBindings() {
  return {
    defaultLocale,
    collatorFor,
    fieldsOfTime: (time) => fieldsOfTime(+time),
    localOffset: (time) => zoneOffset(clipTime(+time) || 0),
    localZoneId: () => __load(currentZone(), ZONE_ID),
    canonicalZone: plainCall((name) => __host.canonicalZone(name)),
    offsetInZone: plainCall((name, time) => __host.offsetInZone(name, time)),
    canonicalLocale: plainCall((tag) => __host.canonicalLocale(tag)),
    longestLocale: plainCall((tag) => __host.longestLocale(tag)),
    shortestLocale: plainCall((tag) => __host.shortestLocale(tag)),
    localePatterns: plainCall((tag) => __host.localePatterns(tag)),
    dateNames: plainCall((tag, field, width) => __host.dateNames(tag, field, width)),
    zoneTitle: plainCall((tag, zone, field, time, offset) =>
      __host.zoneTitle(tag, zone, field, time, offset),
    ),
    numberSymbols: plainCall((tag, system) => __host.numberSymbols(tag, system)),
    compactPatterns: plainCall((tag, display) => __host.compactPatterns(tag, display)),
    currencyTexts: plainCall((tag, code, display) => __host.currencyTexts(tag, code, display)),
    currencyDigits: plainCall((code) => __host.currencyDigits(code)),
    unitPatterns: plainCall((tag, name) => __host.unitPatterns(tag, name)),
    pluralCategory: plainCall((tag, type, digits) => __host.pluralCategory(tag, type, digits)),
    pluralCategories: plainCall((tag, type) => __host.pluralCategories(tag, type)),
    joinList: plainCall((tag, type, style, items) => __host.joinList(tag, type, style, items)),
    segmentText: plainCall((tag, granularity, text) => __host.segmentText(tag, granularity, text)),
  };
}

// A script that uses none of these libraries does not pay for their bindings.
function libraryBindings() {
  return { cryptoBindings, intlBindings, urlBindings };
}

defineNodeGlobal("crypto", "crypto-web");
defineNodeGlobal("URLSearchParams", "url-search-params");
