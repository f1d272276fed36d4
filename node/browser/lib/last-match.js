// A page's `RegExp.$1` and its kin are not kept: a call may leave any match in them.

/** @type {<T>(work: () => T) => T} */
export const keepingLastMatch = (work) => work();
