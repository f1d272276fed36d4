// ES modules: live bindings, cycles, top-level await and failures.
async function main() {
  const all = await import("./parts/all.mjs");
  console.log(Object.keys(all), all.default.name, all === (await import("./parts/all.mjs")));
  all.increment();
  console.log(all.count, all.counter.count, all.renamed);
  console.log((await import("./parts/package/main.cjs")).default);

  await import("./parts/from-common-js.mjs");

  for (const name of ["absent.mjs", "throws.cjs", "wrong-name.mjs", "wrong-common-js-name.mjs"]) {
    await import("./parts/" + name).catch((error) => console.log(error.code ?? error.message));
  }
}
main();
console.log("imports start later");
