// Connects the page's controls to the open script.

import { joinArguments, splitArguments } from "./arguments.js";
import { byId } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { exampleNamed } from "./gallery.js";
import { linkTo, scriptIn } from "./links.js";
import { connectTools, showTool, uploads } from "./panes/picture-tools.js";
import { showScripts } from "./panes/script-list.js";
import { showStatus } from "./panes/status.js";
import { selectPane } from "./panes/tabs.js";
import { addShared, draftOf, entries, removeShared, saveDraft } from "./scripts.js";
import { Session } from "./session.js";
import { store, stored } from "./storage.js";
import { sentence } from "./wording.js";

const args = byId("args", HTMLInputElement);
const device = byId("device", HTMLSelectElement);
const editor = new Editor(byId("editor"), {
  onChange: save,
  onChipClick: () => selectPane("loops"),
});
const session = new Session(editor);
let entry = entries()[0];

const script = () => ({ file: entry.original.file, text: editor.text, args: args.value });

/** @param {string} message */
const complain = (message) => showStatus("failed", message);

/** @returns {Job} */
const job = () => ({
  path: `/${entry.original.file}`,
  text: editor.text,
  args: splitArguments(args.value),
  files: new Map([["/picture.js", new TextEncoder().encode(PICTURE_MODULE)], ...uploads]),
  device: /** @type {Device} */ (device.value),
  isProfiled: true,
});

function save() {
  if (!saveDraft(entry, script())) complain("This browser will not save your changes.");
}

function refreshBytecode() {
  if (!byId("bytecode").hidden) session.showBytecode(job());
}

/** @param {string | undefined} id */
function open(id) {
  entry = entries().find((it) => it.id === id) ?? entries()[0];
  store("open", entry.id);
  const draft = draftOf(entry);
  const example = exampleNamed(draft.file);
  editor.open(draft.text);
  args.value = draft.args;
  byId("file-name").textContent = draft.file;
  byId("shared-note").hidden = byId("remove").hidden = entry.kind !== "shared";
  byId("picture").classList.toggle("expected", Boolean(example?.thumbnailSize));
  // The picture's tools run the script, so one from a link gets them only with its first run.
  showTool(entry.kind === "shared" ? undefined : example?.tool);
  showScripts(entries(), entry, open);
  session.clear();
  refreshBytecode();
}

/** Without this, an edit here would save the old text over what another tab has written. */
function followOtherTabs() {
  if (!entries().some(({ id }) => id === entry.id)) return open(undefined);
  const draft = draftOf(entry);
  if (draft.text !== editor.text) editor.open(draft.text);
  if (draft.args !== args.value) args.value = draft.args;
}

async function openLink() {
  const shared = await scriptIn(location.hash).catch((error) => complain(sentence(error.message)));
  if (!shared) return;
  open(addShared(shared));
  // From here on the saved script counts, so that a reload keeps the edits.
  history.replaceState(null, "", location.pathname + location.search);
}

async function share() {
  const link = await linkTo(script());
  try {
    await navigator.clipboard.writeText(link);
    showStatus("done", "The link is on your clipboard.");
  } catch {
    prompt("Copy this link:", link);
  }
}

/** @param {"run" | "compare"} action */
function start(action) {
  showTool(exampleNamed(entry.original.file)?.tool);
  refreshBytecode();
  // Profiling would add to Lateral's times alone.
  session[action]({ ...job(), isProfiled: action === "run" });
  // This does something only on a narrow screen, where the results are below the editor.
  byId("results").scrollIntoView({ block: "nearest" });
}

/** @param {string | undefined} scheme */
function useScheme(scheme) {
  if (scheme) document.documentElement.style.colorScheme = scheme;
}

byId("run").onclick = () => start("run");
byId("compare").onclick = () => start("compare");
byId("stop").onclick = () => session.stop();
byId("share").onclick = () => share().catch((error) => complain(sentence(error.message)));
byId("bytecode").addEventListener("select-pane", refreshBytecode);
byId("reset").onclick = () => {
  const isEdited = editor.text !== entry.original.text;
  if (isEdited && !confirm("Restore the original, and lose your changes to it?")) return;
  args.value = entry.original.args;
  editor.replace(entry.original.text);
};
byId("remove").onclick = () => {
  if (!confirm("Remove this script, with your changes to it?")) return;
  removeShared(entry);
  open(undefined);
};
byId("theme").onclick = () => {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  store("scheme", (stored("scheme") ?? usual) === "dark" ? "light" : "dark");
  useScheme(stored("scheme"));
};
args.oninput = save;
args.addEventListener("keydown", ({ key }) => key === "Enter" && start("run"));
device.onchange = () => store("device", device.value);

connectTools({
  shownArgs: () => session.shownArgs ?? splitArguments(args.value),
  runWith(next) {
    args.value = joinArguments(next);
    save();
    start("run");
  },
  complain,
});

/** @param {KeyboardEvent} event this hears it before the editor, which has its own use for Ctrl+Enter */
function onShortcut(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  if (event.key === "Enter") start(event.shiftKey ? "compare" : "run");
  else if (event.key === ".") session.stop();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("keydown", onShortcut, { capture: true });
addEventListener("hashchange", openLink);
addEventListener("storage", followOtherTabs);
// A page hears no `storage` event while the browser keeps it for the Back button.
addEventListener("pageshow", followOtherTabs);

useScheme(stored("scheme"));
device.value = stored("device") ?? "auto";
open(stored("open"));
openLink();
