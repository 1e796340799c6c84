// A setting that is a list: its entries can be added, edited and removed, and each of those undone.

import { button, make, setChildren, setText, toast } from "../dom.js";
import { attempt, explain, say } from "../message.js";
import { state, watch } from "../state.js";
import { EntryForm } from "./entry-form.js";
import { Row, save } from "./field.js";

const MAX_SHOWN = 200, FEWEST_TO_FILTER = 20;
const NOT_SAVED = "Not saved.";

const idOf = JSON.stringify;

export class Collection extends Row {
  #kind; #list; #more; #filter; #undo; #adder; #opener;
  // Each has an `element`, an `entry` unless it is new, and a `mode`: "shown", "editing" or "removed".
  #items = [];

  /**
   * `kind` has the setting's `key`, `name` and `hint`, the `noun` for an entry, `label` to describe one, and
   * `fields` to make what an EntryForm needs. It may say `isChips`, `hasAdder` or `isOrdered`.
   */
  constructor(kind) {
    const list = make("ul", { class: kind.isChips ? "entries chips" : "entries", "aria-label": kind.name });
    const filter = make("input", { type: "search", placeholder: "Filter", "aria-label": `Filter: ${kind.name}`, hidden: "" });
    const [more, undo] = [make("p", { class: "hint" }), make("div", { class: "hint undo", role: "status" })];
    const action = `Add ${kind.noun}`;
    const adder = kind.hasAdder ? new EntryForm(kind.fields(), action, () => this.#add()) : null;
    const opener = button(action, () => this.#edit());
    super(kind.name, kind.hint, [filter, more, list, adder?.element ?? opener, undo], null);
    [this.#kind, this.#list, this.#more, this.#filter, this.#undo, this.#adder] = [kind, list, more, filter, undo, adder];
    this.#opener = opener;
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
    // A change can be undone while its entry is there. Undoing a later change brings that back.
    for (const line of this.#undo.children) line.hidden = this.#indexOf(JSON.parse(line.dataset.entry)) < 0;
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
  async #save(value, was, at = () => null) {
    const reply = await save("set_entry", () => ({ key: this.#kind.key, value, was, at: at() }));
    say(this.failure, "");
    return reply;
  }

  /** Resolves to the first entry as it was saved. */
  async #saveAll(entries, was = null) {
    const results = await Promise.allSettled(entries.map((entry, at) => this.#save(entry, at ? null : was)));
    for (const { entry, replaced } of results.flatMap(({ value }) => value ?? [])) {
      if (replaced && idOf(replaced) !== idOf(entry)) this.#offerUndo(entry, replaced);
      else if (replaced && !was) toast("That is in the list already");
    }
    const refusals = results.flatMap(({ reason }) => reason ?? []);
    if (refusals.length && refusals.length < entries.length) refusals[0].message += " The others were saved.";
    if (refusals.length) throw refusals[0];
    return results[0].value.entry;
  }

  #indexOf(entry) {
    return this.#entries.map(idOf).indexOf(idOf(entry));
  }

  #offerUndo(entry, replaced) {
    const undo = async () => {
      // With a position, it counts as an entry put back, and its hotkey is not refused.
      if (!(await attempt(this.failure, () => this.#save(replaced, entry, () => Math.max(0, this.#indexOf(entry))), "Not undone."))) return;
      line.remove();
      this.#focusOn(replaced);
    };
    const [now, before] = [entry, replaced].map((each) => make("q", {}, make("bdi", {}, this.#kind.label(each))));
    const line = make("p", { "data-entry": idOf(entry) }, now, " took the place of ", before, ".", button("Undo", undo));
    this.#undo.append(line);
    this.#draw();
  }

  #focusOn(entry, selector = "button") {
    const item = this.#items.find((each) => entry && idOf(each.entry) === idOf(entry));
    const buttons = [...(item?.element.querySelectorAll("button") ?? [])].filter((each) => each.checkVisibility());
    (buttons.find((each) => each.matches(selector)) ?? buttons[0] ?? this.#adder ?? this.#opener).focus();
  }

  /** The form is emptied at once, as the user may be typing the next entry already. */
  async #add() {
    const adder = this.#adder;
    const typed = adder.typed;
    if (!adder.isChanged) return adder.focus();
    let form = adder;
    try {
      const entries = adder.read();
      adder.reset();
      adder.focus();
      this.#filter.value = "";
      form = null;
      await this.#saveAll(entries);
    } catch (error) {
      form ??= adder.isChanged ? this.#edit(undefined, false) : adder;
      form.typed = typed;
      say(form.failure, explain(NOT_SAVED, error));
    }
  }

  /** With no `item`, the form is for a new entry. */
  #edit(item = { element: make("li") }, takesFocus = true) {
    let was = item.entry;
    const close = (entry) => {
      const hadFocus = item.element.contains(document.activeElement);
      this.#setMode(item, "shown");
      if (item.entry) this.#show(item);
      this.#draw();
      if (hadFocus) this.#focusOn(entry);
    };
    const submit = async () => {
      if (item.isSaving) return;
      item.isSaving = true;
      const isSaved = await attempt(form.failure, async () => close(await this.#saveAll(form.read(), was)), NOT_SAVED);
      item.isSaving = false;
      if (isSaved || !was || this.#indexOf(was) >= 0) return;
      // The entry was changed elsewhere. Now that the user knows, what is typed here counts as a new one.
      was = null;
      form.failure.append(this.#kind.isOrdered ? " If the rule is still listed, edit it there. If not, save again." : " Save again to add yours.");
    };
    const form = new EntryForm(this.#kind.fields(), `${was ? "Edit" : "New"}: ${this.#kind.name}`, submit, () => close(item.entry));
    if (was) form.write(was);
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

  async #moveUp({ entry }) {
    const place = () => Math.max(0, this.#indexOf(entry) - 1);
    await attempt(this.failure, () => this.#save(entry, entry, place), "Not moved.");
    this.#focusOn(entry, ".up");
  }
}
