"use strict";
// V8 may make a call on the originals while Lateral makes it on copies. If Lateral is first, its
// commit overwrites all that V8 has done, since V8 has only gone part of the same way.
//
// Chance and the clock can send V8 another way, to a `console.log` or the like that Lateral does not
// reach. Then the items that V8 has done must count, which they can if nothing was changed.

const { Obstacle } = require("./graph/format");
const { Originals } = require("./originals");

const CHANCE = "the call uses chance or the clock, so V8 cannot make it at the same time";
const CHANCE_KEYS = [
  { path: "Math", key: "random" },
  { path: "Date", key: "now" },
];

class Rival {
  /** Whether the items that V8 has done count, in place of Lateral's. */
  keepsWork = false;

  /**
   * @param {import("./capture/capture").Capture} capture
   * @param {import("./request").Request} request a detached one, if the call may write
   * @param {boolean} isIndexed whether each item's result can be had from either engine
   */
  constructor(capture, request, isIndexed) {
    this.capture = capture;
    this.originals = request.mayWrite ? new Originals(capture, request) : undefined;
    this.isIndexed = isIndexed;
  }

  /**
   * @param {import("./job").Job} job
   * @param {import("./capture/capture").Capture} capture
   */
  static isPossible({ history, isIndexed }, capture) {
    const mayStray = history.wanted.has(CHANCE) || (!isIndexed && capture.uses.mayVaryUnseen());
    return !(mayStray && capture.hasGaps);
  }

  /** @param {import("./graph/restrictions").ChangedKey[]} changed what Lateral traps already */
  keysToWatch(changed) {
    const { hasGaps, uses } = this.capture;
    return CHANCE_KEYS.filter(({ key }) => hasGaps && uses.mentions(key))
      .filter(({ path, key }) => !changed.some((it) => it.path === path && it.key === key))
      .map((it) => ({ ...it, enumerable: false, why: CHANCE, isAllowed: this.isIndexed }));
  }

  /**
   * @param {boolean} hasUsedKey one of those to watch
   * @param {boolean} hasWritten whether Lateral has changed an input
   * @throws {Obstacle} if the reply cannot be committed
   */
  judge(hasUsedKey, hasWritten) {
    const { capture, originals } = this;
    this.keepsWork = capture.hasGaps && (hasUsedKey || capture.uses.mayVaryUnseen());
    if (!this.keepsWork) return;
    const hasAssigned = capture.cells.some((it) => !Object.is(it.handle.get(), it.first));
    if (hasWritten || hasAssigned || originals?.changedIds().length) throw new Obstacle(CHANCE);
  }

  /**
   * Takes back what V8 has written, as far as it has got.
   * @param {(id: number) => boolean} [isWanted]
   */
  undo(isWanted) {
    const { capture, originals } = this;
    if (!originals || this.keepsWork) return;
    for (const id of originals.changedIds(isWanted)) originals.restore(id);
    for (const { handle, first } of capture.cells) handle.set(first);
  }
}

module.exports = { CHANCE, Rival };
