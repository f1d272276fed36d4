// The prototype that `crypto-stream.js` fills, and that `stream-duplex.js` makes a `Transform`. It is
// apart from both so that neither has to load the other.
"use strict";

exports.LazyTransform = {};
