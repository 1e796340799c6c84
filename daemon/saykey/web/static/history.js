// The History view.

import { ask, reporting } from "./daemon.js";
import { byId, copy, make, setText } from "./dom.js";

const MOST_SHOWN = 200;

const search = byId("search");
let asked = 0;
let shown;

function entry({ time, app, text, said }) {
  const when = new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const lines = [text ? make("p", { class: "text", dir: "auto" }, text) : make("p", { class: "hint" }, "Nothing was typed.")];
  if (said && said !== text) lines.push(make("p", { class: "text said" }, make("span", { class: "hint" }, "Said: "), make("bdi", {}, said)));
  const about = make("p", { class: "hint" }, app ? `${when} · ${app}` : when);
  const copied = text || said;
  const button = make("button", { "aria-label": `Copy: ${copied.slice(0, 40)}`, onclick: () => copy(copied) }, "Copy");
  return make("li", {}, make("div", {}, ...lines, about), button);
}

function load(clear = false) {
  const number = ++asked;
  return reporting(byId("history-problem"), async () => {
    const { items } = await ask("history", { search: search.value, limit: MOST_SHOWN, clear });
    if (number !== asked) return;
    if (shown !== (shown = JSON.stringify(items))) byId("items").replaceChildren(...items.map(entry));
    const none = search.value.trim() ? "No dictation has those words." : "Nothing here yet.";
    const more = items.length === MOST_SHOWN ? `These are the newest ${MOST_SHOWN}. Search for older ones.` : "";
    setText(byId("no-items"), items.length ? more : none);
  });
}

export async function enter() {
  load();
  const values = (await ask("settings").catch(() => null))?.values;
  const kept = values?.["history.save"]
    ? `It is kept for ${values["history.keep_days"]} days.`
    : "It is forgotten when Saykey ends, unless you save it in Settings.";
  setText(byId("history-kept"), values ? kept : "");
}

export const onStatus = ({ busy }) => busy || load();

search.oninput = () => load();
byId("forget").onclick = () => byId("confirm").showModal();
byId("keep").onclick = () => byId("confirm").close();
byId("delete").onclick = () => {
  byId("confirm").close();
  load(true);
};
