// A comma or a semicolon may start the line after the one that it ends.
const first = 1 // A comment may come between.
  , twice = (x) => x * 2
  , text = `a
  , b`
  , Named = class { static size = 3 }
let empty
, last = /,/
if (empty) console.log("never")
; else console.log(first, twice(2), text, Named.size, last, `${twice}`, `${Named}`)
for (let k = 0
  , end = 2; k < end; k++) do console.log(k)
  ; while (false)
console.log(new Function("let a = 1\r\n, b = 2\nreturn a + b")())
