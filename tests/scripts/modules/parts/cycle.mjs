import hoisted, { late } from "./all.mjs";

console.log("the cycle sees", hoisted());
try {
  console.log(late);
} catch (error) {
  console.log(error.message);
}
export default await Promise.resolve("awaited");
