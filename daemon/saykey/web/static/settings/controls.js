// The plain kinds of setting.

import { make, setChoices, toast, warnOnLeaving } from "../dom.js";
import { say } from "../message.js";
import { state, watch } from "../state.js";
import { Field } from "./field.js";

export const textBox = (attributes) => make("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });

export function toggle(key, name, hint) {
  const input = make("input", { type: "checkbox", role: "switch" });
  const field = new Field(key, name, hint, [input], (value) => (input.checked = value));
  input.onchange = () => field.save(input.checked);
  return field;
}

/** `choices` are pairs of value and label, or a function that makes them of the state. */
export function choice(key, name, hint, choices) {
  const select = make("select");
  const offered = () => (Array.isArray(choices) ? choices : choices(state));
  const field = new Field(key, name, hint, [select], (value) => setChoices(select, offered(), [value].flat().join(", ")));
  watch(() => [JSON.stringify(offered())], () => field.update());
  // In a closed box each key would be a choice, and a choice may start a download. So arrows open the
  // list, and what letters find waits for Enter.
  let isLetterDown = false, isPending = false;
  field.isEdited = () => isPending;

  function commit() {
    isPending = false;
    field.save(select.value);
  }

  function takeBack() {
    isPending = false;
    field.update();
  }

  select.onchange = () => {
    if (!isLetterDown) return commit();
    isPending = true;
    toast("Press Enter to choose it");
  };
  select.onkeydown = (event) => {
    const { key, target } = event;
    if (target !== select) return; // The open list sees to its own keys.
    isLetterDown = [...key].length === 1 && (key !== " " || isPending);
    if (isPending && key === "Enter") {
      event.preventDefault();
      commit();
    } else if (isPending && key === "Escape") {
      takeBack();
    } else if (/^(Arrow|Page|Home|End)/.test(key) && !event.altKey && select.showPicker) {
      event.preventDefault();
      takeBack();
      select.showPicker();
    } else if (key === "F4" || (event.altKey && key.startsWith("Arrow"))) {
      takeBack(); // These open the list by themselves.
    }
  };
  for (const type of ["keyup", "pointerdown"]) select.addEventListener(type, () => (isLetterDown = false));
  // Also before the list opens, where a click on what is shown already would be no change.
  select.onblur = select.onpointerdown = takeBack;
  return field;
}

/** The daemon reads the text, so a decimal comma and "never" work as they do in the file. */
export function typed(key, name, hint, input, beside, spell = String) {
  let shown = "";
  const field = new Field(key, name, hint, [input, ...beside], (value) => (input.value = shown = spell(value)));
  field.isEdited = () => input.value !== shown;
  warnOnLeaving(field.isEdited);
  input.oninput = () => say(field.failure, "");

  function commit() {
    if (!field.isEdited()) return field.update();
    shown = input.value;
    field.save(shown, shown.trim());
  }

  input.onkeydown = ({ key, isComposing }) => {
    if (isComposing) return;
    if (key === "Escape") input.value = shown;
    if (key === "Escape" || key === "Enter") commit();
  };
  // It keeps the focus if the user only turns to another window, perhaps in the middle of a number.
  input.onblur = () => (document.activeElement === input && field.isEdited()) || commit();
  return field;
}

export function number(key, name, hint, unit = "") {
  const input = textBox({ class: "number" });
  const beside = make("span", { class: "unit hint" }, unit);
  const field = typed(key, name, hint, input, [beside]);
  beside.id = `${input.id}-unit`;
  input.setAttribute("aria-describedby", `${beside.id} ${input.getAttribute("aria-describedby")}`);
  return field;
}
