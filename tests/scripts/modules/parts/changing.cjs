exports.count = 0;
exports.increment = () => exports.count++;
if (exports.count > 0) exports.unreached = 1;
