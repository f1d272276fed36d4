// Turns paths into `file:` URLs and back, in the POSIX form or in that of Windows.
"use strict";

const { platform, urlBindings } = require("./engine");
const { requireType, throwArgumentType, throwArgumentValue, throwCoded } = require("./errors");
const { URL } = require("./url-class");

const isForWindows = (options) => options?.windows ?? platform() === "win32";
const refusePath = (why) =>
  throwCoded(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path " + why);

function windowsPathOf({ hostname, pathname }) {
  if (/%2f|%5c/i.test(pathname)) refusePath("must not include encoded \\ or / characters");
  const path = decodeURIComponent(pathname.replaceAll("/", "\\"));
  if (hostname !== "") return `\\\\${urlBindings().domainToUnicode(hostname)}${path}`;
  return /^.[a-z]:/i.test(path) ? path.slice(1) : refusePath("must be absolute");
}

function posixPathOf({ hostname, pathname }) {
  if (hostname !== "") {
    const message = `File URL host must be "localhost" or empty on ${platform()}`;
    throwCoded(TypeError, "ERR_INVALID_FILE_URL_HOST", message);
  }
  if (/%2f/i.test(pathname)) refusePath("must not include encoded / characters");
  return decodeURIComponent(pathname);
}

function fileURLToPath(url, options = undefined) {
  if (typeof url === "string") url = new URL(url);
  if (!(url?.href && url.protocol) || url.auth !== undefined || url.path !== undefined) {
    throwArgumentType("path", "of type string or an instance of URL", url);
  }
  if (url.protocol !== "file:") {
    throwCoded(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  }
  return isForWindows(options) ? windowsPathOf(url) : posixPathOf(url);
}

const escaped = (path) =>
  path.replace(/[%?#\\[\]^|\s]/g, encodeURIComponent).replaceAll("~", "%7E");

// What follows `file://`.
function posixLocationOf(file) {
  const whole = require("./path-posix").resolve(file);
  return escaped(file.endsWith("/") && whole !== "/" ? whole + "/" : whole);
}

function windowsLocationOf(file) {
  const whole = file.startsWith("\\\\") ? file : require("./path-win32").resolve(file);
  const path = whole.replaceAll("\\", "/");
  if (!whole.startsWith("\\\\")) {
    const ending = /[\\/]$/.test(file) && !path.endsWith("/") ? "/" : "";
    return escaped(path.replace(/^\/?/, "/") + ending);
  }
  const start = whole.startsWith("\\\\?\\UNC\\") ? 8 : 2;
  const end = whole.indexOf("\\", start);
  if (end < 0) throwArgumentValue("path", whole, "Missing UNC resource path");
  if (end === 2) throwArgumentValue("path", whole, "Empty UNC servername");
  // `\\?\C:\` has no server.
  return whole.slice(start, end).replace(/[?#/].*/s, "") + escaped(path.slice(end));
}

function pathToFileURL(file, options = undefined) {
  const locationOf = isForWindows(options) ? windowsLocationOf : posixLocationOf;
  return new URL("file://" + locationOf(requireType(file, "path", "string")));
}

module.exports = { fileURLToPath, pathToFileURL };
