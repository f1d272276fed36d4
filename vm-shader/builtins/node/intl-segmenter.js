// `Intl.Segmenter`.
"use strict";

const { throwUnsupported } = require("./errors");
const { chooseLocale, host } = require("./intl-locales");
const { defineService } = require("./intl-service");

// Thai, Lao, Myanmar, Khmer and their kin, kana and Han have no spaces. Node finds their words in
// dictionaries, and ICU4X would find others.
const NEEDS_DICTIONARY =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\ua9e0-\ua9ff\uaa60-\uaadf\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc]/u;
const WORD_LIKE = /^(?!\p{M})(?:.*[\p{Alphabetic}\p{Nd}]|\p{Pc}.*\p{Pc})/u;

const iteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));

class SegmentIterator {
  #segmentAt;
  #position = 0;

  constructor(segmentAt) {
    this.#segmentAt = segmentAt;
  }

  next() {
    const value = this.#segmentAt(this.#position++);
    return { value, done: value === undefined };
  }
}
Object.setPrototypeOf(SegmentIterator.prototype, iteratorPrototype);
Object.defineProperty(SegmentIterator.prototype, Symbol.toStringTag, {
  value: "Segmenter String Iterator",
  configurable: true,
});

class Segments {
  #input;
  #boundaries;
  #isWords;

  constructor(input, boundaries, isWords) {
    this.#input = input;
    this.#boundaries = boundaries;
    this.#isWords = isWords;
  }

  #at(position) {
    if (position + 1 >= this.#boundaries.length) return undefined;
    const input = this.#input;
    const index = this.#boundaries[position];
    const segment = input.slice(index, this.#boundaries[position + 1]);
    if (!this.#isWords) return { segment, index, input };
    return { segment, index, input, isWordLike: WORD_LIKE.test(segment) };
  }

  containing(offset) {
    offset = Math.trunc(+offset) || 0;
    if (offset < 0 || offset >= this.#input.length) return undefined;
    let [first, last] = [0, this.#boundaries.length - 1];
    while (last - first > 1) {
      const middle = (first + last) >>> 1;
      if (this.#boundaries[middle] <= offset) first = middle;
      else last = middle;
    }
    return this.#at(first);
  }

  [Symbol.iterator]() {
    return new SegmentIterator((position) => this.#at(position));
  }
}
for (const { prototype } of [SegmentIterator, Segments]) delete prototype.constructor;

function newSegmenter(requested, options) {
  options.checkMatcher();
  const locale = chooseLocale("Segmenter", requested);
  const granularity = options.choice("granularity", ["grapheme", "word", "sentence"], "grapheme");
  const isWords = granularity === "word";
  return {
    segment(text) {
      text = `${text}`;
      if (isWords && NEEDS_DICTIONARY.test(text)) {
        throwUnsupported(
          "finding the words of Chinese, Japanese, Thai, Lao, Khmer or Burmese text",
        );
      }
      const boundaries = new Uint32Array(host.segmentText(locale.tag, granularity, text));
      return new Segments(text, boundaries, isWords);
    },
    resolved: () => ({ locale: locale.name, granularity }),
  };
}

exports.Segmenter = defineService("Segmenter", newSegmenter, { methods: ["segment"] });
