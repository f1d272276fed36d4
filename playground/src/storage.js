// Keeps values across reloads. Each has a key of its own, so that two tabs do not undo each other.

const PREFIX = "lateral:";

/** @type {Map<string, any>} It serves alone if the browser blocks storage, or that is full. */
const values = new Map();

try {
  for (const [key, json] of Object.entries(localStorage)) {
    if (key.startsWith(PREFIX)) values.set(key.slice(PREFIX.length), JSON.parse(json));
  }
} catch {
  // The first edit will say that it cannot be saved.
}

export const storedKeys = () => [...values.keys()].sort();

/** @param {string} key */
export const stored = (key) => values.get(key);

/**
 * @param {string} key
 * @param {unknown} value `undefined` removes it
 * @returns {boolean} whether it will survive a reload
 */
export function store(key, value) {
  if (value === undefined) values.delete(key);
  else values.set(key, value);
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
