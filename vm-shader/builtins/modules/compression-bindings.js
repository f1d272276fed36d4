// The part of `require("./engine")` that `zlib` uses.

function deflateBytes(bytes, format, settings) {
  const { windowBits, level, memLevel, strategy, chunkSize } = settings;
  const dictionary = cellOfBytes(settings.dictionary);
  const call = (cell, at, count) =>
    __host.deflate(
      cell,
      at,
      count,
      dictionary,
      format,
      windowBits,
      level,
      memLevel,
      strategy,
      chunkSize,
    );
  return valueFromHost(withBytes(bytes, call));
}

function inflateBytes(bytes, format, dictionary, windowBits, most, mayBeCutShort) {
  const words = cellOfBytes(dictionary);
  const call = (cell, at, count) =>
    __host.inflate(cell, at, count, words, format, windowBits, most, mayBeCutShort ? 1 : 0);
  return valueFromHost(withBytes(bytes, call));
}

function compressionBindings() {
  return {
    deflate: deflateBytes,
    inflate: inflateBytes,
    crc32: (bytes, earlier) =>
      withBytes(bytes, (cell, at, count) => __host.crc32(cell, at, count, earlier)),
  };
}
