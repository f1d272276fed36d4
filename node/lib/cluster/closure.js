"use strict";
// A call's functions and what they have captured, as the message that each worker gets once.

const { NO_ADDON, hasAddon } = require("../addon");
const { requireAgreement } = require("../agreement");
const { digestFor } = require("../agreement/math");
const { zoneFor } = require("../agreement/zone");
const { changedKeysOfBuiltIns, ownersOf, sourceOf } = require("../capture/built-ins");
const { Capture } = require("../capture/capture");
const { keptInV8 } = require("../capture/opaque");
const { portableOrNot } = require("../capture/portable");
const { requireLikelyRun } = require("../capture/reasons");
const { getEngine } = require("../engine");
const { Obstacle } = require("../graph/format");
const { loops } = require("./loops");
const { hashOf, pack } = require("./protocol");
const { Survey, everything, weakTestsOf } = require("./survey");

/**
 * What workers do with each item.
 * @typedef {object} Work
 * @property {Function} callback
 * @property {boolean} [isTest] whether only the truth of its result matters
 * @property {Function} [reducer] an associative one, which folds each chunk's results
 * @property {boolean} [reducesItems] whether those results are the items themselves
 * @property {"auto" | "cpu" | "gpu"} device
 */

const NO_LIST = {};
keptInV8.set(NO_LIST, "a whole list that is never built");

/**
 * Whether a function may use the argument at this place, or one after it.
 * @type {(fn: Function, place: number) => boolean}
 */
function mayUseArgument(fn, place) {
  const portable = portableOrNot(sourceOf(fn));
  /** @type {{ type: string }[] | undefined} */
  const params = portable?.parsed.root.params;
  if (!params || portable?.words.has("arguments")) return true;
  return params.length > place || params.some((it) => it.type === "RestElement");
}

/**
 * @param {Capture} capture
 * @param {import("../graph/restrictions").ChangedKey[]} changed
 * @returns {import("./validate").Agreement}
 */
const agreementOf = (capture, changed) => ({
  ...requireAgreement(getEngine(), capture, changed),
  zone: zoneFor(capture),
});

/** @type {(capture: Capture, header: object, message: import("../graph/format").Message) => Buffer} */
function packCapture(capture, header, message) {
  const buffers = message.buffers.map((it) => capture.bytes.withoutOthers(it));
  return pack(header, { ...message, buffers }, capture.known.nodes);
}

/** @param {import("../addon").Script[]} scripts Each callback gets a loop with its own compiled code. */
function withOwnLoops(scripts) {
  const variant = hashOf(JSON.stringify(scripts));
  const names = Object.keys(loops);
  return scripts.map((it) =>
    names.includes(it.name) ? { ...it, text: `${it.text} // ${variant}` } : it,
  );
}

class Closure {
  capture = new Capture(everything());

  /**
   * @param {Work} work
   * @param {import("./sources").Source} source
   * @throws {Obstacle}
   */
  constructor({ callback, isTest = false, reducer, reducesItems, device }, source) {
    if (!hasAddon()) throw new Obstacle(NO_ADDON);
    const { capture } = this;
    const whole = source.list ?? NO_LIST;
    const list = mayUseArgument(callback, 2) ? whole : undefined;
    const reducerList =
      reducer && mayUseArgument(reducer, 3) ? (reducesItems ? whole : NO_LIST) : undefined;
    /** The list, if it goes with the closure. Chunks then have no items. */
    this.list = [list, reducerList].includes(whole) ? source.list : undefined;
    /** Whether a reply has one total, in place of a value for each item. */
    this.isFolded = reducer !== undefined;

    const call = [loops.map, undefined, callback, reducer, reducer && loops.fold];
    const objects = this.list ? undefined : source.objects;
    const survey = (this.survey = objects && new Survey(call, objects));
    const shared = survey?.sharedNodes() ?? [];
    const plan = { list, reducerList, start: source.start, step: source.step, isTest };
    capture.pathOf = (node) => {
      if (node === whole || node === NO_LIST) return "list";
      const holder = capture.nodes[capture.parents[Number(capture.ids.get(node))]];
      return holder === shared ? survey?.pathTo(node) : undefined;
    };
    const message = capture.capture([...call, plan, shared]);
    requireLikelyRun(capture);

    this.weakTests = weakTestsOf(capture);
    this.agreement = agreementOf(capture, changedKeysOfBuiltIns(capture));
    const [owners, scripts] = [ownersOf(), withOwnLoops(capture.scripts)];
    this.bytes = packCapture(
      capture,
      { owners, agreement: this.agreement, scripts, device },
      message,
    );
    this.hash = hashOf(this.bytes);
    // An engine keeps what a caller has forbidden it, such as `Math.sin` for a node on arm64.
    const build = [process.arch, process.platform, process.versions.unicode, digestFor("pow")];
    this.likeness = hashOf(JSON.stringify([owners, build]));
  }
}

module.exports = { Closure, agreementOf, mayUseArgument, packCapture };
