// Subclasses and patches are honoured, also after the short ways have been used.
console.log("aXbX".replace(/X/g, "-"), "aXb".split(/X/));

class Counting extends RegExp {
  calls = 0;
  exec(text) {
    this.calls++;
    return super.exec(text);
  }
}
const counting = new Counting("X", "g");
console.log("aXbX".replace(counting, "-"), "aXbX".match(counting), counting.calls);
console.log("abc".replace({ [Symbol.replace]: (text, by) => text + by }, "!"));

const { exec } = RegExp.prototype;
RegExp.prototype.exec = function (text) {
  return exec.call(this, text.toUpperCase());
};
const results = ["axb".replace(/X/, "-"), /X/.test("x"), "axb".split(/X/).join(), "ax".search(/X/)];
RegExp.prototype.exec = exec;
console.log(results);

// Strings are patterns too, if they inherit the methods, and their iterator can be replaced.
String.prototype[Symbol.split] = (text) => `split ${text}`;
const split = "a b".split(" ");
delete String.prototype[Symbol.split];
const stringIterator = Object.getPrototypeOf(""[Symbol.iterator]());
const { next } = stringIterator;
stringIterator.next = () => ({ done: true });
const letters = [[..."abc"], Array.from("abc")];
stringIterator.next = next;
console.log(split, letters);
