// A setting that is a list: its entries can be added, edited and removed, and each of those undone.

import { button, make, setChildren, setText } from "../dom.js";
import { attempt, say } from "../message.js";
import { state, watch } from "../state.js";
import { EntryForm } from "./entry-form.js";
import { Row, save, withoutKey } from "./field.js";

const MAX_SHOWN = 200, FEWEST_TO_FILTER = 20;
const NOT_SAVED = "Not saved.";

const idOf = JSON.stringify;

export class Collection extends Row {
  #kind; #list; #more; #filter; #undo; #adder;
  // Each has an `element`, an `entry` unless it is new, and a `mode`: "shown", "editing" or "removed".
  #items = [];

  /**
   * `kind` has the setting's `key`, `name` and `hint`, the `noun` for an entry, `label` to describe one, and
   * `fields` to make what an EntryForm needs. It may say `isChips`, `hasAdder` or `isOrdered`.
   */
  constructor(kind) {
    const list = make("ul", { class: kind.isChips ? "entries chips" : "entries", "aria-label": kind.name });
    const filter = make("input", { type: "search", placeholder: "Filter", "aria-label": `Filter: ${kind.name}`, hidden: "" });
    const [more, undo] = [make("p", { class: "hint" }), make("p", { class: "hint undo", role: "status" })];
    const action = `Add ${kind.noun}`;
    const adder = kind.hasAdder && new EntryForm(kind.fields(), action, () => this.#add());
    super(kind.name, kind.hint, [filter, more, list, adder ? adder.element : button(action, () => this.#edit()), undo], null);
    [this.#kind, this.#list, this.#more, this.#filter, this.#undo, this.#adder] = [kind, list, more, filter, undo, adder];
    this.stacked().element.dataset.key = kind.key;
    filter.oninput = () => this.#draw();
    watch(({ settings }) => [settings], () => this.#draw());
  }

  focus() {
    this.#adder.focus();
  }

  get #entries() {
    const value = state.settings?.values[this.#kind.key] ?? [];
    return Array.isArray(value) ? value : Object.entries(value);
  }

  #draw() {
    const all = this.#entries;
    const wanted = this.#filter.value.trim().toLowerCase();
    const matching = wanted ? all.filter((entry) => this.#kind.label(entry).toLowerCase().includes(wanted)) : all;
    const entries = new Map(matching.slice(-MAX_SHOWN).map((entry) => [idOf(entry), entry]));
    const before = new Map(this.#items.map((item) => [idOf(item.entry), item]));
    const items = [...entries].map(([id, entry]) => before.get(id) ?? { entry, element: make("li") });
    const live = new Set(items);
    // What is being edited or was just removed stays where it is, so nothing moves under the pointer.
    this.#items.forEach((item, at) => {
      if (!live.has(item) && item.mode !== "shown") items.splice(at, 0, item);
    });
    for (const item of live) if (!item.mode || (item.mode === "removed" && !item.isSaving)) this.#show(item);
    this.#items = items;
    setChildren(this.#list, items.map(({ element }) => element));
    this.#filter.hidden = all.length <= FEWEST_TO_FILTER && !wanted;
    setText(this.#more, matching.length > MAX_SHOWN ? `These are the last ${MAX_SHOWN} of ${matching.length.toLocaleString("en")}.` : "");
  }

  #setMode(item, mode, ...children) {
    const hadFocus = item.element.contains(document.activeElement);
    item.mode = item.element.className = mode;
    item.element.replaceChildren(...children);
    if (hadFocus) item.element.querySelector("button")?.focus();
  }

  #show(item) {
    const label = this.#kind.label(item.entry);
    const named = (verb) => ({ "aria-label": `${verb} ${label}`, title: verb });
    const text = make("bdi", {}, label);
    const edit = () => this.#edit(item);
    const parts = this.#kind.isChips ? [button(text, edit, { ...named("Edit"), class: "label" })] : [text, button("Edit", edit, named("Edit"))];
    if (this.#kind.isOrdered) parts.splice(1, 0, button("↑", () => this.#moveUp(item), { ...named("Move up"), class: "up" }));
    this.#setMode(item, "shown", ...parts, button("×", () => this.#remove(item), { ...named("Remove"), class: "remove" }));
  }

  /** Resolves to the entry as it was saved, and the one that it replaced. */
  #save(value, was, at = () => null) {
    return save("set_entry", () => ({ key: this.#kind.key, value, was, at: at() })).catch((error) => {
      throw new Error(withoutKey(error.message));
    });
  }

  async #saveAll([first, ...rest], was = null) {
    for (const saving of [this.#save(first, was), ...rest.map((entry) => this.#save(entry, null))].map(settled)) {
      const { entry, replaced, error } = await saving;
      if (error) throw error;
      if (replaced && idOf(replaced) !== idOf(entry)) this.#offerUndo(entry, replaced);
    }
  }

  #offerUndo(entry, replaced) {
    const undo = async () => (await attempt(this.failure, () => this.#save(replaced, entry), "Not undone.")) && this.#undo.replaceChildren();
    this.#undo.replaceChildren("It was: ", make("bdi", {}, this.#kind.label(replaced)), button("Undo", undo));
  }

  /** The form is emptied at once, as the user may be typing the next entry already. */
  async #add() {
    const adder = this.#adder;
    const typed = adder.typed;
    let entries;
    if (!(await attempt(adder.failure, () => ((entries = adder.read()), adder.reset(), adder.focus())))) return;
    this.#filter.value = "";
    try {
      await this.#saveAll(entries);
    } catch (error) {
      const form = adder.isChanged ? this.#edit(undefined, false) : adder;
      form.typed = typed;
      say(form.failure, `${NOT_SAVED} ${error.message}`);
    }
  }

  /** With no `item`, the form is for a new entry. */
  #edit(item = { element: make("li") }, takesFocus = true) {
    const close = () => {
      this.#setMode(item, "shown");
      if (item.entry) this.#show(item);
      this.#draw();
      if (document.activeElement === document.body) (item.element.isConnected ? item.element : this.element).querySelector("button")?.focus();
    };
    const submit = async () => {
      if (item.isSaving) return;
      item.isSaving = true;
      // If the entry was removed elsewhere meanwhile, what was typed here is added.
      const was = this.#entries.find((each) => idOf(each) === idOf(item.entry));
      const isSaved = await attempt(form.failure, () => this.#saveAll(form.read(), was), NOT_SAVED);
      item.isSaving = false;
      if (isSaved) close();
    };
    const form = new EntryForm(this.#kind.fields(), `${item.entry ? "Edit" : "New"}: ${this.#kind.name}`, submit, close);
    if (item.entry) form.write(item.entry);
    else this.#items.push(item);
    this.#setMode(item, "editing", form.element);
    this.#draw();
    if (takesFocus) form.focus();
    return form;
  }

  async #remove(item) {
    const label = this.#kind.label(item.entry);
    const undo = button(this.#kind.isChips ? "↶" : "Undo", () => this.#restore(item), { "aria-label": `Undo removing ${label}`, title: "Undo" });
    this.#setMode(item, "removed", make("del", {}, make("bdi", {}, label)), undo);
    item.isSaving = true;
    await attempt(this.failure, () => this.#save(null, item.entry), "Not removed.");
    item.isSaving = false;
    this.#draw();
  }

  #restore(item) {
    const place = () => {
      const ids = this.#entries.map(idOf);
      const places = this.#items.slice(this.#items.indexOf(item) + 1).map(({ entry }) => ids.indexOf(idOf(entry)));
      return places.find((at) => at >= 0) ?? ids.length;
    };
    attempt(this.failure, () => this.#save(item.entry, null, place), "Not undone.");
  }

  #moveUp({ entry }) {
    const place = () => Math.max(0, this.#entries.map(idOf).indexOf(idOf(entry)) - 1);
    attempt(this.failure, () => this.#save(entry, entry, place), "Not moved.");
  }
}

const settled = (promise) => promise.catch((error) => ({ error }));
