// Renders matte, metal and glass balls by following rays of light.
// Arguments: the width, and the file to write.
const { show } = require("./picture.js");

const width = Number(process.argv[2] ?? 480);
const height = Math.ceil((width * 9) / 16);
const file = process.argv[3] ?? "path-tracer.png";

const SAMPLES = 32;
const MAX_BOUNCES = 8;

class Vector {
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
  plus(v) {
    return new Vector(this.x + v.x, this.y + v.y, this.z + v.z);
  }
  minus(v) {
    return new Vector(this.x - v.x, this.y - v.y, this.z - v.z);
  }
  times(v) {
    return new Vector(this.x * v.x, this.y * v.y, this.z * v.z);
  }
  scaled(k) {
    return new Vector(this.x * k, this.y * k, this.z * k);
  }
  dot(v) {
    return this.x * v.x + this.y * v.y + this.z * v.z;
  }
  unit() {
    return this.scaled(1 / Math.sqrt(this.dot(this)));
  }
}
const vector = (x, y, z) => new Vector(x, y, z);

// Each pixel has a generator of its own, so the picture is the same on every run.
class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }
  next() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (Math.imul(this.state, 0x2545f491) >>> 0) / 2 ** 32;
  }
  direction() {
    for (;;) {
      const v = vector(2 * this.next() - 1, 2 * this.next() - 1, 2 * this.next() - 1);
      if (v.dot(v) <= 1) return v.unit();
    }
  }
}

const reflect = (direction, normal) => direction.minus(normal.scaled(2 * direction.dot(normal)));

// A material says which way a ray goes on.
const matte = (direction, normal, random) => normal.plus(random.direction());

const metal = (roughness) => (direction, normal, random) =>
  reflect(direction, normal).plus(random.direction().scaled(roughness));

function glass(direction, outward, random) {
  const isEntering = direction.dot(outward) < 0;
  const normal = isEntering ? outward : outward.scaled(-1);
  const ratio = isEntering ? 1 / 1.5 : 1.5;
  const cosine = -direction.dot(normal);
  const bentSquared = 1 - ratio * ratio * (1 - cosine * cosine);
  // Schlick's estimate of how much is reflected.
  const reflectance = 0.04 + 0.96 * (1 - cosine) ** 5;
  if (bentSquared < 0 || random.next() < reflectance) return reflect(direction, normal);
  return direction.scaled(ratio).plus(normal.scaled(ratio * cosine - Math.sqrt(bentSquared)));
}

class Ball {
  constructor(centre, radius, colour, scatter) {
    Object.assign(this, { centre, radius, colour, scatter });
  }
  // How far along the ray it is, or Infinity.
  distance(origin, direction) {
    const toCentre = this.centre.minus(origin);
    const along = toCentre.dot(direction);
    const halfChordSquared = along * along - toCentre.dot(toCentre) + this.radius * this.radius;
    if (halfChordSquared < 0) return Infinity;
    const halfChord = Math.sqrt(halfChordSquared);
    if (along - halfChord > 1e-4) return along - halfChord;
    return along + halfChord > 1e-4 ? along + halfChord : Infinity;
  }
}

const scene = [
  new Ball(vector(0, -1000, 0), 1000, vector(0.6, 0.58, 0.55), matte),
  new Ball(vector(-2.15, 1, -0.4), 1, vector(0.8, 0.2, 0.15), matte),
  new Ball(vector(0, 1, 0), 1, vector(1, 1, 1), glass),
  new Ball(vector(2.15, 1, -0.4), 1, vector(0.9, 0.75, 0.45), metal(0.03)),
  new Ball(vector(-1.1, 0.35, 1.5), 0.35, vector(0.8, 0.8, 0.85), metal(0.3)),
  new Ball(vector(1.2, 0.3, 1.7), 0.3, vector(0.15, 0.35, 0.8), matte),
  new Ball(vector(0.8, 0.5, -3), 0.5, vector(0.2, 0.6, 0.25), matte),
];
const eye = vector(0, 1.5, 7);

function sky({ y }) {
  return vector(1 - 0.6 * Math.abs(y), 0.97 - 0.35 * Math.abs(y), 1);
}

// The light that comes back along a ray.
function trace(origin, direction, random, bounces) {
  if (bounces === MAX_BOUNCES) return vector(0, 0, 0);
  let nearest = Infinity;
  let hit = null;
  for (const ball of scene) {
    const distance = ball.distance(origin, direction);
    if (distance < nearest) {
      nearest = distance;
      hit = ball;
    }
  }
  if (hit === null) return sky(direction);
  const point = origin.plus(direction.scaled(nearest));
  const onward = hit.scatter(direction, point.minus(hit.centre).unit(), random).unit();
  return hit.colour.times(trace(point, onward, random, bounces + 1));
}

const pixels = new Uint8ClampedArray(3 * width * height);
for (let y = 0; y < height; y++) {
  for (let x = 0; x < width; x++) {
    const index = y * width + x;
    const random = new Random(index);
    let light = vector(0, 0, 0);
    for (let sample = 0; sample < SAMPLES; sample++) {
      const across = (x + random.next() - width / 2) / width;
      const up = (height / 2 - y - random.next()) / width;
      light = light.plus(trace(eye, vector(across, up - 0.09, -1).unit(), random, 0));
    }
    pixels[3 * index] = 255 * Math.sqrt(light.x / SAMPLES);
    pixels[3 * index + 1] = 255 * Math.sqrt(light.y / SAMPLES);
    pixels[3 * index + 2] = 255 * Math.sqrt(light.z / SAMPLES);
  }
}

console.log(`Traced ${SAMPLES * width * height} rays`);
show(file, width, height, pixels);
