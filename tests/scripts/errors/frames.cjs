// A stack with only the frames of the test scripts, and without their folder.
module.exports = (stack) =>
  stack
    .split("\n")
    .filter((line, index) => index === 0 || line.includes(__dirname))
    .map((line) => line.trim().replace(__dirname, ""))
    .join(" | ");
