// A string is an iterable for `yield*` and `for await` too.
function* letters() {
  yield* "a😀b";
}
async function* later() {
  yield* "cd";
}
console.log([...letters()]);
(async () => {
  for await (const letter of "e😀") console.log(letter);
  for await (const letter of later()) console.log(letter);
})();
