// The vocabulary and the replacements.

import { counted, make } from "../dom.js";
import { Collection } from "./collection.js";
import { textBox } from "./controls.js";

function wordFields() {
  const input = textBox({ placeholder: "A word or name", "aria-label": "A word or name" });
  let original = null;
  // The box would join pasted lines into one entry.
  input.onpaste = (event) => {
    const lines = event.clipboardData.getData("text").trim().split(/\s*[\r\n]+\s*/);
    if (lines.length < 2) return;
    event.preventDefault();
    input.setRangeText(lines.join(", "), input.selectionStart, input.selectionEnd, "end");
  };
  return {
    controls: [input],
    write: (word) => (input.value = original = word),
    read() {
      // Commas part new words. An edit may give an entry one, as in "Jones, M.D.".
      const words = (original ? [input.value] : input.value.split(",")).filter((word) => word.trim());
      if (!words.length) throw new Error("Type a word first.");
      return words;
    },
  };
}

function replacementFields() {
  const heard = textBox({ placeholder: "Heard", "aria-label": "Heard" });
  const written = make("textarea", { placeholder: "Written", "aria-label": "Written", rows: 1, spellcheck: "false", dir: "auto" });
  const nothing = make("input", { type: "checkbox" });
  const onEnter = (action) => (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    action();
  };
  heard.onkeydown = onEnter(() => (written.value || nothing.checked ? heard.form.requestSubmit() : written.focus()));
  written.onkeydown = onEnter(() => written.form.requestSubmit());
  written.oninput = () => (nothing.checked = false);
  return {
    controls: [heard, written, make("label", { class: "hint tick" }, nothing, "Write nothing")],
    write([from, to]) {
      [heard.value, written.value, nothing.checked] = [from, to, !to];
    },
    read() {
      if (!heard.value.trim()) throw new Error("Type the words that are heard.");
      if (!written.value && !nothing.checked) throw new Error("Type what to write, or tick “Write nothing” to leave the words out.");
      return [[heard.value, nothing.checked ? "" : written.value]];
    },
  };
}

function vocabularyWarning({ needs, status }) {
  const unused = needs?.unused_words;
  return unused && `${status.model} has no room for the last ${counted(unused, "word")}, and does not use them. Remove some, or use parakeet, which takes them all.`;
}

export const vocabulary = new Collection({
  key: "text.vocabulary",
  name: "Vocabulary",
  hint: "Names and terms that Saykey should expect, spelled your way. Separate several with commas. Click one to edit it.",
  noun: "to the vocabulary",
  label: (word) => word,
  fields: wordFields,
  isChips: true,
  hasAdder: true,
}).warnWhen(vocabularyWarning);

export const replacements = new Collection({
  key: "text.replacements",
  name: "Replacements",
  hint: "What to write in place of what was heard, such as your address for “my address”. Shift+Enter starts a new line.",
  noun: "the replacement",
  label: ([heard, written]) => `${heard} → ${written.replaceAll("\n", " ↵ ") || "(nothing)"}`,
  fields: replacementFields,
  hasAdder: true,
});
