// The vocabulary and the replacements: lists that are added to and taken from.

import { make } from "./dom.js";
import { Field } from "./field.js";

const textBox = (placeholder, more = {}) => make("input", { type: "text", autocomplete: "off", placeholder, ...more });

/** `entries` gives pairs of id and label for a value. */
function collection({ key, name, hint, inputs, action, entries, add, remove }) {
  const list = make("ul", { class: "chips", "aria-label": `Entries of ${name.toLowerCase()}` });
  const form = make("form", { class: "adder" }, ...inputs, make("button", { "aria-label": action }, "Add"));
  let shown;

  function chip([id, label]) {
    const onclick = () => field.save((was) => remove(was, id)).then(() => inputs[0].focus());
    return make("li", {}, make("bdi", {}, label), make("button", { "aria-label": `Remove ${label}`, onclick }, "×"));
  }

  function show(value) {
    if (shown !== (shown = JSON.stringify(value))) list.replaceChildren(...entries(value).map(chip));
  }

  const field = new Field(key, name, hint, inputs[0], show, [list, form]);
  field.element.classList.add("stacked");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const texts = inputs.map((input) => input.value.trim());
    if (texts[0] && (await field.save((was) => add(was, ...texts)))) form.reset();
    inputs[0].focus();
  };
  return field;
}

export const vocabulary = () =>
  collection({
    key: "text.vocabulary",
    name: "Vocabulary",
    hint: "Names and terms that Saykey should expect, spelled your way.",
    inputs: [textBox("A word or name")],
    action: "Add to the vocabulary",
    entries: (words) => words.map((word) => [word, word]),
    add: (words, text) => [...new Set([...words, ...text.split(",").map((word) => word.trim()).filter(Boolean)])],
    remove: (words, word) => words.filter((each) => each !== word),
  });

export const replacements = () =>
  collection({
    key: "text.replacements",
    name: "Replacements",
    hint: "What to write in place of what was heard.",
    inputs: [textBox("Heard", { "aria-label": "Replacements: heard" }), textBox("Written", { "aria-label": "Replacements: written" })],
    action: "Add the replacement",
    entries: (table) => Object.entries(table).map(([heard, written]) => [heard, `${heard} → ${written}`]),
    add: (table, heard, written) => ({ ...table, [heard]: written }),
    remove: (table, heard) => Object.fromEntries(Object.entries(table).filter(([each]) => each !== heard)),
  });
