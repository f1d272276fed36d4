import { absent } from "./changing.cjs";

console.log("it must not run", absent);
