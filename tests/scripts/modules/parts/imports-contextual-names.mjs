import { of, async } from "./contextual-names.mjs";
import { of as again } from "./contextual-names.mjs";

export { of };
for (const name of [of, async, again]) console.log(name);
