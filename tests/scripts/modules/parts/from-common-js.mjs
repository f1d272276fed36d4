import whole, { count, increment, unreached } from "./changing.cjs";

increment();
console.log(count, whole.count, unreached);
