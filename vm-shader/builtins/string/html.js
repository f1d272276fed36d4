// The old methods that wrap a string in an HTML element.

function wrapInElement(receiver, method, tag, attribute = undefined, value = undefined) {
  const s = receiverText(receiver, method);
  if (attribute === undefined) return `<${tag}>${s}</${tag}>`;
  return `<${tag} ${attribute}="${replaceText(toText(value), '"', "&quot;", true)}">${s}</${tag}>`;
}

defineMethods(stringPrototype, {
  anchor(name) {
    return wrapInElement(this, "anchor", "a", "name", name);
  },
  big() {
    return wrapInElement(this, "big", "big");
  },
  blink() {
    return wrapInElement(this, "blink", "blink");
  },
  bold() {
    return wrapInElement(this, "bold", "b");
  },
  fixed() {
    return wrapInElement(this, "fixed", "tt");
  },
  fontcolor(color) {
    return wrapInElement(this, "fontcolor", "font", "color", color);
  },
  fontsize(size) {
    return wrapInElement(this, "fontsize", "font", "size", size);
  },
  italics() {
    return wrapInElement(this, "italics", "i");
  },
  link(href) {
    return wrapInElement(this, "link", "a", "href", href);
  },
  small() {
    return wrapInElement(this, "small", "small");
  },
  strike() {
    return wrapInElement(this, "strike", "strike");
  },
  sub() {
    return wrapInElement(this, "sub", "sub");
  },
  sup() {
    return wrapInElement(this, "sup", "sup");
  },
});
