// BigInt arithmetic, comparison and conversion.
const values = [0n, -1n, 128n, -129n, 2n ** 64n, -(3n ** 50n)];
for (const a of values) {
  console.log(
    [
      -a,
      ~a,
      a << 3n,
      a >> 3n,
      a << -70n,
      Number(a),
      a.toString(36),
      a.toLocaleString("en-US"),
      BigInt.asIntN(8, a),
      BigInt.asUintN(64, a),
      !a,
    ].join(" "),
  );
  for (const b of [7n, -(2n ** 40n)])
    console.log([a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, a < b].join(" "));
}
let factorial = 1n;
for (let i = 1n; i <= 30n; i++) factorial *= i;
console.log(`${factorial}`, typeof factorial, 5n - 5n === 0n, Object(3n) + 1n === 4n);
console.log(2n ** 53n + 1n > 2 ** 53, 1n == 1, 1n == "1", 1n < 1.5, 1n < NaN, 1n < "x");
console.log([BigInt(" 0xff "), BigInt(""), BigInt("-12"), BigInt(1e21), BigInt(true)].join(" "));
console.log(new BigInt64Array([2n ** 63n, -5n]).join(), new BigUint64Array([-1n]).join());

for (const attempt of [
  () => 1n / 0n,
  () => 1n + 1,
  () => 1n >>> 1n,
  () => 2n ** (2n ** 40n),
  () => BigInt(1.5),
  () => BigInt("1n"),
  () => BigInt(undefined),
  () => new BigInt(1),
  () => Math.abs(1n),
]) {
  try {
    attempt();
  } catch (error) {
    console.log(String(error));
  }
}
