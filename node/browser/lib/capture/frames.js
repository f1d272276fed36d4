// A page has no debugger to ask. The plugin's notes can read and assign variables all the same.

export { notedVariables as handlesOf } from "../../notes.js";

export function releaseDebugger() {}
