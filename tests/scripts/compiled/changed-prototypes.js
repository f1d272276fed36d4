// tier: compiled
// Methods, accessors, inherited elements and `Math` change in the middle of a hot loop.
function Shape(size) {
  this.size = size;
}
Shape.prototype.area = function () {
  return this.size * 2;
};
const holey = [1, , 3];
const changes = [
  () => (Shape.prototype.area = () => 7),
  () => Object.setPrototypeOf(Shape.prototype, { bonus: 100 }),
  () => Object.defineProperty(Shape.prototype, "size", { get: () => 5, set() {} }),
  () => (Array.prototype[1] = 20),
  () => (Math.abs = () => -1),
];
let hash = 0;
for (let i = 0; i < 2000; i++) { // hot
  const shape = new Shape(i);
  if (i >= 1990 && i % 2 === 0) changes.shift()();
  const sum = shape.area() + shape.size + (shape.bonus ?? 0) + (holey[1] ?? 0) + Math.abs(-i);
  hash = (hash * 31 + sum) | 0;
}
delete Array.prototype[1];
console.log(hash);
