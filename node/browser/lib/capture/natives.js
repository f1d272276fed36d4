// A page cannot ask its engine anything.

export const hasRun = () => true;

/** `realm.js` finds out whether an object has its private fields, as it reads them. */
export function getPrivate() {}
