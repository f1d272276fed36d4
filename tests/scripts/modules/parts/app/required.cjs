console.log(require("dual"), require("#marked"), require.resolve("fs"));
for (const specifier of ["dual/required.cjs", "#absent", "node:absent"]) {
  try {
    require(specifier);
  } catch (error) {
    console.log(error.code);
  }
}
