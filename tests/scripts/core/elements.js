// Array lengths, sparse arrays, and the elements of strings, typed arrays and `arguments`.
const far = [1, 2];
far[4e9] = 3;
console.log(far.length, Object.keys(far));
far.length = 1;
console.log(far, far[4e9]);

const pinned = [1, 2, 3, 4];
Object.defineProperty(pinned, 1, { configurable: false });
pinned.length = 0;
console.log(pinned.length, pinned[1]);

const fixed = Object.defineProperty([1], "length", { writable: false });
fixed[1] = 2;
fixed[0] = 7;
console.log(fixed, Object.isFrozen(Object.freeze([1, 2])));

const text = new String("ab");
text[0] = "x";
text[5] = "y";
console.log(Object.getOwnPropertyNames(text), text[0], "ab"[2], "ab"["1"]);

const bytes = new Uint8Array(2);
bytes["1"] = 300;
bytes["1.5"] = 1;
bytes[-0] = 4;
console.log(bytes, Object.keys(bytes), "-0" in bytes, delete bytes[0]);

function mapped(a, b) {
  arguments[0] = "one";
  b = "two";
  const seen = [a, arguments[1]];
  Object.defineProperty(arguments, 0, { writable: false });
  a = "changed";
  delete arguments[1];
  return [seen, [...arguments], Object.keys(arguments)];
}
console.log(mapped(1, 2, 3));

Array.prototype[1] = "inherited";
const seen = [0, , 2][1];
delete Array.prototype[1];
console.log(seen);
