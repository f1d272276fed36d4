// The tabs of the results, with the keys that ARIA's pattern gives them.

import { byId } from "../dom.js";

const tabs = [...byId("panes").querySelectorAll("button")];

/** @param {Element} tab */
const paneOf = (tab) => String(tab.getAttribute("aria-controls"));

/** @param {string} pane */
export function selectPane(pane) {
  for (const tab of tabs) {
    const isSelected = paneOf(tab) === pane;
    tab.ariaSelected = String(isSelected);
    tab.tabIndex = isSelected ? 0 : -1;
    byId(paneOf(tab)).hidden = !isSelected;
  }
  byId(pane).dispatchEvent(new Event("select-pane"));
}

tabs.forEach((tab, index) => {
  tab.onclick = () => selectPane(paneOf(tab));
  tab.onkeydown = (event) => {
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const target = tabs[(next + tabs.length) % tabs.length];
    target.focus();
    target.click();
  };
});
selectPane("output");
