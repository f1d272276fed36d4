// The engine comes in the bundle, so it is never missing.

export const hasAddon = () => true;
