// Prints `names.txt`: what node calls each time zone. The argument is tzdata's list of zones.
//
//   node record-names.mjs /usr/share/zoneinfo/tzdata.zi > names.txt
import { readFileSync } from "node:fs";

const WEEK = 7 * 86_400_000;
const LAST_TIME = Date.UTC(2037, 11, 31);

/** @returns {string[]} the standard name, and the one that the clocks go forward to */
function namesOfLocalZone() {
  const gains = new Map();
  let before;
  for (let time = 0; time < LAST_TIME; time += WEEK) {
    const date = new Date(time);
    const now = { name: /\((.*)\)/.exec(date.toTimeString())[1], west: date.getTimezoneOffset() };
    const gain = before && before.name !== now.name ? before.west - now.west : 0;
    gains.set(now.name, (gains.get(now.name) ?? 0) + Math.sign(gain));
    before = now;
  }
  const names = [...gains.keys()].sort((a, b) => gains.get(a) - gains.get(b));
  return [names[0], names.at(-1)];
}

const lines = readFileSync(process.argv[2], "utf8").matchAll(/^(?:Z|L \S+) (\S+)/gm);
const zonesByNames = new Map();
for (const zone of Array.from(lines, (line) => line[1]).sort()) {
  process.env.TZ = zone;
  const names = namesOfLocalZone().join("|");
  zonesByNames.set(names, [...(zonesByNames.get(names) ?? []), zone]);
}
for (const [names, zones] of zonesByNames) console.log(`${names}|${zones.join(" ")}`);
