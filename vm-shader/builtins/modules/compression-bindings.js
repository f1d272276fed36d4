// The part of `require("./engine")` that `zlib` uses.

// A setup is `{format, dictionary, numbers}`, as `host/src/calls/compression.rs` describes them.
// This calls `call(format, dictionary, numbers)` with the forms that the host reads.
function withZlibSetup({ format, dictionary, numbers }, call) {
  return valueFromHost(call(flatText(format), cellOfBytes(dictionary), cellOfBytes(numbers)));
}

function compressionBindings() {
  return {
    deflate: (bytes, flush, setup) =>
      withZlibSetup(setup, (format, dictionary, numbers) =>
        withBytes(bytes, (cell, at, count) =>
          __host.deflate(cell, at, count, flush, format, dictionary, numbers),
        ),
      ),
    inflate: (bytes, flush, setup, most) =>
      withZlibSetup(setup, (format, dictionary, numbers) =>
        withBytes(bytes, (cell, at, count) =>
          __host.inflate(cell, at, count, flush, most, format, dictionary, numbers),
        ),
      ),
    openZlibStream: (compresses, setup) =>
      withZlibSetup(setup, (format, dictionary, numbers) =>
        __host.openZlibStream(compresses ? 1 : 0, format, dictionary, numbers),
      ),
    stepZlibStream: (number, bytes, flush, room) =>
      withBytes(bytes, (cell, at, count) =>
        valueFromHost(__host.stepZlibStream(cell, at, count, number, flush, room)),
      ),
    closeZlibStream: (number) => __host.closeZlibStream(number),
    crc32: (bytes, earlier) =>
      withBytes(bytes, (cell, at, count) => __host.crc32(cell, at, count, earlier)),
  };
}
