// A row of the Settings view, and the saving of its value.

import { ask } from "../daemon.js";
import { make, toast } from "../dom.js";
import { explain, failureLine, say } from "../message.js";
import { refresh, state, watch } from "../state.js";

let rows = 0;
let turn = Promise.resolve();

/** Saves one at a time, in the user's order. When it ends, the state has the settings as they then are. */
export function save(command, request) {
  const result = turn.then(() => ask(command, request()).catch(withoutKey).finally(refresh.settings));
  turn = result.catch(() => {});
  return result;
}

/** The daemon begins with the line as it would stand in the file. Beside its control, the value is enough. */
function withoutKey(error) {
  error.message = error.message.replace(/^[a-z_.]+ = ""/, "It").replace(/^[a-z_.]+ = /, "").replace(/^[a-z_.]+ was changed/, "This was changed");
  throw error;
}

export class Row {
  /** `input` is what the label names, if anything. */
  constructor(name, hint, controls, input = controls[0]) {
    const id = `row-${++rows}`;
    this.help = make("p", { class: "hint", id: `${id}-hint` }, hint);
    this.failure = Object.assign(failureLine(), { id: `${id}-failure` });
    this.warning = make("p", { class: "problem warning", id: `${id}-warning`, "aria-live": "polite" });
    const label = input ? make("label", { class: "name", for: id }, name) : make("h3", { class: "name" }, name);
    const control = make("div", { class: "control" }, ...controls);
    this.element = make("div", { class: "row" }, make("div", {}, label, this.help), control, this.failure, this.warning);
    if (!input) return;
    input.id = id;
    input.setAttribute("aria-describedby", `${this.help.id} ${this.failure.id} ${this.warning.id}`);
  }

  /** `describe` makes a warning of the state, or nothing. So the warning lasts as long as its cause. */
  warnWhen(describe) {
    const message = (now) => (now.status && now.settings && now.models ? describe(now) : "");
    watch((now) => [message(now)], (now) => say(this.warning, message(now)));
    return this;
  }

  stacked() {
    this.element.classList.add("stacked");
    return this;
  }
}

export class Field extends Row {
  // While the user is typing, neither the control nor the value that it will replace is updated.
  isEdited = () => false;
  // It may ask the user first, and resolves to whether a value is to be saved.
  confirm = async () => true;
  #key; #show; #was; #saving = 0;

  /** `show` puts a value into the controls. */
  constructor(key, name, hint, controls, show) {
    super(name, hint, controls);
    [this.#key, this.#show] = [key, show];
    this.element.dataset.key = key;
    watch(({ settings }) => [settings], () => this.update());
  }

  update() {
    if (!state.settings || this.#saving || this.isEdited()) return;
    const saved = state.settings.saved[this.#key];
    if (JSON.stringify(saved) !== JSON.stringify(this.#was)) say(this.failure, "");
    this.#was = saved;
    this.#show(state.settings.values[this.#key]);
  }

  /** Afterwards the control shows the daemon's value, whether or not that is the new one. */
  async save(value, quote = "") {
    this.#saving++;
    say(this.failure, "");
    try {
      if (await this.confirm(value)) {
        await save("set", () => ({ key: this.#key, value, was: this.#was }));
        say(this.failure, "");
        toast("Saved");
      }
    } catch (error) {
      say(this.failure, explain(error.message.includes(quote) ? "Not saved." : `“${quote}” was not saved.`, error));
    }
    this.#was = state.settings.saved[this.#key];
    this.#saving--;
    this.update();
  }
}
