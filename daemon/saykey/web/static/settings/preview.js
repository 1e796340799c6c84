// Shows what a typed sentence would become under the user's rules.

import { ask } from "../daemon.js";
import { make, setChoices, setText } from "../dom.js";
import { attempt } from "../message.js";
import { isShowing, state, watch } from "../state.js";
import { textBox } from "./controls.js";
import { Row } from "./field.js";
import { namedLanguages } from "./language.js";

const SAMPLE = "Dear Tom comma new line can we meet on Tuesday, no wait, Wednesday at three thirty P M?";

const sentence = make("textarea", { rows: 3, maxlength: 2000, placeholder: `For example: ${SAMPLE}`, spellcheck: "false", dir: "auto" });
const language = make("select");
const app = textBox({ placeholder: "An ordinary editor" });
const result = make("output", { class: "written", "aria-label": "What would be typed", dir: "auto" });
const notes = make("p", { class: "hint" });
const options = make("div", { class: "entry-form" }, ...[["Spoken in", language], ["Application", app]].map((each) => make("div", { class: "part" }, make("label", {}, ...each))));

export const preview = new Row("Try a sentence", "Type what you would say, and see what your rules make of it.", [sentence, result, notes, options]).stacked();

let asked = 0;

function show() {
  const number = ++asked;
  // The sample is English, whatever the user speaks.
  const request = sentence.value ? { text: sentence.value, language: language.value } : { text: SAMPLE, language: "en" };
  attempt(preview.failure, async () => {
    const reply = await ask("preview", { ...request, app: app.value }).catch((error) => {
      if (number === asked) result.value = notes.textContent = "";
      throw error;
    });
    if (number !== asked) return;
    setText(result, reply.text);
    result.classList.toggle("sample", !sentence.value);
    setText(notes, [...(reply.text ? [] : ["Nothing would be typed."]), ...reply.notes].join(" "));
  });
}

let timer;
sentence.oninput = app.oninput = language.onchange = () => {
  clearTimeout(timer);
  timer = setTimeout(show, 150);
};
watch(({ languages }) => [languages], () => setChoices(language, [["", "As in Settings"], ...namedLanguages(state)], language.value));
watch(({ edits }) => [isShowing("words"), edits], () => isShowing("words") && show());
