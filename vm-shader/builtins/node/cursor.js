// The functions of `readline` that move a terminal's cursor and clear its text.
"use strict";

const { throwCoded } = require("./errors");

const control = (command) => "\x1b[" + command;

function send(stream, codes, callback) {
  if (stream && codes !== "") return stream.write(codes, callback);
  if (typeof callback === "function") process.nextTick(callback, null);
  return true;
}

function step(distance, backwards, forwards) {
  if (distance < 0) return control(-distance + backwards);
  return distance > 0 ? control(distance + forwards) : "";
}

module.exports = {
  clearLine(stream, direction, callback) {
    const part = direction < 0 ? 1 : direction > 0 ? 0 : 2;
    return send(stream, control(part + "K"), callback);
  },
  clearScreenDown: (stream, callback) => send(stream, control("0J"), callback),
  cursorTo(stream, column, row, callback) {
    if (typeof row === "function") [row, callback] = [undefined, row];
    const hasRow = typeof row === "number";
    if (typeof column === "number") {
      return send(
        stream,
        control(hasRow ? `${row + 1};${column + 1}H` : `${column + 1}G`),
        callback,
      );
    }
    if (!hasRow) return send(stream, "", callback);
    const message = "Cannot set cursor row without setting its column";
    throwCoded(TypeError, "ERR_INVALID_CURSOR_POS", message);
  },
  moveCursor: (stream, across, down, callback) =>
    send(stream, step(across, "D", "C") + step(down, "A", "B"), callback),
};
