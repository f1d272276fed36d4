// Time zones for `Intl.DateTimeFormat`. A zone is `{ id, offsetAt(time) }`, in milliseconds.
"use strict";

const { throwUnsupported } = require("./errors");
const { host, newMemory } = require("./intl-locales");

// The best known of the names that ICU has of its own, or reads in its own way.
const ALIASES = {
  __proto__: null,
  CST: "America/Chicago",
  CST6CDT: "America/Chicago",
  EST5EDT: "America/New_York",
  IST: "Asia/Calcutta",
  JST: "Asia/Tokyo",
  MST7MDT: "America/Denver",
  PST: "America/Los_Angeles",
  PST8PDT: "America/Los_Angeles",
};

// ICU4X makes up a long name where CLDR has none, which is so for the past of many zones. These
// have had the same names since 1972.
const STEADY_ZONES =
  /\/(Amsterdam|Anchorage|Auckland|Berlin|Brussels|Calcutta|Chicago|Denver|Dubai|Johannesburg|Los_Angeles|Madrid|Melbourne|Mexico_City|New_York|Paris|Phoenix|Rome|Sao_Paulo|Stockholm|Sydney|Tokyo|Toronto|Vancouver|Vienna|Warsaw|Zurich|London)$/;
// These have lately had a name at some times and none at others.
const UNSTEADY_ZONES =
  /Amman|Antarctica|Casablanca|Coyhaique|Damascus|El_Aaiun|Godthab|Guernsey|Isle_of_Man|Jersey|Punta_Arenas|Scoresbysund|Windhoek/;
const [START_OF_1972, START_OF_2015] = [Date.UTC(1972), Date.UTC(2015)];

const [ids, zones] = [newMemory(), newMemory()];

// It is "" for a name that is not known.
const idOf = (name) =>
  ids(name, () => ALIASES[name.toUpperCase()] ?? host.canonicalZone(name) ?? "");

const LOCAL_ZONE = {
  get id() {
    return idOf(host.localZoneId());
  },
  offsetAt: host.localOffset,
};

function newZone(name) {
  const id = idOf(name);
  if (id === "UTC") return { id, offsetAt: () => 0 };
  if (id) return { id, offsetAt: (time) => host.offsetInZone(id, Math.floor(time / 1000)) * 1000 };
  if (/^[a-z]{3}$|^SystemV/i.test(name) && host.offsetInZone(name, 0) !== undefined) {
    throwUnsupported(`the time zone ${name}`);
  }
  throw new RangeError(`Invalid time zone specified: ${name}`);
}

// `form` is as `GMT{0}`, and `signs` as `+HH:mm;-HH:mm`.
function offsetText([form, signs], offset, isLong, inSystem) {
  const [, sign, separator, end] = /^(.*?)H+(.*)mm(.*)$/.exec(signs.split(";")[offset < 0 ? 1 : 0]);
  const seconds = Math.abs(offset) / 1000;
  const clock = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const count = clock[2] !== 0 ? 3 : clock[1] !== 0 || isLong ? 2 : 1;
  const numbers = clock
    .slice(0, count)
    .map((it, k) => `${it}`.padStart(isLong || k > 0 ? 2 : 1, "0"));
  return form.replace("{0}", sign + inSystem(numbers.join(separator)) + (count > 1 ? end : ""));
}

function nameAt(tag, patterns, zone, piece, time, offset) {
  const { id } = zone;
  const isLong = piece.length === 4;
  const since = isLong && !STEADY_ZONES.test(id) ? START_OF_2015 : START_OF_1972;
  const isSure = id === "UTC" || (time >= since && !UNSTEADY_ZONES.test(id));
  if (!isSure) throwUnsupported(`the ${isLong ? "long" : "short"} name of ${id} at that date`);
  if (isLong && patterns.unnamed.split(" ").includes(id.split("/").at(-1))) return undefined;
  // A local zone of GMT has the id "UTC", and keeps its own name.
  const owner = zone === LOCAL_ZONE && id === "UTC" ? host.localZoneId() : id;
  return host.zoneTitle(tag, owner, piece, Math.floor(time / 1000), offset / 1000);
}

// For a piece of a pattern: `z` or `zzzz` for a name, and `O` or `OOOO` for an offset.
exports.zoneWriter = (tag, patterns, piece, inSystem) => (fields, time, zone, offset) => {
  const name =
    piece[0] === "z" && zone.id ? nameAt(tag, patterns, zone, piece, time, offset) : undefined;
  return name ?? offsetText(patterns.offsets, offset, piece.length === 4, inSystem);
};

exports.zoneNamed = (name) => (name === undefined ? LOCAL_ZONE : zones(name, newZone));
