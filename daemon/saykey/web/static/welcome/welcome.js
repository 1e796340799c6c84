// The welcome: one step at a time, from the microphone to a first dictation.

import { checkup } from "../checkup.js";
import { ask } from "../daemon.js";
import { button, byId, make, setText } from "../dom.js";
import { say } from "../message.js";
import { command } from "../phrasebook.js";
import { hotkey, mode } from "../settings/hotkey.js";
import { language, languageName } from "../settings/language.js";
import * as microphone from "../settings/microphone.js";
import { isShowing, state, update, watch } from "../state.js";
import { startAfresh } from "./practice.js";

// By their names in the phrasebook.
const FIRST_COMMANDS = [",", "\n", "scratch", "correct"];

const steps = [...document.querySelectorAll(".step")];
const titles = steps.map((step, at) => make("li", {}, button(step.dataset.title, () => go(at))));

function show({ step }) {
  steps.forEach((each, at) => {
    each.hidden = at !== step;
    titles[at].ariaCurrent = at === step ? "step" : null;
  });
  // The last two steps share the box.
  steps[step].querySelector(".practice-slot")?.append(byId("practice"));
  byId("back").hidden = step === 0;
  byId("next").textContent = step === steps.length - 1 ? "Finish" : "Next";
}

function go(step) {
  if (step === steps.length) return location.assign("#commands");
  update({ step });
  startAfresh();
  (steps[step].querySelector("textarea") ?? steps[step].querySelector("h2")).focus();
}

const rows = (...some) => some.map((row) => row.element);
byId("welcome-microphone").append(...rows(microphone.device(), microphone.level(() => isShowing("welcome") && state.step === 0, true)));
byId("welcome-hotkey").append(...rows(hotkey(), mode()));
byId("welcome-language").append(...rows(language()));
byId("welcome-checkup").append(checkup());
byId("steps").append(...titles);
// A double click would skip a step.
byId("back").onclick = ({ detail }) => detail > 1 || go(state.step - 1);
byId("next").onclick = ({ detail }) => detail > 1 || go(state.step + 1);
watch(({ step }) => [step], show);

watch(
  ({ settings, advice, needs, languages }) => [settings, advice, needs, languages],
  ({ settings, advice, needs }) => {
    byId("welcome-steps").hidden = !settings;
    if (!settings || !advice) return;
    const isHeld = settings.values["hotkey.mode"] === "hold";
    const how = advice.how.replace(/\.?$/, ".");
    const ending = advice.double_tap ? " Let go when you have finished." : isHeld ? "" : " Press it again when you have finished.";
    say(byId("practice-how"), `${how} Say a sentence, such as what you did this morning.${ending}`);
    const inTray = "choose Start dictating in the tray's menu";
    const start = advice.double_tap ? "tap the hotkey twice, and speak with no key held. One more tap ends it" : isHeld ? inTray : "press the hotkey once. A second press ends it";
    setText(byId("hands-free-how"), `For longer texts, ${start}.${advice.escape ? " Escape cancels." : ""}`);
    const names = needs?.languages.map((code) => languageName(state, code));
    setText(byId("welcome-expects"), names && settings.values.language !== "auto" ? `Saykey now expects ${names.join(" or ")}.` : "");
  },
);

watch(
  ({ edits }) => [isShowing("welcome"), edits],
  async () => {
    const book = isShowing("welcome") && (await ask("phrasebook").catch(() => null));
    if (!book) return;
    const all = book.groups.filter(({ on }) => on).flatMap((group) => group.rows);
    const few = FIRST_COMMANDS.flatMap((name) => all.find((row) => row.name === name) ?? []);
    byId("first-commands").replaceChildren(...few.map((row) => command({ ...row, say: row.say.slice(0, 1) })));
    byId("welcome-commands").hidden = !few.length;
  },
);
