// A box to dictate into by the real hotkey, which says how it went and what to do if it went wrong.

import { ask } from "../daemon.js";
import { byId } from "../dom.js";
import { say } from "../message.js";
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
  if (!status.desktop) return "Saykey is running without the desktop, so no hotkey works. Start it from your application menu.";
  if (status.paused) return "Saykey is paused. Press Resume, above.";
  if (!models || modelInUse(state)) return "";
  return status.download ? `The speech model is on its way. ${status.download}` : "There is no speech model yet. See `saykey models list`.";
}

/** The message, and whether it is "good" or "bad" news. */
function verdict() {
  if (obstacle()) return [obstacle(), "bad"];
  const { recording, busy, hands_free, state: phase } = state.status;
  if (recording && phase !== "recording") return ["Saykey saw the key. The microphone is opening…"];
  if (recording) return [hands_free ? "Listening, hands-free. Press the hotkey to finish." : "Listening…"];
  if (busy || trial?.isOpen) return ["Writing…"];
  if (trial?.hasArrived) return ["It works. It is the same in any other window.", "good"];
  if (trial) return [`${trial.failure} ${trial.notice ?? ""}`, "bad"];
  return [document.activeElement === box && document.hasFocus() ? "Waiting for the hotkey." : "Click in the box first."];
}

function show() {
  const [message, mood = ""] = verdict();
  byId("practice-verdict").className = `verdict ${mood}`;
  say(byId("practice-verdict"), message);
  if (mood === "bad" && trial && !obstacle()) byId("practice-help").open = true;
}

async function conclude(ended) {
  await new Promise((resolve) => setTimeout(resolve, ended.hasArrived ? 0 : ARRIVAL_MS));
  const { items } = await ask("history", { limit: 1 }).catch(() => ({ items: [] }));
  const last = items.find(({ time }) => time >= ended.since);
  ended.hasArrived ||= Boolean(last && !last.text && ended.isInBox);
  ended.failure = last
    ? `Saykey heard “${last.text.replaceAll("`", "'")}”, but it did not arrive in the box. Click in the box, and try again.`
    : "Saykey heard no words. Speak once the recording has begun, and check the microphone in the first step.";
  ended.isOpen = false;
  show();
}

watch(
  ({ status }) => [Boolean(status?.busy)],
  ({ status }) => {
    // The dictation began at the press, a moment before the daemon tells of it.
    if (status?.busy && box.checkVisibility()) trial = { since: Date.now() / 1000 - 2, isOpen: true, isInBox: document.activeElement === box };
    else if (trial?.isOpen) conclude(trial);
  },
);
watch(({ notice }) => [notice], ({ notice }) => trial?.isOpen && (trial.notice = `${notice.summary}: ${notice.body}`));
watch(({ status, trouble, models }) => [status, trouble, models], show);
box.oninput = () => trial?.isOpen && (trial.hasArrived = true);
box.onfocus = box.onblur = show;
