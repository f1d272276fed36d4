// `URL`, `URLSearchParams` and `url`.
const url = require("url");
const { isDeepStrictEqual } = require("util");
const attempt = require("./attempt.cjs");

const base = "https://user:p%40ss@example.com:8443/a/b?q=1#top";
console.log(new URL(base), [{ nested: new URL("file:///a b") }]);
for (const text of [
  "HTTP://München.DE:80/ü/../x y?é='#`",
  "http://0x7f.1/^GSPC%5E%5e?^%5E",
  "http://a^b@[::ffff:1.2.3.4]/",
  "../c",
  "///other/d",
  "?x",
  "",
  "mailto:a@example.com",
  "blob:https://example.com/id",
  "postgres://u@Host:5432/db?ssl",
]) {
  const { href, origin, host, pathname } = new URL(text, base);
  console.log(href, origin, host, pathname, URL.canParse(text), URL.parse(text)?.protocol);
}

const changed = new URL(base);
for (const [part, value] of [
  ["protocol", "http"],
  ["protocol", "other"],
  ["username", "a:b"],
  ["password", ""],
  ["host", "ü.org:80"],
  ["hostname", "a b"],
  ["port", "81x"],
  ["port", 70000],
  ["pathname", "x/../y?"],
  ["search", "a=1 2&b=~"],
  ["hash", ""],
]) {
  changed[part] = value;
  console.log(part, changed.href);
}

const { searchParams } = changed;
searchParams.append("a", "é&");
searchParams.set("c", 3);
searchParams.sort();
console.log(`${changed}`, searchParams, searchParams.size, searchParams.entries());
searchParams.delete("a", "1 2");
console.log(JSON.stringify(changed), searchParams.getAll("a"), searchParams.has("b", "~"));
changed.href = "ws://a/?z";
console.log([...searchParams], searchParams.get("a"), searchParams === changed.searchParams);
searchParams.forEach((value, name) => searchParams.delete(name));
console.log(changed.href, isDeepStrictEqual(changed, new URL("ws://a")));
console.log(isDeepStrictEqual(changed, new URL("ws://b")));

attempt(
  () => new URL("relative"),
  () => new URL("a", "bad"),
  () => new URL("http://a:99999"),
  () => new URL(),
  () => (changed.href = "bad"),
  () => `${new URLSearchParams({ a: [1, 2], "!'()*": "\ud800" })}`,
  () => new URLSearchParams("?a=b+c%20%zz&&=&%ff"),
  () => new URLSearchParams(new Map([[1, 2]])).keys(),
  () => new URLSearchParams([["a"]]),
  () => searchParams.append("a"),
  () => url.parse("http://u:p@Example.com:80/a b?x=1&x=2#h", true),
  () => url.parse("/path?query").path,
  () => url.format({ protocol: "https", hostname: "::1", pathname: "x?", query: { a: [1, "é"] } }),
  () => url.format(new URL("https://a:b@測試/x?y#z"), { unicode: true, auth: false }),
  () => ["four", "../x", "/x", "?q", "//h/p"].map((to) => url.resolve("http://a/one/two?x", to)),
  () => url.resolve("/one/two/three", "../four"),
  () => [url.domainToASCII("español.com"), url.domainToUnicode("xn--espaol-zwa.com")],
  () => url.urlToHttpOptions(new URL(base)),
  () => url.fileURLToPath(url.pathToFileURL("/a b/é#?%^")),
  () => url.fileURLToPath(base),
);
