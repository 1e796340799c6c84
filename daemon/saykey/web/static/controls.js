// The plain kinds of setting.

import { make, setChoices } from "./dom.js";
import { Field } from "./field.js";

function savingOnChange(field, input, read) {
  input.onchange = () => {
    const value = read();
    field.save(() => value);
  };
  return field;
}

export function toggle(key, name, hint) {
  const input = make("input", { type: "checkbox", role: "switch" });
  const field = new Field(key, name, hint, input, (value) => (input.checked = value));
  return savingOnChange(field, input, () => input.checked);
}

/** The field's `offer` replaces the choices. */
export function choice(key, name, hint, choices = []) {
  const select = make("select");
  const show = (value) => setChoices(select, choices, [value].flat().join(", "));
  const field = new Field(key, name, hint, select, show);
  field.offer = (others) => {
    choices = others;
    if (select.value) show(select.value);
  };
  return savingOnChange(field, select, () => select.value);
}

/** The daemon reads the text, so a decimal comma and "never" work as they do in the file. */
export function typed(key, name, hint, attributes, beside, spell = String) {
  const input = make("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
  const field = new Field(key, name, hint, input, (value) => (input.value = spell(value)), [input, beside]);
  input.oninput = () => (field.isEdited = true);
  return savingOnChange(field, input, () => input.value);
}

export function number(key, name, hint, unit = "") {
  const beside = make("span", { class: "unit hint", id: `${key}-unit` }, unit);
  const field = typed(key, name, hint, { class: "number" }, beside);
  const input = field.element.querySelector("input");
  input.setAttribute("aria-describedby", `${beside.id} ${input.getAttribute("aria-describedby")}`);
  return field;
}
