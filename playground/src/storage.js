// Keeps values across reloads. They are read afresh each time, since another tab may change them.

const PREFIX = "lateral:";

/** @type {Map<string, any>} What the browser has refused, as its storage is blocked or full. */
const unsaved = new Map();

function savedKeys() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/** @param {string} start what the keys begin with. They come in order */
export function storedUnder(start) {
  const keys = [...new Set([...savedKeys(), ...unsaved.keys()])];
  const wanted = keys.filter((key) => key.startsWith(start)).sort();
  return wanted.map((key) => ({ key, value: stored(key) })).filter(({ value }) => value);
}

/** @type {(key: string) => any} */
export function stored(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {unknown} value `undefined` removes it
 * @returns {boolean} whether it will survive a reload
 */
export function store(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
    return true;
  } catch {
    unsaved.set(key, value);
    return false;
  }
}
