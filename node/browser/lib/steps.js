// In a page, even the steps of a call that would block in node are finished as a promise.

export { finishAsync as finish, finishAsync, inTurns } from "../../lib/steps.js";
