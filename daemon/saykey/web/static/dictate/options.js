// The Dictate view's own model, language and silence, which the browser remembers.

import { byId, setChoices, setText } from "../dom.js";
import { languageChoices } from "../settings/language.js";
import { installedModels } from "../settings/models.js";
import { state, watch } from "../state.js";

const AS_IN_SETTINGS = ["", "As in Settings"];

const controls = { model: byId("own-model"), language: byId("own-language"), silence: byId("own-silence") };
// An empty one follows the settings.
const chosen = { model: "", language: "", silence: "" };

// A browser may be set to refuse storage. The choices then last as long as the tab.
function stored(use) {
  try {
    use(localStorage);
  } catch {}
}

function showSilence() {
  setText(byId("silence-shown"), `${controls.silence.valueAsNumber.toFixed(1)} s`);
  controls.silence.ariaValueText = `${controls.silence.value} seconds`;
}

/** While they are locked, they go on showing what the recording began with. */
function show() {
  if (byId("options").disabled) return;
  stored((storage) => Object.keys(chosen).forEach((name) => (chosen[name] = storage.getItem(name) ?? "")));
  const installed = installedModels(state);
  const isGone = state.models && !installed.some(([name]) => name === chosen.model);
  setChoices(controls.model, [AS_IN_SETTINGS, ...installed], isGone ? "" : chosen.model);
  setChoices(controls.language, [AS_IN_SETTINGS, ...languageChoices(state)], chosen.language);
  controls.silence.value = chosen.silence || (state.settings?.values["commit.silence_s"] ?? controls.silence.value);
  byId("silence-reset").hidden = !chosen.silence;
  showSilence();
}

function choose(name, value) {
  chosen[name] = value;
  stored((storage) => storage.setItem(name, value));
  show();
}

export function lock(isLocked) {
  byId("options").disabled = isLocked;
  show();
}

export const options = () => ({
  model: controls.model.value || null,
  language: controls.language.value || null,
  silence: chosen.silence ? controls.silence.valueAsNumber : null,
});

for (const [name, control] of Object.entries(controls)) control.onchange = () => choose(name, control.value);
controls.silence.oninput = showSilence;
byId("silence-reset").onclick = () => choose("silence", "");
addEventListener("storage", show);
watch(({ settings, models, languages }) => [settings, models, languages], show);
