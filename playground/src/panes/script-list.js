// The list of scripts to open.

import { byId, element } from "../dom.js";
import { exampleNamed } from "../gallery.js";

const ICONS = { example: "icon-braces", own: "icon-pencil", shared: "icon-link" };

/** @typedef {import("../scripts.js").Entry} Entry */

/** @type {(entries: Entry[], current: Entry, open: (id: string) => void) => void} */
export function showScripts(entries, current, open) {
  const list = byId("gallery");
  const hadFocus = list.contains(document.activeElement);
  const buttons = entries.map(({ id, title, summary, kind }) => {
    const thumbnail = exampleNamed(id)?.thumbnailSize
      ? element("img", { className: "thumbnail", src: `thumbnails/${id}.png`, alt: "" })
      : element("span", { className: `thumbnail ${ICONS[kind]}` });
    const properties = { ariaCurrent: String(id === current.id), onclick: () => open(id) };
    return element(
      "button",
      properties,
      thumbnail,
      element("b", {}, title),
      element("small", {}, summary),
    );
  });
  list.replaceChildren(...buttons);
  const chosen = buttons[entries.findIndex(({ id }) => id === current.id)];
  chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) chosen.focus();
}
