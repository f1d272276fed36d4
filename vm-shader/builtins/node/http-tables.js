// The names and numbers of HTTP. Packages read them as they load, and scripts that study logs use them.
"use strict";

const { throwUnsupported } = require("./errors");

const METHODS = `ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE
  MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY
  REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK UNSUBSCRIBE`.split(/\s+/);

const STATUSES = `100 Continue, 101 Switching Protocols, 102 Processing, 103 Early Hints,
  200 OK, 201 Created, 202 Accepted, 203 Non-Authoritative Information, 204 No Content,
  205 Reset Content, 206 Partial Content, 207 Multi-Status, 208 Already Reported, 226 IM Used,
  300 Multiple Choices, 301 Moved Permanently, 302 Found, 303 See Other, 304 Not Modified,
  305 Use Proxy, 307 Temporary Redirect, 308 Permanent Redirect, 400 Bad Request,
  401 Unauthorized, 402 Payment Required, 403 Forbidden, 404 Not Found, 405 Method Not Allowed,
  406 Not Acceptable, 407 Proxy Authentication Required, 408 Request Timeout, 409 Conflict,
  410 Gone, 411 Length Required, 412 Precondition Failed, 413 Payload Too Large, 414 URI Too Long,
  415 Unsupported Media Type, 416 Range Not Satisfiable, 417 Expectation Failed, 418 I'm a Teapot,
  421 Misdirected Request, 422 Unprocessable Entity, 423 Locked, 424 Failed Dependency,
  425 Too Early, 426 Upgrade Required, 428 Precondition Required, 429 Too Many Requests,
  431 Request Header Fields Too Large, 451 Unavailable For Legal Reasons,
  500 Internal Server Error, 501 Not Implemented, 502 Bad Gateway, 503 Service Unavailable,
  504 Gateway Timeout, 505 HTTP Version Not Supported, 506 Variant Also Negotiates,
  507 Insufficient Storage, 508 Loop Detected, 509 Bandwidth Limit Exceeded, 510 Not Extended,
  511 Network Authentication Required`;
const STATUS_CODES = {};
for (const status of STATUSES.split(/,\s+/)) STATUS_CODES[status.slice(0, 3)] = status.slice(4);

const HEADERS = `:authority :method :path :protocol :scheme :status accept accept-charset
  accept-encoding accept-language accept-ranges access-control-allow-credentials
  access-control-allow-headers access-control-allow-methods access-control-allow-origin
  access-control-expose-headers access-control-max-age access-control-request-headers
  access-control-request-method age allow alt-svc authorization cache-control connection
  content-disposition content-encoding content-language content-length content-location
  content-md5 content-range content-security-policy content-type cookie date dnt early-data etag
  expect expect-ct expires forwarded from host http2-settings if-match if-modified-since
  if-none-match if-range if-unmodified-since keep-alive last-modified link location max-forwards
  origin prefer priority proxy-authenticate proxy-authorization proxy-connection purpose range
  referer refresh retry-after server set-cookie strict-transport-security te timing-allow-origin
  tk trailer transfer-encoding upgrade upgrade-insecure-requests user-agent vary via warning
  www-authenticate x-content-type-options x-forwarded-for x-frame-options x-xss-protection`;
// Each error's code is its place in this list.
const STREAM_ERRORS = `NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT
  STREAM_CLOSED FRAME_SIZE_ERROR REFUSED_STREAM CANCEL COMPRESSION_ERROR CONNECT_ERROR
  ENHANCE_YOUR_CALM INADEQUATE_SECURITY HTTP_1_1_REQUIRED`;

const known = {};
for (const header of HEADERS.split(/\s+/)) {
  known["HTTP2_HEADER_" + header.replace(":", "").replaceAll("-", "_").toUpperCase()] = header;
}
for (const [code, name] of STREAM_ERRORS.split(/\s+/).entries()) known["NGHTTP2_" + name] = code;

// node has many more, so another name in capitals may not be taken for absent.
const http2Constants = new Proxy(known, {
  get(_, name) {
    const isLacking = typeof name === "string" && /^[A-Z]/.test(name) && !(name in known);
    return isLacking ? throwUnsupported("http2.constants." + name) : known[name];
  },
  ownKeys: () => throwUnsupported("listing http2.constants"),
});

module.exports = { METHODS, STATUS_CODES, http2Constants };
