// parallel: must
// A straight line of code with more guards than a driver can nest, ending in searches of a shape.
class Shape {
  constructor(x) { this.x = x; }
  measure(t) { return this.x + t; }
}
class Square extends Shape {
  measure(t) { return super.measure(t) + 1; }
}
const squares = Array.from({ length: 8 }, (_, n) => new Square(n));
const size = (n) => squares[n & 7].measure(n);
const out = new Float64Array(600);
for (let i = 0; i < out.length; i++) { // hot
  out[i] =  size(i) + size(i + 1) * size(i + 2) - size(i + 3);
}
console.log(out.reduce((hash, cell) => (hash * 33 + cell) % 1000003, 0));
