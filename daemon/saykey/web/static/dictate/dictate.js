// The Dictate view.

import { HUNG } from "../daemon.js";
import { byId, setLevel, setText, warnOnLeaving } from "../dom.js";
import { say } from "../message.js";
import { state, watch } from "../state.js";
import { lock, options } from "./options.js";
import { record } from "./recording.js";
import { addFinal, keepInterim, showInterim } from "./transcript.js";

const MISSED = "Some speech gave no text. Say that part again.";
const LABELS = { idle: "Start dictating", starting: "Starting…", recording: "Stop", stopping: "Finishing…" };
// A phrase takes less, so only then is there anything to give up on.
const SLOW_MS = 3000;

const button = byId("record");
const problem = byId("dictate-problem");
let phase = "idle";
let power = "active";
let recording, slowTimer;

function showNote() {
  const listening = power === "active" ? "Listening" : "Listening, while the model wakes";
  const isHung = state.trouble === HUNG && phase !== "idle";
  setText(byId("dictate-state"), isHung ? "Saykey is not answering. What you say is kept for when it does." : phase === "recording" ? listening : "");
}

function setPhase(next) {
  phase = next;
  button.textContent = LABELS[phase];
  button.classList.toggle("live", phase === "recording");
  // Not `disabled`, which would drop the keyboard's focus.
  button.ariaDisabled = phase === "starting" || phase === "stopping";
  lock(phase !== "idle");
  byId("voice").hidden = phase !== "recording";
  document.querySelector("nav a").classList.toggle("live", phase === "recording");
  clearTimeout(slowTimer);
  byId("abandon").hidden = true;
  if (phase === "stopping") slowTimer = setTimeout(() => (byId("abandon").hidden = false), SLOW_MS);
  showNote();
}

/** Word of speech that may be lost stays until the next start. A mere refusal goes with its cause. */
function complain(message, isRefusal = false) {
  problem.classList.toggle("failure", isRefusal);
  say(problem, message);
}

function onMessage(message) {
  if (message.type === "interim") showInterim(message.text);
  if (message.type === "final") addFinal(message.text);
  if (message.type === "missed") complain(MISSED);
  if (message.type === "power") power = message.state;
  showNote();
}

function onEnd(reason) {
  keepInterim();
  setPhase("idle");
  if (reason) complain(reason, Boolean(state.status?.paused));
}

async function start() {
  complain(state.trouble && `Nothing was recorded. ${state.trouble}`, true);
  if (state.trouble) return;
  const onLevel = (peak) => setLevel(byId("voice"), peak);
  setPhase("starting");
  try {
    recording = await record(options(), { onMessage, onLevel, onEnd, onStopping: () => setPhase("stopping") });
    setPhase("recording");
  } catch (error) {
    onEnd(error.message);
  }
}

button.onclick = () => (phase === "idle" ? start() : phase === "recording" && recording.stop());
byId("abandon").onclick = () => {
  button.focus();
  recording.abandon();
};
watch(({ trouble }) => [trouble], showNote);
warnOnLeaving(() => phase !== "idle");
// The refusal goes once the microphone is allowed. Not every browser can tell.
navigator.permissions?.query({ name: "microphone" }).then(
  (permission) => (permission.onchange = () => permission.state === "granted" && phase === "idle" && say(problem, "")),
  () => {},
);
