// The History view.

import { ask, Offline } from "./daemon.js";
import { button, byId, changeDetector, confirm, copy, counted, make, setText } from "./dom.js";
import { attempt, say } from "./message.js";
import { isShowing, state, watch } from "./state.js";

const MAX_SHOWN = 200;

const search = byId("search");
let asked = 0;
const isNewList = changeDetector();

function entry({ time, app, text, said }) {
  const when = new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const lines = [text ? make("p", { class: "text", dir: "auto" }, text) : make("p", { class: "hint" }, "Nothing was typed.")];
  if (said && said !== text) lines.push(make("p", { class: "text said" }, make("span", { class: "hint" }, "Said: "), make("bdi", {}, said)));
  const about = make("p", { class: "hint" }, app ? `${when} · ${app}` : when);
  const copied = text || said;
  return make("li", {}, make("div", {}, ...lines, about), button("Copy", () => copy(copied), { "aria-label": `Copy: ${copied.slice(0, 40)}` }));
}

function storage({ on_disk, untyped }, values) {
  const days = counted(values["history.keep_days"], "day");
  const isSaving = values["history.save"];
  const policy = isSaving ? `It is saved for ${days}.` : "Saving is off, so new dictations are forgotten when Saykey ends.";
  const count = `${counted(on_disk, "dictation")} ${on_disk === 1 ? "is" : "are"}`;
  const stored = isSaving ? `${count} on this disk.` : `From before, ${count} still on this disk, for up to ${days}.`;
  const saved = `${policy} ${on_disk ? stored : "Nothing is saved on this disk."}`;
  return untyped ? `${saved} What could not be typed (${counted(untyped, "dictation")}) is kept in a temporary folder.` : saved;
}

async function load() {
  const number = ++asked;
  let reply;
  try {
    reply = await ask("history", { search: search.value, limit: MAX_SHOWN });
  } catch (error) {
    if (error instanceof Offline) return;
    reply = { items: [], error: error.message };
  }
  if (number !== asked) return;
  const { items, error } = reply;
  if (isNewList(items)) byId("items").replaceChildren(...items.map(entry));
  const none = search.value.trim() ? "No dictation has those words." : "Nothing here yet.";
  const more = items.length === MAX_SHOWN ? `These are the newest ${MAX_SHOWN}. Search for older ones.` : "";
  say(byId("no-items"), error ?? (items.length ? more : none));
  setText(byId("history-kept"), error ? "" : storage(reply, state.settings.values));
}

watch(
  ({ status, settings }) => [isShowing("history"), status, settings],
  ({ status, settings, trouble }) => {
    // Or the list would seem to be what the words have found.
    search.disabled = Boolean(trouble);
    if (isShowing("history") && settings && !(status.busy && asked)) load();
  },
);

search.oninput = load;
byId("forget").onclick = async () => {
  if (!(await confirm("Clear the whole history?", "Every dictation is deleted, from the disk too. This can't be undone.", "Delete all"))) return;
  await attempt(byId("history-problem"), () => ask("history", { clear: true }), "The history was not cleared.");
  load();
};
