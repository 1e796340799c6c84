// Rules for applications, extra hotkeys, and voices: lists whose entries have several parts.

import { make, setChoices } from "../dom.js";
import { state } from "../state.js";
import { Collection } from "./collection.js";
import { textBox } from "./controls.js";
import { keyButton, spell } from "./hotkey.js";
import { languageChoices, languageName, namedLanguages, targetChoices } from "./language.js";

const AS_USUAL = ["", "As usual"];
const asText = (value) => [value ?? ""].flat().join(", ");

// A part of an entry has a `title`, `build` for its controls, and `describe` for its value.

function text(title, attributes, describe = String) {
  function build() {
    const input = textBox(attributes);
    return { input, write: (value) => (input.value = value && describe(value)) };
  }
  return { title, build, describe };
}

function chord(title) {
  const part = text(title, { required: "" }, spell);
  function build() {
    const control = part.build();
    return { ...control, beside: keyButton(control.write) };
  }
  return { ...part, build };
}

function select(title, choices, first = [AS_USUAL]) {
  const offered = () => [...first, ...(Array.isArray(choices) ? choices : choices(state))];
  function build() {
    const input = make("select");
    setChoices(input, offered(), offered()[0][0]);
    return { input, write: (value) => setChoices(input, offered(), value) };
  }
  return { title, build, describe: (value) => offered().find(([each]) => each === value)?.[1] ?? value };
}

/** `parts` are by key, or by position for an entry that is a pair. The first is what the entry is for. */
function withParts(parts, toEntry = (values) => values) {
  const [[first, subject], ...others] = Object.entries(parts);
  return {
    label(entry) {
      const set = others.filter(([key]) => asText(entry[key]));
      const details = set.map(([key, { title, describe }]) => `${title}: ${describe(asText(entry[key]))}`);
      return `${subject.describe(asText(entry[first]))} — ${details.join(" · ") || "as usual"}`;
    },
    fields() {
      const built = Object.entries(parts).map(([key, part]) => ({ key, title: part.title, ...part.build() }));
      let original = {};
      // A list that was not touched goes back as it came, since one of its texts may have a comma.
      const valueOf = ({ key, input }) => (input.value === asText(original[key]) ? original[key] : input.value);
      return {
        controls: built.map(({ title, input, beside = "" }) => make("div", { class: "part" }, make("label", {}, title, input), beside)),
        write(entry) {
          original = entry;
          for (const { key, write } of built) write(asText(entry[key]));
        },
        read: () => [toEntry(Object.fromEntries(built.filter(({ input }) => input.value).map((each) => [each.key, valueOf(each)])))],
      };
    },
  };
}

const language = select("Language", languageChoices);
const translateTo = select("Translate into", targetChoices);

export const METHODS = [["auto", "Automatic"], ["type", "Press keys"], ["paste", "Paste"]];
export const TASKS = [["transcribe", "The language spoken"], ["translate", "Translated into English"]];

export const apps = new Collection({
  key: "apps",
  name: "Application rules",
  hint: "Make Saykey behave differently in some applications. To learn an application's name, dictate into it and look in History. Where two rules disagree, the upper one wins.",
  noun: "a rule",
  isOrdered: true,
  ...withParts({
    match: text("Applications", { placeholder: "slack, discord*", required: "" }),
    style: select("Style", [["prose", "Prose"], ["plain", "Plain, with no capital or full stop"]]),
    line_break: select("New line", [["enter", "Enter"], ["shift+enter", "Shift+Enter"], ["ctrl+enter", "Ctrl+Enter"], ["none", "Never"]]),
    press_enter: select("“Press enter”", [["true", "Obeyed"], ["false", "Not obeyed"]]),
    language,
    translate_to: translateTo,
    method: select("Typing", METHODS),
    paste_chord: text("Paste with", { placeholder: "As usual" }, spell),
  }),
});

export const extraHotkeys = new Collection({
  key: "hotkey.extra",
  name: "Extra hotkeys",
  hint: "More keys that dictate, each in its own language or with its own translation.",
  noun: "a hotkey",
  ...withParts({ key: chord("Key"), language, translate_to: translateTo, task: select("Output", TASKS) }),
});

export const voices = new Collection({
  key: "voices",
  name: "Voices",
  hint: "Your own choice of Piper voice for “read that”. Each is a download of about 70 MB.",
  noun: "a voice",
  ...withParts([select("Language", namedLanguages, []), text("Voice", { placeholder: "en_GB-cori-medium", required: "" })], Object.values),
  label: ([code, voice]) => `${languageName(state, code)} — ${voice}`,
});
