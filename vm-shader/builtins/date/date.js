// `Date`.

const DATE_TIME = OBJECT_FIELDS;

const datePrototype = {};

function thisTime(date) {
  if (__class(date) !== CLASS_DATE) throwTypeError("this is not a Date object.");
  return __load(date, DATE_TIME);
}

function storeTime(date, time) {
  time = clipTime(time);
  __store(date, DATE_TIME, time);
  return time;
}

function fullYearOf(year) {
  return year > -1 && year < 100 ? 1900 + toIntegerOrInfinity(year) : year;
}

function timeOfArguments(values) {
  const fields = [NaN, 0, 1, 0, 0, 0, 0];
  for (let k = 0; k < values.length && k < fields.length; k++) fields[k] = +values[k];
  fields[FIELD_YEAR] = fullYearOf(fields[FIELD_YEAR]);
  return timeOfFields(fields);
}

function timeOfValue(value) {
  if (__class(value) === CLASS_DATE) return __load(value, DATE_TIME);
  const primitive = toPrimitive(value, "default");
  return typeof primitive === "string" ? parseDate(primitive) : +primitive;
}

function Date(...values) {
  if (new.target === undefined) return localDateText(__host.wallClock());
  let time;
  if (values.length === 0) time = __host.wallClock();
  else time = values.length === 1 ? timeOfValue(values[0]) : localToUtc(timeOfArguments(values));
  const date = __allocateObject(CLASS_DATE, prototypeFromConstructor(new.target, datePrototype), 0);
  storeTime(date, time);
  return date;
}

function getDateField(date, field, isLocal) {
  const time = thisTime(date);
  return time === time ? fieldsOfTime(isLocal ? utcToLocal(time) : time)[field] : NaN;
}

// Replaces consecutive fields from `first` on, up to the day or the millisecond.
function setDateFields(date, first, isLocal, values) {
  const time = thisTime(date);
  const isValid = time === time;
  const fields = fieldsOfTime(isValid ? (isLocal ? utcToLocal(time) : time) : 0);
  const last = first <= FIELD_DAY ? FIELD_DAY : FIELD_MILLISECOND;
  fields[first] = NaN;
  for (let k = 0; k < values.length && first + k <= last; k++) fields[first + k] = +values[k];
  if (!isValid && first !== FIELD_YEAR) return NaN;
  const changed = timeOfFields(fields);
  return storeTime(date, isLocal ? localToUtc(changed) : changed);
}

function setLength(method, length) {
  defineData(method, "length", length, PROPERTY_CONFIGURABLE);
}

function defineDateField(name, field, isLocal) {
  const setter = "set" + name;
  defineMethods(datePrototype, {
    ["get" + name]() {
      return getDateField(this, field, isLocal);
    },
  });
  if (field === FIELD_WEEKDAY) return;
  defineMethods(datePrototype, {
    [setter](...values) {
      return setDateFields(this, field, isLocal, values);
    },
  });
  setLength(
    datePrototype[setter],
    (field <= FIELD_DAY ? FIELD_DAY : FIELD_MILLISECOND) - field + 1,
  );
}

function localeDateText(date, format, locales, options) {
  const time = thisTime(date);
  if ((locales !== undefined && locales !== "en-US") || options !== undefined) {
    throwUnsupported("formatting a date with a locale or options (Intl)");
  }
  return textOfTime(time, format);
}

defineConstructor(Date, datePrototype);
defineMethods(Date, {
  now() {
    return __host.wallClock();
  },
  parse(text) {
    return parseDate(`${text}`);
  },
  UTC(...values) {
    return clipTime(timeOfArguments(values));
  },
});
setLength(Date, 7);
setLength(Date.UTC, 7);

defineMethods(datePrototype, {
  toString() {
    return textOfTime(thisTime(this), localDateText);
  },
  toDateString() {
    return textOfTime(thisTime(this), localDayText);
  },
  toTimeString() {
    return textOfTime(thisTime(this), localClockText);
  },
  toISOString() {
    const time = thisTime(this);
    if (time !== time) throwRangeError("Invalid time value");
    return isoDateText(time);
  },
  toUTCString() {
    return textOfTime(thisTime(this), utcDateText);
  },
  getTime() {
    return thisTime(this);
  },
  setTime(time) {
    thisTime(this);
    return storeTime(this, +time);
  },
  getTimezoneOffset() {
    const time = thisTime(this);
    return time === time ? toIntegerOrInfinity((time - utcToLocal(time)) / MS_PER_MINUTE) : NaN;
  },
  valueOf() {
    return thisTime(this);
  },
  getYear() {
    return getDateField(this, FIELD_YEAR, true) - 1900;
  },
  setYear(year) {
    thisTime(this);
    return setDateFields(this, FIELD_YEAR, true, [fullYearOf(+year)]);
  },
  toJSON(_key) {
    const object = toObject(this);
    const time = toPrimitive(object, "number");
    return __isNumber(time) && time - time !== 0 ? null : object.toISOString();
  },
  toLocaleString(locales = undefined, options = undefined) {
    return localeDateText(this, americanDateText, locales, options);
  },
  toLocaleDateString(locales = undefined, options = undefined) {
    return localeDateText(this, americanDayText, locales, options);
  },
  toLocaleTimeString(locales = undefined, options = undefined) {
    return localeDateText(this, americanClockText, locales, options);
  },
});

const dateConversion = {
  [symbolToPrimitive](hint) {
    if (!__hasTag(this, TAG_OBJECT)) throwWrongReceiver("Date.prototype [ @@toPrimitive ]", this);
    if (hint !== "number" && hint !== "string" && hint !== "default") {
      throwTypeError("Invalid hint: " + describeValue(hint));
    }
    return ordinaryToPrimitive(this, hint === "number" ? hint : "string");
  },
}[symbolToPrimitive];
defineData(datePrototype, symbolToPrimitive, dateConversion, PROPERTY_CONFIGURABLE);
defineData(datePrototype, "toGMTString", datePrototype.toUTCString, PROPERTY_HIDDEN);

const DATE_FIELD_NAMES = [
  "FullYear",
  "Month",
  "Date",
  "Hours",
  "Minutes",
  "Seconds",
  "Milliseconds",
  "Day",
];
for (let field = 0; field < DATE_FIELD_NAMES.length; field++) {
  defineDateField(DATE_FIELD_NAMES[field], field, true);
  defineDateField("UTC" + DATE_FIELD_NAMES[field], field, false);
}
defineGlobal("Date", Date);
