// A box to dictate into by the real hotkey, which says how it went and what to do if it went wrong.

import { ask } from "../daemon.js";
import { byId } from "../dom.js";
import { NO_DESKTOP, say, SEE_MODELS } from "../message.js";
import { modelInUse } from "../settings/models.js";
import { state, watch } from "../state.js";

// The last keys may arrive after the daemon has said that it is done.
const ARRIVAL_MS = 1000;

const box = byId("practice-box");
// The dictation that is under way or was last: when it began, and what came of it.
let trial = null;

function obstacle() {
  const { status, trouble, models } = state;
  if (trouble || !status) return "Saykey has to be running for this.";
  if (!status.desktop) return NO_DESKTOP;
  if (status.paused) return "Saykey is paused. Press Resume, above.";
  if (!models || modelInUse(state)) return "";
  const coming = models.models.find(({ download }) => download);
  return coming ? `The speech model is on its way: ${coming.download.percent} %.` : `There is no speech model yet. ${SEE_MODELS}`;
}

/** The message, and whether it is "good" or "bad" news. */
function verdict() {
  if (obstacle()) return [obstacle(), "bad"];
  const { recording, busy, hands_free, state: phase } = state.status;
  if (recording && phase !== "recording") return ["Saykey saw the key. The microphone is opening…"];
  if (recording) return [hands_free ? "Listening, hands-free. Press the hotkey to finish." : "Listening…"];
  if (busy || trial?.isOpen) return ["Writing…"];
  if (trial?.hasArrived) return ["It works. It is the same in any other window.", "good"];
  if (trial) return [trial.failure, trial.isCancelled ? "" : "bad"];
  return [document.activeElement === box && document.hasFocus() ? "Waiting for the hotkey." : "Click in the box first."];
}

function show() {
  const [message, mood = ""] = verdict();
  byId("practice-verdict").className = `verdict ${mood}`;
  say(byId("practice-verdict"), message);
  if (mood === "bad" && trial && !obstacle()) byId("practice-help").open = true;
}

function diagnosis({ since, isCancelled }, last) {
  const { notice } = state;
  const told = notice?.time >= since ? `${notice.summary}: ${notice.body}` : "";
  if (isCancelled) return "You cancelled it, so nothing more was typed.";
  if (!last) return `Saykey heard no words. ${told || "Speak once the recording has begun, and check the microphone in the first step."}`;
  return `Saykey heard “${last.text.replaceAll("`", "'")}”, but it did not arrive in the box. ${told || "Click in the box, and try again."}`;
}

const newestDictation = () => ask("history", { limit: 1 }).then(({ items }) => items[0], () => undefined);

async function conclude(ended) {
  await new Promise((resolve) => setTimeout(resolve, ended.hasArrived ? 0 : ARRIVAL_MS));
  const [before, after] = await Promise.all([ended.before, newestDictation()]);
  const last = after?.time !== before?.time && after;
  // A command alone may have nothing to type.
  ended.hasArrived ||= Boolean(last && !last.text);
  ended.failure = diagnosis(ended, last);
  ended.isOpen = false;
  show();
}

/** The last verdict says nothing of what comes next. */
export function startAfresh() {
  trial = null;
  show();
}

watch(
  ({ status }) => [Boolean(status?.busy)],
  ({ status }) => {
    if (status?.busy && box.checkVisibility()) {
      // A notice about it may have come a moment earlier.
      trial = { since: Date.now() / 1000 - 2, before: newestDictation(), isOpen: true };
      // Or its spaces would press whatever button has the focus.
      box.focus();
    } else if (trial?.isOpen) {
      conclude(trial);
    }
  },
);
watch(() => [obstacle()], startAfresh);
watch(({ status }) => [status], show);
box.oninput = () => {
  if (trial?.isOpen) trial.hasArrived = true;
};
box.onkeydown = ({ key }) => {
  if (trial?.isOpen && key === "Escape") trial.isCancelled = true;
};
box.onfocus = box.onblur = show;
