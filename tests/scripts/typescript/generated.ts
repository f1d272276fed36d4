// Enums and parameter properties become code.
enum Colour { Red, Green = 5, Blue, }
const outside = 3;
const enum Flags {
  None,
  Read = 1 << 0, // A comment, with a comma.
  Write = Read << 1,
  "read-write" = Read | Flags.Write,
  default = -1,
  Next,
  Length = "abc".length + outside
}
enum Word { Yes = "yes", Same = Yes, Word = `word` }
enum Colour { Purple = Blue + 1, Black }
enum Empty {}
declare enum Ambient { A }
function scoped() {
  enum Colour { Grey }
  return Colour;
}
console.log(Colour, Flags, Word, Empty, scoped(), typeof Ambient);

class Point {
  label = "point";
  constructor(x: number);
  constructor(public x: number, private readonly y = x + 1, protected z?: number, plain = 0) {}
}
class Pixel extends Point {
  constructor(readonly colour: Colour) {
    const x = 7
    super(x)
    console.log(this.colour, this.x)
  }
}
console.log(new Point(1), new Pixel(Colour.Blue));
