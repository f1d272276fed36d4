// `url`. Its older functions load when one is first called.
"use strict";

const { urlBindings } = require("./engine");
const { declareMissing, requireType } = require("./errors");
const { fileURLToPath, pathToFileURL } = require("./file-urls");
const { URL } = require("./url-class");
const { URLSearchParams } = require("./url-search-params");

const { domainToUnicode } = urlBindings();

function domainToASCII(domain) {
  const [host] = `${domain}`.split(/[/\\?#]/, 1);
  if (/@|:(?![^[]*\]$)/.test(host)) return "";
  return URL.parse("ws://" + host)?.hostname ?? "";
}

function format(url, options = undefined) {
  if (!(url instanceof URL)) return require("./url-legacy").format(url);
  if (options) requireType(options, "options", "object");
  const copy = new URL(url.href);
  if (!(options?.fragment ?? true)) copy.hash = "";
  if (!(options?.search ?? true)) copy.search = "";
  if (!(options?.auth ?? true)) copy.username = copy.password = "";
  const { href, hostname } = copy;
  if (!options?.unicode || !hostname.includes("xn--")) return href;
  const start = href.indexOf(hostname, copy.username || copy.password ? href.indexOf("@") : 0);
  return href.slice(0, start) + domainToUnicode(hostname) + href.slice(start + hostname.length);
}

function urlToHttpOptions(url) {
  const { protocol, hash, search, pathname, href, port, username, password } = url;
  const hostname = url.hostname?.replace(/^\[(.*)\]$/, "$1");
  const parts = { protocol, hostname, hash, search, pathname };
  const options = { __proto__: null, ...parts, path: `${pathname}${search}`, href };
  if (port !== "") options.port = Number(port);
  if (username || password) options.auth = [username, password].map(decodeURIComponent).join(":");
  return options;
}

// What `parse` makes.
function Url() {
  const names = "protocol slashes auth host port hostname hash search query pathname path href";
  for (const name of names.split(" ")) this[name] = null;
}
Url.prototype.format = function () {
  return format(this);
};
Url.prototype.resolve = function (relative) {
  return require("./url-legacy").resolve(this.format(), relative);
};

module.exports = {
  Url,
  parse: (...values) => require("./url-legacy").parse(...values),
  resolve: (from, to) => require("./url-legacy").resolve(from, to),
  format,
  URL,
  URLSearchParams,
  domainToASCII,
  domainToUnicode: (domain) => domainToUnicode(domainToASCII(domain)) || domainToASCII(domain),
  pathToFileURL,
  fileURLToPath,
  urlToHttpOptions,
};
declareMissing(module.exports, "url", "resolveObject");
declareMissing(Url.prototype, "Url.prototype", "parse parseHost resolveObject");
