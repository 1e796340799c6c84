// The models: which one is used, what each would cost, and their downloads.

import { ask } from "../daemon.js";
import { button, changeDetector, confirm, make, megabytes, setChildren, setText } from "../dom.js";
import { attempt, failureLine, say } from "../message.js";
import { isShowing, refresh, state, watch } from "../state.js";
import { choice } from "./controls.js";
import { Row, save } from "./field.js";
import { languageName } from "./language.js";

const AUTO = ["auto", "Automatic"];
const isInstalled = ({ bytes, installed, in_use }) => bytes !== null || installed || in_use;
const named = (entries) => entries.filter(isInstalled).map(({ name }) => [name, name]);

export const modelInUse = ({ models }) => models?.models.find(({ in_use }) => in_use);
export const installedModels = ({ models }) => named(models?.models ?? []);

export function memoryWarning(state) {
  const used = modelInUse(state) ?? state.models.models.find(({ name }) => name === state.status.model);
  if (!used || used.fits) return "";
  const way = state.models.models.some(({ fits }) => fits) ? "Choose a smaller model, or raise the limit." : "No model fits: raise the limit.";
  return `${used.name} needs about ${megabytes(used.memory_mb)} of memory, more than Saykey may use here. ${way}`;
}

export const model = choice("model", "Model", "Automatic takes the most accurate installed one that is quick enough here.", (state) => [AUTO, ...installedModels(state)])
  .warnWhen(memoryWarning);

export const translator = choice("translation.model", "Translator", "Automatic takes Opus-MT for each pair of languages.", ({ models }) => {
  const addOns = [...(models?.add_ons ?? []), ...(models?.unused_add_ons ?? [])];
  return [AUTO, ...new Map(named(addOns.filter(({ kind }) => kind === "translator")))];
});

const [usual, others, addOnList] = ["Models", "More models", "Add-ons"].map((name) => make("ul", { class: "models", "aria-label": name }));
const more = make("details", {}, make("summary", {}, "More models"), others);
export const downloads = new Row(
  "Downloads",
  "Parakeet makes the fewest errors in its languages. The others are Whisper, whose larger sizes are better and slower. Times are for a 5 s phrase on this machine.",
  [usual, more],
  null,
).stacked();
export const addOns = new Row("Their downloads", "The translators, voices and denoiser that your settings call for, and any others that are installed.", [addOnList], null).stacked();

/** It is updated in place, so that the keyboard's focus stays where it is. */
class Item {
  facts = make("p", { class: "hint" });
  languages = make("p", { class: "hint" });
  areLanguagesNew = changeDetector();
  #failure = failureLine();
  #error = make("p", { class: "problem" });
  #note = make("span", { tabindex: -1 });
  #progress; #buttons; #entry;

  constructor(name, title) {
    const actions = {
      Download: () => this.#send("download"),
      Cancel: () => this.#send("cancel"),
      Use: () => attempt(this.#failure, () => save("set", () => ({ key: "model", value: name, was: state.settings.saved.model }))),
      Remove: () => this.#remove(),
    };
    this.#buttons = Object.fromEntries(Object.entries(actions).map(([label, action]) => [label, button(label, action, { "aria-label": `${label} ${name}` })]));
    this.#progress = make("progress", { max: 100, "aria-label": `Download of ${name}` });
    const controls = make("span", { class: "state" }, this.#progress, this.#note, ...Object.values(this.#buttons));
    const about = make("div", {}, make("p", { class: "model" }, title), this.facts, this.languages);
    this.element = make("li", {}, about, controls, this.#error, this.#failure);
  }

  /** `isNeeded`: the settings would fetch it again if it were removed. */
  show(entry, isNeeded) {
    const { name, kind, download, error, in_use, bytes } = (this.#entry = entry);
    const isThere = isInstalled(entry) && !download;
    const offered = { Download: name && !isThere && !download, Cancel: download, Use: isThere && !kind && !in_use, Remove: isThere && bytes !== null && !isNeeded };
    this.#progress.hidden = !download;
    this.#progress.value = download?.percent ?? 0;
    this.#note.className = isThere ? "installed" : "";
    setText(this.#note, download ? `${download.stage} ${download.percent} %` : in_use ? "In use" : isThere ? "Installed" : "");
    for (const [label, each] of Object.entries(this.#buttons)) {
      if (!offered[label] && each === document.activeElement) this.#note.focus();
      each.hidden = !offered[label];
    }
    // The button beside it is the way to try again.
    say(this.#error, error?.replace(/ *(Run|Try) `saykey models download [^`]*`\.$/, ""));
  }

  #send(command) {
    return attempt(this.#failure, () => ask(command, { model: this.#entry.name }).finally(refresh.models));
  }

  async #remove() {
    const { name, bytes } = this.#entry;
    const consequence = `That frees ${megabytes(bytes / 1e6)}. To use it again, it has to be downloaded again.`;
    if (await confirm(`Remove ${name}?`, consequence, "Remove")) this.#send("remove");
  }
}

const items = new Map();
const itemOf = (key, ...rest) => items.get(key) ?? items.set(key, new Item(...rest)).get(key);

function speed({ seconds, measured }) {
  if (!seconds) return "";
  return measured ? `${seconds.toFixed(2)}\u00a0s, measured` : `about ${Number(seconds.toPrecision(2))}\u00a0s, estimated`;
}

function languagesOf({ languages }, state) {
  const lacking = (state.needs?.languages ?? []).filter((code) => !languages.includes(code)).map((code) => languageName(state, code));
  const known = languages.length === 1 ? `${languageName(state, languages[0])} only` : `${languages.length} languages`;
  return lacking.length && languages.length > 1 ? `${known}, but not ${lacking.join(" or ")}` : known;
}

function showModel(entry, state) {
  const { name, bytes, download_mb, memory_mb, fits, in_use } = entry;
  const item = itemOf(name, name, name);
  const size = bytes === null ? download_mb && `${megabytes(download_mb)} download` : `${megabytes(bytes / 1e6)} on disk`;
  const memory = `${megabytes(memory_mb)} of memory${fits ? "" : ", too much here"}`;
  setText(item.facts, [size, memory, speed(entry)].filter(Boolean).join(" · "));
  const summary = languagesOf(entry, state);
  if (item.areLanguagesNew([summary, Boolean(state.languages)])) {
    const names = entry.languages.map((code) => languageName(state, code)).sort().join(", ");
    item.languages.replaceChildren(entry.languages.length > 1 ? make("details", {}, make("summary", {}, summary), names) : summary);
  }
  item.show(entry, in_use || name === state.settings?.values.model);
  return item.element;
}

function showAddOn(entry, isUsed) {
  const { kind, name, purpose, bytes } = entry;
  const item = itemOf(`${kind} ${name} ${purpose}`, name, kind);
  setText(item.facts, [purpose, name, bytes && `${megabytes(bytes / 1e6)} on disk`].filter(Boolean).join(" · "));
  item.show(entry, isUsed && kind !== "voice");
  return item.element;
}

watch(
  ({ models, needs, languages, settings }) => [models, needs, languages, settings],
  (state) => {
    if (!state.models) return;
    const { models, add_ons, unused_add_ons } = state.models;
    // The voice has no switch, so it is listed even when it is off.
    const isWanted = ({ name, error, kind }) => name || error || kind === "voice";
    const isUsual = (entry) => entry.usual || isInstalled(entry) || entry.download;
    const focused = document.activeElement;
    setChildren(usual, models.filter(isUsual).map((entry) => showModel(entry, state)));
    setChildren(others, models.filter((entry) => !isUsual(entry)).map((entry) => showModel(entry, state)));
    setChildren(addOnList, [...add_ons.filter(isWanted).map((entry) => showAddOn(entry, true)), ...unused_add_ons.map((entry) => showAddOn(entry, false))]);
    // An item that moves to the other list loses it.
    if (document.activeElement === document.body) focused.closest(".models li")?.querySelector("[tabindex]").focus();
  },
);

// The other models' times are estimated from that of the one in use. A failure only leaves them out.
const unmeasured = (state) => isShowing("models") && !state.status.paused && !state.status.preparing && modelInUse(state)?.measured === false;
watch((state) => [unmeasured(state), state.status?.model], (state) => unmeasured(state) && ask("measure").catch(() => {}));
