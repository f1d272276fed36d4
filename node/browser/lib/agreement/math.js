// A page gets the command's bits, whatever its own `Math` gives.

export const hasClassicPow = () => true;
