"use strict";

const CAPACITY = 4000;

/**
 * A cache that forgets its oldest entry when it is full.
 * @template K, V
 * @extends {Map<K, V>}
 */
class RecentMap extends Map {
  /**
   * @param {K} key
   * @param {() => V} make
   */
  obtain(key, make) {
    let value = this.get(key);
    if (value === undefined) {
      this.set(key, (value = make()));
      if (this.size > CAPACITY) this.delete(/** @type {K} */ (this.keys().next().value));
    }
    return value;
  }
}

module.exports = { RecentMap };
