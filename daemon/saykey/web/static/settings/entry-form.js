// The form in which one entry of a list is written.

import { button, make, warnOnLeaving } from "../dom.js";
import { failureLine, say } from "../message.js";

// By their elements.
const forms = new WeakMap();
warnOnLeaving(() => [...document.forms].some((element) => forms.get(element).isChanged));

export class EntryForm {
  #fields; #untouched;

  /**
   * `fields` has the `controls`, `read`, which gives the entries or throws what is lacking, and `write`.
   * Without `onCancel` the form is the one for adding, which is always there.
   */
  constructor(fields, action, onSubmit, onCancel) {
    const buttons = onCancel
      ? [button("Cancel", onCancel), make("button", { class: "primary" }, "Save")]
      : [make("button", { "aria-label": action }, "Add")];
    this.failure = failureLine();
    this.element = make("form", { class: "entry-form", "aria-label": action }, ...fields.controls, make("span", { class: "actions" }, ...buttons), this.failure);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      onSubmit();
    };
    this.element.onkeydown = ({ key, isComposing, target }) => {
      const isForForm = !isComposing && !target.matches("option");
      if (key === "Escape" && isForForm && !this.isChanged) onCancel?.();
    };
    this.element.oninput = () => say(this.failure, "");
    [this.#fields, this.#untouched] = [fields, this.typed];
    forms.set(this.element, this);
  }

  get #inputs() {
    return [...this.element.querySelectorAll("input, select, textarea")];
  }

  /** What is in the controls, right or wrong. */
  get typed() {
    return this.#inputs.map((input) => (input.type === "checkbox" ? input.checked : input.value));
  }

  set typed(values) {
    this.#inputs.forEach((input, at) => (input[input.type === "checkbox" ? "checked" : "value"] = values[at]));
  }

  get isChanged() {
    return JSON.stringify(this.typed) !== JSON.stringify(this.#untouched);
  }

  read() {
    return this.#fields.read();
  }

  write(entry) {
    this.#fields.write(entry);
    this.#untouched = this.typed;
  }

  reset() {
    this.typed = this.#untouched;
  }

  focus() {
    this.#inputs[0].focus();
  }
}
