// The Dictate view.

import { ask, languageChoices } from "./daemon.js";
import { byId, setChoices, setLevel, setText } from "./dom.js";
import { record } from "./recording.js";
import { addFinal, keepInterim, showInterim } from "./transcript.js";

const AS_IN_SETTINGS = ["", "As in Settings"];
const MISSED = "Some speech gave no text. Say that part again.";
const LABELS = { idle: "Start dictating", starting: "Starting…", recording: "Stop", stopping: "Finishing…" };

const button = byId("record");
const controls = { model: byId("own-model"), language: byId("own-language"), silence: byId("own-silence") };
let phase = "idle";
let stop;

// A browser may be set to refuse storage. The choices then last as long as the tab.
function remembered(name) {
  try {
    return localStorage.getItem(name) ?? "";
  } catch {
    return controls[name].value;
  }
}

function setPhase(next, note = "") {
  phase = next;
  button.textContent = LABELS[phase];
  button.classList.toggle("live", phase === "recording");
  // Not `disabled`, which would drop the keyboard's focus.
  button.ariaDisabled = phase === "starting" || phase === "stopping";
  byId("options").disabled = phase !== "idle";
  byId("voice").hidden = phase !== "recording";
  setText(byId("dictate-state"), note);
  document.querySelector("nav a").classList.toggle("live", phase === "recording");
  window.onbeforeunload = (event) => {
    // The text is nowhere else.
    if (phase !== "idle" || byId("transcript").textContent) event.preventDefault();
  };
}

function onMessage({ type, text, state }) {
  if (type === "interim") showInterim(text);
  if (type === "final") addFinal(text);
  if (type === "missed") setText(byId("dictate-problem"), MISSED);
  if (type === "power" && phase === "recording") {
    setPhase(phase, state === "active" ? "Listening" : "Listening, while the model wakes");
  }
}

function onEnd(problem) {
  keepInterim();
  setPhase("idle");
  if (problem) byId("dictate-problem").textContent = problem;
}

async function start() {
  byId("dictate-problem").textContent = "";
  setPhase("starting");
  const { model, language, silence } = controls;
  const options = { model: model.value || null, language: language.value || null, silence: silence.valueAsNumber };
  const onLevel = (peak) => setLevel(byId("voice"), peak);
  try {
    stop = await record(options, { onMessage, onLevel, onEnd, onStopping: () => setPhase("stopping") });
    setPhase("recording", "Listening");
  } catch (error) {
    onEnd(error.message);
  }
}

function showSilence() {
  byId("silence-shown").textContent = `${controls.silence.valueAsNumber.toFixed(1)} s`;
  controls.silence.ariaValueText = `${controls.silence.value} seconds`;
}

export async function enter() {
  const fetched = await Promise.all([ask("models"), languageChoices(), ask("settings")]).catch(() => null);
  if (!fetched) return;
  const [{ models }, languages, { values }] = fetched;
  if (!remembered("silence") && phase === "idle") controls.silence.value = values["commit.silence_s"];
  showSilence();
  const installed = models.filter(({ bytes }) => bytes !== null).map(({ name }) => name);
  const model = installed.includes(remembered("model")) ? remembered("model") : "";
  setChoices(controls.model, [AS_IN_SETTINGS, ...installed.map((name) => [name, name])], model);
  setChoices(controls.language, [AS_IN_SETTINGS, ...languages], remembered("language"));
}

for (const [name, control] of Object.entries(controls)) {
  control.onchange = () => localStorage.setItem(name, control.value);
  if (name !== "silence") setChoices(control, [AS_IN_SETTINGS], remembered(name));
}
controls.silence.value = remembered("silence") || controls.silence.value;
controls.silence.oninput = showSilence;
showSilence();
button.onclick = () => (phase === "idle" ? start() : phase === "recording" && stop());
