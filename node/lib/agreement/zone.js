"use strict";
// Lateral takes local time from V8, so that the zone and its history are node's own.

const { runInNewContext } = require("node:vm");

/** It runs in a new context, where the program has replaced nothing. */
function makeReader() {
  const DAY = 86_400_000;
  // No zone changed before the first, or has changed twice within a step.
  const [FIRST, LAST, STEP] = [Date.UTC(1840, 0), Date.UTC(2200, 0), 3 * DAY];
  const date = new Date();
  // Reading a global of a new context is slow.
  const { UTC } = Date;

  /** @param {number} time in whole seconds */
  function offsetAt(time) {
    date.setTime(time);
    const day = UTC(date.getFullYear(), date.getMonth(), date.getDate());
    return day + ((date.getHours() * 60 + date.getMinutes()) * 60 + date.getSeconds()) * 1e3 - time;
  }

  function listOffsets() {
    let offset = offsetAt(FIRST);
    const offsets = [FIRST, offset];
    for (let time = FIRST; time < LAST; time += STEP) {
      if (offsetAt(time + STEP) === offset) continue;
      let [before, after] = [time, time + STEP];
      while (after - before > 1000) {
        const middle = before + Math.floor((after - before) / 2000) * 1000;
        if (offsetAt(middle) === offset) before = middle;
        else after = middle;
      }
      offsets.push((time = after), (offset = offsetAt(after)));
      time -= STEP;
    }
    return `[${offsets}, ${LAST}, 0]`;
  }

  const known = new Map();
  return () => {
    // A zone that is only a rule, such as `UTC+3`, has no name.
    const key = `${new Intl.DateTimeFormat().resolvedOptions().timeZone} ${new Date(0)}`;
    if (!known.has(key)) known.set(key, listOffsets());
    return known.get(key);
  };
}

/** @type {(() => string) | undefined} */
let readZone;

/**
 * A script that gives the offsets of the zone as it is now, if the call may want them.
 * @param {import("../capture/capture").Capture} capture
 */
function zoneFor(capture) {
  if (!capture.uses.mayUseDates()) return "undefined";
  return (readZone ??= /** @type {() => string} */ (runInNewContext(`(${makeReader})()`)))();
}

module.exports = { zoneFor };
