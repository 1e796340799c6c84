// The daemon's microphone, which the hotkey records from: the choice of it, and its level.

import { connect } from "../daemon.js";
import { make, setLevel, setText } from "../dom.js";
import { say } from "../message.js";
import { isShowing, refresh, state, watch } from "../state.js";
import { choice } from "./controls.js";
import { Row } from "./field.js";

const SPEAK = "Say something. The microphone is open only while you see this.";
const HEARD = "Saykey hears you.";
const SILENT = "No sound has come yet. If you are speaking, unmute the microphone, turn it up, or choose another.";
// About -35 dB. A quiet room is below it, and speech above.
const SPEECH_PEAK = 0.018;
// Levels come 31 times a second.
const LEVELS_WITHOUT_PROBLEM = 10, LEVELS_IN_SILENCE = 125;
const RETRY_MS = 3000;

export const device = () =>
  choice("audio.device", "Microphone", "The one that the hotkey records from.", ({ microphones }) => [
    ["default", "System default"],
    ...(microphones?.names ?? []).map((name) => [name, name]),
  ]).warnWhen(({ microphones }) => microphones?.error);

export const channel = () =>
  choice("audio.channel", "Channel", "Automatic leaves out channels that carry what the computer plays.", [
    ["auto", "Automatic"],
    ["all", "All, mixed"],
    ...Array.from({ length: 16 }, (_, index) => [`${index + 1}`, `Channel ${index + 1}`]),
  ]);

/** A row that has the microphone open while `isSeen` holds. `expectsSpeech`: the user was asked to speak. */
export function level(isSeen, expectsSpeech = false) {
  const meter = make("meter");
  const row = new Row("Level", SPEAK, [meter]);
  let socket, retry;

  function close() {
    clearTimeout(retry);
    socket?.close();
    meter.value = 0;
  }

  function open() {
    let levels = 0, heardAt = null, hasProblem = false;
    close();
    refresh.microphones();
    socket = connect("meter", ({ type, peak, message }) => {
      if (type !== "level") {
        hasProblem = true;
        say(row.warning, message);
        // The daemon does not look for a missing microphone again by itself.
        clearTimeout(retry);
        retry = setTimeout(open, RETRY_MS);
        return;
      }
      setLevel(meter, Math.max(peak, 0.8 * 10 ** (3 * meter.value - 3)));
      levels++;
      if (peak > SPEECH_PEAK) heardAt = levels;
      const isQuiet = levels - (heardAt ?? 0) > LEVELS_IN_SILENCE;
      setText(row.help, heardAt && (expectsSpeech || !isQuiet) ? HEARD : SPEAK);
      if (levels > LEVELS_WITHOUT_PROBLEM && !hasProblem) say(row.warning, expectsSpeech && isQuiet && !heardAt && SILENT);
    });
  }

  function whyOff({ desktop, paused, locked }) {
    if (!desktop) return "Off, as Saykey is running without the desktop.";
    return (paused && "Off while Saykey is paused.") || (locked && "Off while the screen is locked.");
  }

  const source = ({ settings }) => [settings?.values["audio.device"], settings?.values["audio.channel"]];
  watch(
    (now) => [isSeen(), now.status && whyOff(now.status), ...source(now)],
    ({ status, settings }) => {
      const off = status && whyOff(status);
      setText(row.help, off || SPEAK);
      say(row.warning, "");
      if (isSeen() && settings && !off) open();
      else close();
    },
  );
  return row;
}

// One may have been plugged in.
const listAgain = () => isShowing("settings", "welcome") && state.status.desktop && refresh.microphones();
addEventListener("focus", listAgain);
navigator.mediaDevices?.addEventListener("devicechange", listAgain);
