// What a network library reads as it loads, in a script that never uses the network.
const http = require("http");
const { HTTP2_HEADER_PATH, HTTP2_HEADER_CONTENT_LENGTH, NGHTTP2_CANCEL, other } = require("http2").constants;

console.log(HTTP2_HEADER_PATH, HTTP2_HEADER_CONTENT_LENGTH, NGHTTP2_CANCEL, other);
console.log(http.maxHeaderSize, http.METHODS.join(), JSON.stringify(http.STATUS_CODES));

const classes = [Blob, File, FormData, MessagePort, ReadableStream, Response, SharedArrayBuffer];
console.log(classes.map((Class) => `${Class.name} ${new ArrayBuffer(1) instanceof Class}`));
class Upload extends Blob {}
console.log(Object.getPrototypeOf(Upload) === Blob);
