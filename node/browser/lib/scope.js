// The `scope` option, for a function whose variables a bundler may have renamed.

import { withScope as withScopeOfText } from "../../lib/scope.js";
import { inNamesOfText } from "../notes.js";

/** @type {typeof withScopeOfText} */
export const withScope = (fn, scope) => withScopeOfText(fn, scope && inNamesOfText(fn, scope));
