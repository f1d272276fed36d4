// The browser's own functions are all native, and its own objects all have tags.

export const HOST = "the page";
/** @type {object[]} */
export const HOST_STATE = [];
/** @type {Function[]} */
export const PLAIN_CLASSES = [];
export const isOfNode = () => false;
