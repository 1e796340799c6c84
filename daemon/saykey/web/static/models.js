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

const NO_TARGET = ["none", "Don't translate"];
export const target = choice("translation.to", "Translate into", "Speak one language and type another. The translator is downloaded once.", [NO_TARGET]);
const addOnList = make("ul", { class: "models add-ons" });
export const addOns = row("Add-ons", "Each is off until you ask for it, and sleeps with the speech model. Say “read that” to hear the voice.", addOnList);
addOns.element.classList.add("stacked");

const rows = new Map();
let timer;
let offered = null;
let translatedTo = null;

// Rows are updated in place, so that the keyboard's focus stays where it is.
function rowOf(key, name, title, about) {
  if (!rows.has(key)) {
    const problem = make("p", { class: "problem", "aria-live": "polite" });
    const button = make("button", { "aria-label": `Download ${name}`, onclick: () => send("download", name, problem) }, "Download");
    const skip = make("button", { "aria-label": `Skip ${name}`, onclick: () => send("skip", name, problem) }, "Skip");
    const progress = make("progress", { max: 100, "aria-label": `Download of ${name}` });
    const note = make("span", { tabindex: -1 });
    const state = make("span", { class: "state" }, progress, note, button, skip);
    const element = make("li", {}, make("span", { class: "model" }, title), make("span", { class: "hint" }, about), state, problem);
    rows.set(key, { element, button, skip, progress, note, problem });
  }
  return rows.get(key);
}

function show({ button, skip, progress, note, problem }, { name, download: fetching, error }, isThere) {
  const isInstalled = isThere && !fetching;
  progress.hidden = !fetching;
  progress.value = fetching?.percent ?? 0;
  note.className = isInstalled ? "installed" : "";
  setText(note, fetching ? `${fetching.stage} ${fetching.percent} %` : isInstalled ? "Installed" : "");
  if (fetching && document.activeElement === button) note.focus();
  button.hidden = Boolean(isInstalled || fetching || !name);
  skip.hidden = !(fetching && name === offered);
  setText(problem, error ?? "");
}

function showModel(entry) {
  const { name, bytes } = entry;
  const shown = rowOf(name, name, name, `${megabytes(entry.memory_mb)} of memory`);
  if (!shown.element.parentNode) (entry.usual || bytes !== null ? usual : others).append(shown.element);
  show(shown, entry, bytes !== null);
}

function showAddOn(entry) {
  const { kind, name, purpose } = entry;
  const about = name ? `${purpose}: ${name}` : purpose;
  const shown = rowOf(`${kind} ${about}`, name, kind, about);
  show(shown, entry, entry.installed);
  return shown.element;
}

export async function list() {
  const { models, add_ons, targets } = await ask("models");
  models.forEach(showModel);
  const items = add_ons.map(showAddOn);
  if (items.length !== addOnList.children.length || items.some((item, at) => item !== addOnList.children[at])) addOnList.replaceChildren(...items);
  model.offer([AUTO, ...models.map(({ name, bytes }) => [name, bytes === null ? `${name} (download)` : name])]);
  target.offer([NO_TARGET, ...Object.entries(targets)]);
  clearTimeout(timer);
  if ([...models, ...add_ons].some((each) => each.download)) timer = setTimeout(relist, PROGRESS_MS);
}

const relist = () => list().catch(() => {}); // The banner tells of a lost daemon.

// Which add-ons are needed follows from several settings.
addEventListener("saved", relist);

async function send(command, name, problem) {
  try {
    await ask(command, { model: name });
    await list();
  } catch (error) {
    setText(problem, error.message);
  }
}

/** The daemon fetches the model that is chosen by itself, and tells of it in its status. */
export function onStatus({ download, offer, translate_to }) {
  offered = offer;
  if (translatedTo !== (translatedTo = translate_to) || download) relist();
}
