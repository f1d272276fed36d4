// What the files that are shared with node take from node's own modules.

/** @type {(...tags: string[]) => (value: unknown) => boolean} */
const hasTag =
  (...tags) =>
  (value) =>
    tags.includes(Object.prototype.toString.call(value).slice("[object ".length, -1));

export const types = {
  isArrayBuffer: hasTag("ArrayBuffer"),
  isAsyncFunction: hasTag("AsyncFunction", "AsyncGeneratorFunction"),
  isGeneratorFunction: hasTag("GeneratorFunction", "AsyncGeneratorFunction"),
  isModuleNamespaceObject: hasTag("Module"),
  isNativeError: hasTag("Error"),
  /** A page cannot tell, so it copies a proxy through its traps. */
  isProxy: () => false,
  isSharedArrayBuffer: hasTag("SharedArrayBuffer"),
  /** @param {unknown} value */
  isTypedArray: (value) => ArrayBuffer.isView(value) && !(value instanceof DataView),
};

/**
 * Only typed arrays are looked into. Taking other copies to differ costs no more than another copy.
 * @type {(a: any, b: any) => boolean}
 */
export const isDeepStrictEqual = (a, b) =>
  types.isTypedArray(a) &&
  a.constructor === b?.constructor &&
  a.length === b.length &&
  a.every((/** @type {unknown} */ item, /** @type {number} */ i) => Object.is(item, b[i]));

/** @param {string} expression */
export const runInNewContext = (expression) => new Function(`return ${expression}`)();
