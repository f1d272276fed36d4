console.log("throws.cjs runs");
throw new Error("on purpose");
