// The choice of model, and the downloads.

import { choice } from "./controls.js";
import { ask } from "./daemon.js";
import { make, megabytes, setText } from "./dom.js";
import { row } from "./field.js";

const AUTO = ["auto", "Automatic"];
const PROGRESS_MS = 500;

export const model = choice("model", "Model", "Automatic takes the most accurate installed one that is quick enough here.", [AUTO]);
const usual = make("ul", { class: "models" });
const others = make("ul", { class: "models" });
const more = make("details", {}, make("summary", {}, "More models"), others);
export const downloads = row("Downloads", "Parakeet is the most accurate in 25 European languages. The others know 99, and larger ones are better and slower.", usual, more);
downloads.element.classList.add("stacked");

const rows = new Map();
let timer;
let offered = null;

// Rows are updated in place, so that the keyboard's focus stays where it is.
function rowOf({ name, bytes, memory_mb, usual: isUsual }) {
  if (!rows.has(name)) {
    const button = make("button", { "aria-label": `Download ${name}`, onclick: () => send("download", name) }, "Download");
    const skip = make("button", { "aria-label": `Skip ${name}`, onclick: () => send("skip", name) }, "Skip");
    const progress = make("progress", { max: 100, "aria-label": `Download of ${name}` });
    const note = make("span", { tabindex: -1 });
    const problem = make("p", { class: "problem", "aria-live": "polite" });
    const memory = make("span", { class: "hint" }, `${megabytes(memory_mb)} of memory`);
    const state = make("span", { class: "state" }, progress, note, button, skip);
    const list = isUsual || bytes !== null ? usual : others;
    list.append(make("li", {}, make("span", { class: "model" }, name), memory, state, problem));
    rows.set(name, { button, skip, progress, note, problem });
  }
  return rows.get(name);
}

function show(entry) {
  const { button, skip, progress, note, problem } = rowOf(entry);
  const fetching = entry.download;
  const isInstalled = entry.bytes !== null && !fetching;
  progress.hidden = !fetching;
  progress.value = fetching?.percent ?? 0;
  note.className = isInstalled ? "installed" : "";
  setText(note, fetching ? `${fetching.stage} ${fetching.percent} %` : isInstalled ? "Installed" : "");
  if (fetching && document.activeElement === button) note.focus();
  button.hidden = Boolean(isInstalled || fetching);
  skip.hidden = !(fetching && entry.name === offered);
  setText(problem, entry.error ?? "");
}

export async function list() {
  const { models } = await ask("models");
  models.forEach(show);
  model.offer([AUTO, ...models.map(({ name, bytes }) => [name, bytes === null ? `${name} (download)` : name])]);
  clearTimeout(timer);
  if (models.some((each) => each.download)) timer = setTimeout(() => list().catch(() => {}), PROGRESS_MS);
}

async function send(command, name) {
  try {
    await ask(command, { model: name });
    await list();
  } catch (error) {
    setText(rows.get(name).problem, error.message);
  }
}

/** The daemon fetches the model that is chosen by itself, and tells of it in its status. */
export function onStatus({ download, offer }) {
  offered = offer;
  if (download) list().catch(() => {});
}
