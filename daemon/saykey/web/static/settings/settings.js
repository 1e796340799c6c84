// The Settings view: which setting stands where. The common ones come first.

import { ask } from "../daemon.js";
import { byId, confirm, counted, make, setText } from "../dom.js";
import { isShowing, watch } from "../state.js";
import { choice, number, toggle } from "./controls.js";
import { Row } from "./field.js";
import { hotkey, keyField, mode } from "./hotkey.js";
import { language, target } from "./language.js";
import * as microphone from "./microphone.js";
import * as models from "./models.js";
import { preview } from "./preview.js";
import { apps, extraHotkeys, METHODS, TASKS, voices } from "./rules.js";
import { replacements, vocabulary } from "./words.js";

const DAY_S = 86_400;

const keepDays = number("history.keep_days", "Keep history for", "Older dictations are deleted.", "days");
keepDays.confirm = async (text) => {
  const days = Number(text.normalize("NFKC").replace(",", "."));
  if (Number.isNaN(days)) throw new Error("Type a number of days.");
  const { oldest } = days > 0 ? await ask("history", { limit: 1 }) : {};
  if (!oldest || Date.now() / 1000 - oldest < days * DAY_S) return true;
  return confirm(`Delete dictations older than ${counted(days, "day")}?`, "They are deleted from the disk. This can't be undone.", "Delete them");
};

function gpuWarning(state) {
  const { gpu_problem: problem } = state.status;
  if (problem) return `The GPU is not used, as ${problem.cause}. The way out: ${problem.fix}`;
  const used = models.modelInUse(state);
  if (state.settings.values["engine.device"] !== "cuda" || used?.device !== "cpu") return "";
  const hasGpu = state.models.models.some(({ device }) => device === "cuda");
  return `${hasGpu ? `${used.name} can't run on this GPU` : "Saykey found no NVIDIA GPU that it can use"}, so the CPU is used.`;
}

const inFile = new Row("Only in the file", "The hook's command (text.hook), your own spoken commands ([spoken]) and the desktop's back ends ([desktop]). “Edit config.toml” in the tray opens it.", [], null);
const withoutHook = ({ settings }) => !settings.has_hook && settings.values["text.hook_scope"] !== "phrase" && "No hook is set, so this has no effect yet.";

const CONTENTS = {
  settings: {
    Dictating: [hotkey(), mode(), microphone.device(), microphone.level(() => isShowing("settings")), language()],
    "While you speak": [
      toggle("feedback.overlay", "Overlay", "A strip that shows the level and the words."),
      toggle("feedback.sounds", "Sounds", "A soft sound as recording starts and stops."),
      toggle("audio.pause_media", "Pause media", "Pauses music and video. Only on Linux."),
    ],
    Translation: [target(), choice("task", "Output", "Whisper can write English by itself, with no translator.", TASKS)],
    Privacy: [
      toggle("history.save", "Save history", "Keeps what you dictate on this disk. Turning it off deletes nothing: History does that."),
      keepDays,
      toggle("text.read_field", "Read the field", "Fits the text around the caret, and tells a password field."),
    ],
  },
  words: {
    "Your words": [vocabulary, replacements, preview],
    "How text is written": [
      toggle("text.commands", "Spoken commands", "“New line”, “scratch that”, “correct X to Y”, “press enter” and more."),
      toggle("text.spoken_punctuation", "Spoken punctuation", "Say “comma” or “question mark” to write one."),
      toggle("text.written_forms", "Written forms", "Writes “0.5 mg”, “3:30 p.m.” and “jo@example.org”."),
      toggle("text.remove_fillers", "Remove fillers", "Leaves out “um”, “uh” and stuttered repeats."),
      toggle("text.verbatim", "Verbatim", "Keeps fillers, repeats and changes of mind as you said them."),
    ],
  },
  rules: {
    Applications: [apps, choice("typing.method", "Typing", "Automatic pastes only where pressing keys is unreliable.", METHODS)],
    Hotkeys: [
      extraHotkeys,
      keyField("hotkey.translate_key", "English key", "Dictates with Whisper's translation into English. Empty it for none.", { placeholder: "None" }),
    ],
  },
  models: {
    Recognition: [models.model, models.downloads],
    "Translation, voice and noise": [
      models.translator,
      voices,
      toggle("audio.denoise", "Reduce noise", "For loud places only. It is a download of 8 MB."),
      models.addOns,
    ],
  },
  advanced: {
    Microphone: [
      microphone.channel(),
      microphone.level(() => isShowing("advanced")),
      toggle("audio.keep_open", "Keep it open", "Catches a word begun just before the key. Your system will show it as in use."),
    ],
    Timing: [
      number("commit.silence_s", "Silence before commit", "A pause this long ends a phrase.", "s"),
      number("commit.interim_s", "Provisional text every", "How often the grey words are rewritten.", "s"),
      number("commit.max_phrase_s", "Longest phrase", "Speech with no pause is cut here.", "s"),
      number("hotkey.toggle_silence_s", "Hands-free ends after", "This much silence ends a recording with no key held.", "s"),
      number("hotkey.max_recording_s", "Longest recording", "Any recording ends after this long.", "s"),
      number("sleep.idle_s", "Light sleep after", "Takes the model off the GPU. A number, or “never”.", "s"),
      number("sleep.deep_s", "Deep sleep after", "Gives all of the model's memory back. A number, or “never”.", "s"),
    ],
    Hardware: [
      choice("engine.device", "Processor", "Where the model runs.", [["auto", "Automatic"], ["cpu", "CPU"], ["cuda", "NVIDIA GPU"]]).warnWhen(gpuWarning),
      number("limits.threads", "Threads", "0 lets Saykey choose."),
      number("limits.ram_mb", "Memory", "0 is no limit.", "MB").warnWhen(models.memoryWarning),
      number("engine.budget_s", "Time budget", "The longest that an automatic model may take over a 5 s phrase.", "s"),
      choice("engine.window", "Whisper's window", "The full one is several times slower.", [["auto", "Short where it can be"], ["full", "Always the full 30 s"]]),
    ],
    "Your own program": [
      choice("text.hook_scope", "The hook gets", "A hook is a program that rewrites the text.", [["phrase", "Each phrase"], ["dictation", "The whole dictation"]]).warnWhen(withoutHook),
      number("text.hook_timeout_s", "Wait for the hook", "After this long, the text is typed as it was.", "s"),
      inFile,
    ],
  },
};

export const TABS = Object.keys(CONTENTS);

for (const [name, groups] of Object.entries(CONTENTS)) {
  const cards = Object.entries(groups).flatMap(([title, rows]) => [make("h2", {}, title), make("div", { class: "card" }, ...rows.map((row) => row.element))]);
  byId("groups").append(make("div", { id: `${name}-tab`, "data-tab": name }, ...cards));
}

let isFirst = true;
watch(
  ({ settings }) => [settings?.path],
  ({ settings }) => {
    // Until the daemon has told them, empty boxes would pass for the settings.
    byId("groups").hidden = !settings;
    if (!settings) return;
    setText(byId("config-path"), settings.path);
    // The tray's "Add a word" opens the page here.
    if (isFirst && location.hash === "#words") vocabulary.focus();
    isFirst = false;
  },
);
