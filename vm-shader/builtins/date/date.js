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

// `count` says how many of the fields were given.
function timeOfArguments(count, year, month, day, hour, minute, second, millisecond) {
  const days = daysOfDate(fullYearOf(+year), count > 1 ? +month : 0, count > 2 ? +day : 1);
  if (count <= 3) return days * MS_PER_DAY;
  const clock = clockOfFields(
    +hour,
    count > 4 ? +minute : 0,
    count > 5 ? +second : 0,
    count > 6 ? +millisecond : 0,
  );
  return days * MS_PER_DAY + clock;
}

function timeOfValue(value) {
  if (__class(value) === CLASS_DATE) return __load(value, DATE_TIME);
  const primitive = toPrimitive(value, "default");
  return typeof primitive === "string" ? parseDate(primitive) : +primitive;
}

function Date(year, month, day, hour, minute, second, millisecond) {
  const count = __argumentCount();
  if (new.target === undefined) return localDateText(__host.wallClock());
  let time;
  if (count === 0) time = __host.wallClock();
  else if (count === 1) time = timeOfValue(year);
  else
    time = localToUtc(timeOfArguments(count, year, month, day, hour, minute, second, millisecond));
  const date = __allocateObject(CLASS_DATE, prototypeFromConstructor(new.target, datePrototype), 0);
  storeTime(date, time);
  return date;
}

// The time on the clocks of the local zone or of UTC, which is NaN for an invalid date.
function wallTime(date, isLocal) {
  const time = thisTime(date);
  return isLocal && time === time ? time + zoneOffset(time) : time;
}

function storeWallTime(date, isLocal, time) {
  return storeTime(date, isLocal ? localToUtc(time) : time);
}

// In both of these, a field that is `undefined` keeps its value.
function changeDay(date, isLocal, time, year, month, day) {
  if (time !== time) {
    if (year === undefined) return NaN;
    time = 0;
  }
  const old = packedDateOfDays(daysOfTime(time));
  const days = daysOfDate(year ?? old >> 9, month ?? (old >> 5) & 15, day ?? old & 31);
  return storeWallTime(date, isLocal, days * MS_PER_DAY + clockOfTime(time));
}

function changeClock(date, isLocal, time, hour, minute, second, millisecond) {
  if (time !== time) return NaN;
  const old = clockOfTime(time);
  const clock = clockOfFields(
    hour ?? (old / MS_PER_HOUR) | 0,
    minute ?? ((old / MS_PER_MINUTE) | 0) % 60,
    second ?? ((old / 1000) | 0) % 60,
    millisecond ?? old % 1000,
  );
  return storeWallTime(date, isLocal, time - old + clock);
}

// `zone` is what the methods' names have in the middle: nothing, or `UTC`.
function defineDateFields(zone, isLocal) {
  defineMethods(datePrototype, {
    [`get${zone}FullYear`]() {
      const time = wallTime(this, isLocal);
      return time === time ? packedDateOfDays(daysOfTime(time)) >> 9 : NaN;
    },
    [`get${zone}Month`]() {
      const time = wallTime(this, isLocal);
      return time === time ? (packedDateOfDays(daysOfTime(time)) >> 5) & 15 : NaN;
    },
    [`get${zone}Date`]() {
      const time = wallTime(this, isLocal);
      return time === time ? packedDateOfDays(daysOfTime(time)) & 31 : NaN;
    },
    [`get${zone}Day`]() {
      const time = wallTime(this, isLocal);
      return time === time ? weekdayOfDays(daysOfTime(time)) : NaN;
    },
    [`get${zone}Hours`]() {
      const time = wallTime(this, isLocal);
      return time === time ? (clockOfTime(time) / MS_PER_HOUR) | 0 : NaN;
    },
    [`get${zone}Minutes`]() {
      const time = wallTime(this, isLocal);
      return time === time ? ((clockOfTime(time) / MS_PER_MINUTE) | 0) % 60 : NaN;
    },
    [`get${zone}Seconds`]() {
      const time = wallTime(this, isLocal);
      return time === time ? ((clockOfTime(time) / 1000) | 0) % 60 : NaN;
    },
    [`get${zone}Milliseconds`]() {
      const time = wallTime(this, isLocal);
      return time === time ? clockOfTime(time) % 1000 : NaN;
    },
    [`set${zone}FullYear`](year, month, day) {
      const count = __argumentCount();
      const time = wallTime(this, isLocal);
      return changeDay(
        this,
        isLocal,
        time,
        +year,
        count > 1 ? +month : undefined,
        count > 2 ? +day : undefined,
      );
    },
    [`set${zone}Month`](month, day) {
      const count = __argumentCount();
      const time = wallTime(this, isLocal);
      return changeDay(this, isLocal, time, undefined, +month, count > 1 ? +day : undefined);
    },
    [`set${zone}Date`](day) {
      const time = wallTime(this, isLocal);
      day = wholePart(+day);
      if (time !== time) return NaN;
      const old = packedDateOfDays(daysOfTime(time)) & 31;
      return storeWallTime(this, isLocal, time + (day - old) * MS_PER_DAY);
    },
    [`set${zone}Hours`](hour, minute, second, millisecond) {
      const count = __argumentCount();
      const time = wallTime(this, isLocal);
      hour = +hour;
      minute = count > 1 ? +minute : undefined;
      second = count > 2 ? +second : undefined;
      millisecond = count > 3 ? +millisecond : undefined;
      return changeClock(this, isLocal, time, hour, minute, second, millisecond);
    },
    [`set${zone}Minutes`](minute, second, millisecond) {
      const count = __argumentCount();
      const time = wallTime(this, isLocal);
      minute = +minute;
      second = count > 1 ? +second : undefined;
      millisecond = count > 2 ? +millisecond : undefined;
      return changeClock(this, isLocal, time, undefined, minute, second, millisecond);
    },
    [`set${zone}Seconds`](second, millisecond) {
      const count = __argumentCount();
      const time = wallTime(this, isLocal);
      second = +second;
      millisecond = count > 1 ? +millisecond : undefined;
      return changeClock(this, isLocal, time, undefined, undefined, second, millisecond);
    },
    [`set${zone}Milliseconds`](millisecond) {
      const time = wallTime(this, isLocal);
      return changeClock(this, isLocal, time, undefined, undefined, undefined, +millisecond);
    },
  });
}

// `format` writes plain en-US, which then loads nothing.
function localeDateText(date, method, format, locales, options) {
  const time = thisTime(date);
  if (time !== time || isPlainAmerican(locales, options)) return textOfTime(time, format);
  return loadNodeFile("intl-dates").formatDate(time, method, locales, options);
}

defineConstructor(Date, datePrototype);
defineMethods(Date, {
  now() {
    return __inLane() ? readClockInLane(CLOCK_WALL) : __host.wallClock();
  },
  parse(text) {
    return parseDate(`${text}`);
  },
  UTC(year, month, day, hour, minute, second, millisecond) {
    const count = __argumentCount();
    return clipTime(timeOfArguments(count, year, month, day, hour, minute, second, millisecond));
  },
});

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
    return time === time ? (-zoneOffset(time) / MS_PER_MINUTE) | 0 : NaN;
  },
  valueOf() {
    return thisTime(this);
  },
  getYear() {
    const time = wallTime(this, true);
    return time === time ? (packedDateOfDays(daysOfTime(time)) >> 9) - 1900 : NaN;
  },
  setYear(year) {
    const time = wallTime(this, true);
    return changeDay(this, true, time, fullYearOf(+year), undefined, undefined);
  },
  toJSON(_key) {
    const object = toObject(this);
    const time = toPrimitive(object, "number");
    return __isNumber(time) && time - time !== 0 ? null : object.toISOString();
  },
  toLocaleString(locales = undefined, options = undefined) {
    return localeDateText(this, "toLocaleString", americanDateText, locales, options);
  },
  toLocaleDateString(locales = undefined, options = undefined) {
    return localeDateText(this, "toLocaleDateString", americanDayText, locales, options);
  },
  toLocaleTimeString(locales = undefined, options = undefined) {
    return localeDateText(this, "toLocaleTimeString", americanClockText, locales, options);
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

defineDateFields("", true);
defineDateFields("UTC", false);
defineGlobal("Date", Date);
