// Writes dates as text.

const WEEKDAY_NAMES = "SunMonTueWedThuFriSat";
const MONTH_NAMES = "JanFebMarAprMayJunJulAugSepOctNovDec";

function shortName(names, index) {
  return substring(names, (3 * index) | 0, (3 * index + 3) | 0);
}

function twoDigits(number) {
  return padWithZeros(`${number}`, 2);
}

function yearText(year, width = 4) {
  return (year < 0 ? "-" : "") + padWithZeros(`${__abs(year)}`, width);
}

function minutesAndSeconds(fields) {
  return `${twoDigits(fields[FIELD_MINUTE])}:${twoDigits(fields[FIELD_SECOND])}`;
}

function clockText(fields) {
  return `${twoDigits(fields[FIELD_HOUR])}:${minutesAndSeconds(fields)}`;
}

function isoDateText(time) {
  const fields = fieldsOfTime(time);
  const year = fields[FIELD_YEAR];
  const yearPart = (year > 9999 ? "+" : "") + yearText(year, year < 0 || year > 9999 ? 6 : 4);
  const day = `${yearPart}-${twoDigits(fields[FIELD_MONTH] + 1)}-${twoDigits(fields[FIELD_DAY])}`;
  return `${day}T${clockText(fields)}.${padWithZeros(`${fields[FIELD_MILLISECOND]}`, 3)}Z`;
}

function utcDateText(time) {
  const fields = fieldsOfTime(time);
  const weekday = shortName(WEEKDAY_NAMES, fields[FIELD_WEEKDAY]);
  const day = `${twoDigits(fields[FIELD_DAY])} ${shortName(MONTH_NAMES, fields[FIELD_MONTH])}`;
  return `${weekday}, ${day} ${yearText(fields[FIELD_YEAR])} ${clockText(fields)} GMT`;
}

function localDayText(time) {
  const fields = fieldsOfTime(utcToLocal(time));
  const weekday = shortName(WEEKDAY_NAMES, fields[FIELD_WEEKDAY]);
  const day = `${shortName(MONTH_NAMES, fields[FIELD_MONTH])} ${twoDigits(fields[FIELD_DAY])}`;
  return `${weekday} ${day} ${yearText(fields[FIELD_YEAR])}`;
}

function localClockText(time) {
  const offset = zoneOffset(time);
  const minutes = __floor(__abs(offset) / MS_PER_MINUTE);
  const zone =
    (offset < 0 ? "-" : "+") + twoDigits(__floor(minutes / 60)) + twoDigits(minutes % 60);
  return `${clockText(fieldsOfTime(time + offset))} GMT${zone} (${zoneName(time)})`;
}

function localDateText(time) {
  return `${localDayText(time)} ${localClockText(time)}`;
}

function americanDayText(time) {
  const fields = fieldsOfTime(utcToLocal(time));
  const year = fields[FIELD_YEAR];
  return `${fields[FIELD_MONTH] + 1}/${fields[FIELD_DAY]}/${year > 0 ? year : 1 - year}`;
}

function americanClockText(time) {
  const fields = fieldsOfTime(utcToLocal(time));
  const hour = fields[FIELD_HOUR];
  return `${hour % 12 || 12}:${minutesAndSeconds(fields)} ${hour < 12 ? "AM" : "PM"}`;
}

function americanDateText(time) {
  return `${americanDayText(time)}, ${americanClockText(time)}`;
}

function textOfTime(time, format) {
  return time === time ? format(time) : "Invalid Date";
}

function showDate(date) {
  return textOfTime(__load(date, DATE_TIME), isoDateText);
}
