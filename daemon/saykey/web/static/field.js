// A row of the Settings view, and the saving of its value.

import { ask } from "./daemon.js";
import { make, toast } from "./dom.js";

const fields = [];
// One request at a time, so that an older answer never replaces a newer one.
let turn = Promise.resolve();

function inTurn(work) {
  const result = turn.then(work);
  turn = result.catch(() => {});
  return result;
}

function showAll(view) {
  for (const field of fields) field.update(view);
  return view;
}

export const refresh = () => inTurn(async () => showAll(await ask("settings")));

export function row(name, hint, ...controls) {
  const element = make(
    "div",
    { class: "row" },
    make("div", {}, make("label", { class: "name" }, name), make("p", { class: "hint" }, hint)),
    make("div", { class: "control" }, ...controls),
    make("p", { class: "problem", "aria-live": "polite" }),
  );
  const [label, help, problem] = element.querySelectorAll(".name, .hint, .problem");
  return { element, label, help, problem };
}

export class Field {
  // While the user is typing, neither the control nor the value that it will replace is updated.
  isEdited = false;
  #key; #input; #show; #was; #problem;

  /** `input` is what the label names. `show` puts a value into the controls. */
  constructor(key, name, hint, input, show, controls = [input]) {
    const { element, label, help, problem } = row(name, hint, ...controls);
    input.id = label.htmlFor = key;
    help.id = `${key}-hint`;
    problem.id = `${key}-problem`;
    input.setAttribute("aria-describedby", `${help.id} ${problem.id}`);
    this.element = element;
    [this.#key, this.#input, this.#show, this.#problem] = [key, input, show, problem];
    fields.push(this);
  }

  update({ values, saved }) {
    if (this.isEdited) return;
    this.#was = saved[this.#key];
    this.#show(values[this.#key]);
  }

  complain(message) {
    this.#problem.textContent = message;
    this.#input.ariaInvalid = Boolean(message);
  }

  /** `change` makes the new value from the one last seen. Resolves to whether it was saved. */
  save(change) {
    return inTurn(async () => {
      try {
        const view = await ask("set", { key: this.#key, value: change(this.#was), was: this.#was });
        this.isEdited = false;
        this.complain("");
        showAll(view);
        toast("Saved");
        dispatchEvent(new Event("saved"));
        return true;
      } catch (error) {
        this.complain(error.message);
        const view = await ask("settings").catch(() => null);
        if (view && JSON.stringify(view.saved[this.#key]) !== JSON.stringify(this.#was)) this.isEdited = false;
        if (view) showAll(view);
        return false;
      }
    });
  }
}
