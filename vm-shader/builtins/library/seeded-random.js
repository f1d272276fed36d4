// `Math.random` for a run that has a seed. The compiler then makes each splittable loop keep the
// lane's three stream slots, so the numbers do not depend on where its iterations run.

// Wellons's "lowbias32" hash.
function mixBits(bits) {
  bits = __imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = __imul(bits ^ (bits >>> 15), 0x846ca68b | 0);
  return bits ^ (bits >>> 16);
}

// The stream's next number, from 1 up to 2: five Feistel rounds on its key, which take in its turn
// and its count of draws.
function drawStreamKey() {
  if (__stackLoad(LANE_STREAM_KEY) === undefined) {
    startStream(1 + __request(REQUEST_RANDOM, undefined));
  }
  const key = __toDouble(__stackLoad(LANE_STREAM_KEY));
  const turn = __stackLoad(LANE_STREAM_TURN);
  const draws = __stackLoad(LANE_STREAM_DRAWS) | 0;
  // A turn with any other counter has a key to itself. No counter that moves gives these two words.
  let turnHigh = __isNumber(turn) ? -1 : -2;
  let turnLow = 0;
  if (__isNumber(turn) && turn === turn) {
    turnHigh = __highBits(__toDouble(turn));
    turnLow = __lowBits(__toDouble(turn));
  }
  let low = __lowBits(key);
  let high = __highBits(key) ^ mixBits((low + turnHigh) | 0);
  low ^= mixBits((high + turnLow) | 0);
  high ^= mixBits((low + draws) | 0);
  low ^= mixBits(high);
  high ^= mixBits(low);
  const number = __fromBits(0x3ff00000 | (high >>> 12), low);
  if (draws === LARGEST_INT) startStream(number);
  else __stackStore(LANE_STREAM_DRAWS, draws + 1);
  return number;
}

function startStream(key) {
  __stackStore(LANE_STREAM_KEY, key);
  __stackStore(LANE_STREAM_TURN, 0);
  __stackStore(LANE_STREAM_DRAWS, 0);
}

if (__host.isSeeded()) {
  defineMethods(mathObject, {
    random() {
      return drawStreamKey() - 1;
    },
  });
}
