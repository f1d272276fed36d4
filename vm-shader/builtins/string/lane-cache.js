// What a lane has worked out from a string and may not store where other lanes would see it: a
// shared rope's flat copy. Its two slots each hold a block, newest first.

const LANE_CACHE_SIZE = 8;

// The key is the very cell, and not any equal string.
function laneCached(key) {
  const keys = __stackLoad(LANE_CACHED_ROPE);
  if (keys === undefined) return undefined;
  for (let i = 1; i <= LANE_CACHE_SIZE; i++) {
    if (__lowBits(__peek(keys, i)) === __lowBits(key))
      return __peek(__stackLoad(LANE_CACHED_FLAT), i);
  }
  return undefined;
}

function cacheInLane(key, value) {
  pushOnLaneCache(LANE_CACHED_FLAT, value);
  pushOnLaneCache(LANE_CACHED_ROPE, key);
  return value;
}

function pushOnLaneCache(slot, newest) {
  const older = __stackLoad(slot);
  const block = __allocate(KIND_BLOCK, LANE_CACHE_SIZE);
  __poke(block, 1, newest);
  if (older !== undefined) __copyWords(block, 2, older, 1, LANE_CACHE_SIZE - 1);
  __stackStore(slot, block);
}
