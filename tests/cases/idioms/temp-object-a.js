// parallel: must on the CPU
// Two module-level vectors are reused through chained copy, set and scale methods.
class Vec {
  constructor(x = 0, y = 0, z = 0) { this.x = x; this.y = y; this.z = z; }
  set(x, y, z) { this.x = x; this.y = y; this.z = z; return this; }
  copy(v) { return this.set(v.x, v.y, v.z); }
  minus(v) { this.x -= v.x; this.y -= v.y; this.z -= v.z; return this; }
  scale(k) { this.x *= k; this.y *= k; this.z *= k; return this; }
  dot(v) { return this.x * v.x + this.y * v.y + this.z * v.z; }
}
const toLamp = new Vec(), facing = new Vec(), lamp = new Vec(4.5, 30, -2.25);
const points = Array.from({ length: 3000 }, (_, n) => new Vec(n % 41 / 3, n % 17 / 5, n % 29 / 7));
const light = new Float64Array(points.length);
for (let n = 0; n < points.length; n++) { // hot
  toLamp.copy(lamp).minus(points[n]);
  toLamp.scale(1 / Math.sqrt(toLamp.dot(toLamp)));
  light[n] = Math.max(0, facing.set(n % 3 - 1, 1, 0.5).dot(toLamp));
}
console.log(digest(light), digest([toLamp.x, toLamp.y, toLamp.z, facing.x, facing.y, facing.z]));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
