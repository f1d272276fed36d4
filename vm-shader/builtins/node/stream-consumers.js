// `stream/consumers`, which gather all that a stream or an iterable gives.
"use strict";

const { Buffer } = require("./buffer");
const { declareMissing } = require("./errors");
const { TextDecoder } = require("./text-codecs");

exports.buffer = async (source) => {
  const pieces = [];
  for await (const chunk of source) {
    const isBytes = ArrayBuffer.isView(chunk) || chunk instanceof ArrayBuffer;
    pieces.push(isBytes ? require("./bytes").viewBytes(chunk) : Buffer.from(`${chunk}`));
  }
  return Buffer.concat(pieces);
};
exports.arrayBuffer = async (source) => (await exports.buffer(source)).buffer;
exports.text = async (source) => {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of source) {
    text += typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
};
exports.json = async (source) => JSON.parse(await exports.text(source));
declareMissing(exports, "stream/consumers", "blob");
