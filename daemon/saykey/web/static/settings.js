// The Settings view.

import { choice, number, toggle } from "./controls.js";
import { languageChoices, reporting } from "./daemon.js";
import { byId, make } from "./dom.js";
import { refresh } from "./field.js";
import { hotkey } from "./hotkey.js";
import * as microphone from "./microphone.js";
import * as models from "./models.js";
import { replacements, vocabulary } from "./words.js";

const language = choice("language", "Language", "Naming one is quicker and surer than detecting it.");
const words = vocabulary();

const GROUPS = {
  "Starting a dictation": [
    hotkey(),
    choice("hotkey.mode", "Mode", "Whether the key is held while you speak.", [
      ["hold", "Hold to speak"],
      ["toggle", "Press to start, press to stop"],
    ]),
    toggle("feedback.overlay", "Overlay", "A strip that shows the level and the words while you speak."),
    toggle("feedback.sounds", "Sounds", "A soft sound as recording starts and stops."),
  ],
  Audio: [
    microphone.device,
    microphone.channel,
    microphone.level,
    toggle("audio.keep_open", "Keep it open", "Catches a word begun just before the key. Your system will show it as in use."),
    toggle("audio.pause_media", "Pause media", "Pauses music and video while you dictate. Only on Linux."),
  ],
  Recognition: [
    language,
    choice("task", "Output", "Not every model can translate. Saykey tells you if yours can't.", [
      ["transcribe", "The language spoken"],
      ["translate", "Translated into English"],
    ]),
    models.model,
    models.downloads,
  ],
  "Translation, voice and noise": [
    models.target,
    toggle("audio.denoise", "Reduce noise", "For loud places only. Its model is downloaded once."),
    models.addOns,
  ],
  "Your words": [
    words,
    replacements(),
    toggle("text.commands", "Spoken commands", "“New line”, “scratch that”, “correct X to Y”, “press enter” and more."),
    toggle("text.spoken_punctuation", "Spoken punctuation", "Say “comma” or “question mark” to write one."),
    toggle("text.written_forms", "Written forms", "Writes “0.5 mg”, “3:30 p.m.” and “jo@example.org”."),
    toggle("text.remove_fillers", "Remove fillers", "Leaves out “um”, “uh” and stuttered repeats."),
    toggle("text.verbatim", "Verbatim", "Keeps fillers, repeats and changes of mind as you said them."),
  ],
  Timing: [
    number("commit.silence_s", "Silence before commit", "A pause this long ends a phrase.", "s"),
    number("commit.interim_s", "Provisional text every", "How often the grey words are rewritten.", "s"),
    number("commit.max_phrase_s", "Longest phrase", "Speech with no pause is cut here.", "s"),
    number("sleep.idle_s", "Light sleep after", "Takes the model off the GPU. A number, or “never”.", "s"),
    number("sleep.deep_s", "Deep sleep after", "Gives all of the model's memory back. A number, or “never”.", "s"),
  ],
  Limits: [
    number("limits.threads", "Threads", "0 lets Saykey choose."),
    number("limits.ram_mb", "Memory", "0 is no limit.", "MB"),
    number("engine.budget_s", "Time budget", "The longest that an automatic model may take over a 5 s phrase.", "s"),
    choice("engine.device", "Processor", "Where the model runs.", [
      ["auto", "Automatic"],
      ["cpu", "CPU"],
      ["cuda", "NVIDIA GPU"],
    ]),
  ],
  Privacy: [
    toggle("text.read_field", "Read the field", "Fits the text around the caret, and tells a password field."),
    toggle("history.save", "Save history", "Keeps what you dictate on this disk. Otherwise it ends with Saykey."),
    number("history.keep_days", "Keep history for", "Older dictations are deleted.", "days"),
  ],
};

for (const [title, rows] of Object.entries(GROUPS)) {
  const card = make("div", { class: "card" }, ...rows.map((row) => row.element));
  byId("groups").append(make("h2", {}, title), card);
}
byId("groups").inert = true;

async function load() {
  byId("config-path").textContent = (await refresh()).path;
  byId("groups").inert = false;
}

const reload = () => reporting(byId("settings-problem"), load);

function goToWords() {
  words.element.closest(".card").previousElementSibling.scrollIntoView();
  words.element.querySelector("input").focus({ preventScroll: true });
  history.replaceState(null, "", "#settings");
}

export function enter(status) {
  const lists = () => [models.list(), microphone.list(), languageChoices().then(language.offer)];
  reporting(byId("settings-problem"), async () => {
    await Promise.all([load(), ...lists()]);
    // Only now, as the lists above them have their height.
    if (location.hash === "#words") goToWords();
  });
  microphone.onStatus(status);
  models.onStatus(status);
  // Back from an editor, perhaps.
  addEventListener("focus", reload);
}

export function onStatus(status) {
  microphone.onStatus(status);
  models.onStatus(status);
  reload();
}

export function leave() {
  microphone.close();
  removeEventListener("focus", reload);
}
