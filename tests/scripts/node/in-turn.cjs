// Runs each named step once the one before has settled, and prints what it gives or throws.
module.exports = async (steps) => {
  for (const [name, step] of Object.entries(steps)) {
    try {
      console.log(name, await step());
    } catch (error) {
      console.log(name, "fails:", error.name, error.code, error.message);
    }
  }
};
