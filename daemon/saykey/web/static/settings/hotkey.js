// A hotkey: pressed, or typed by name for a key that the browser never sees.

import { make, toast } from "../dom.js";
import { NO_DESKTOP } from "../message.js";
import { watch } from "../state.js";
import { choice, textBox, typed } from "./controls.js";

const MODIFIERS = { Control: "ctrl", Alt: "alt", Shift: "shift", Meta: "super" };
const NAMES = { " ": "space", ContextMenu: "menu", AltGraph: "alt_gr" };
const BUTTONS = { 1: "mouse_middle", 3: "mouse_back", 4: "mouse_forward" };

function nameOf({ key, code, location, shiftKey, altKey }) {
  if (key in MODIFIERS) return MODIFIERS[key] + (location === KeyboardEvent.DOM_KEY_LOCATION_RIGHT ? "_r" : "_l");
  // Shift and Option change the character, but not the key. Only then is its place a better guide.
  const isPlain = /^[a-z]$/i.test(key) || (/^[!-~]$/.test(key) && !shiftKey && !altKey);
  const printed = isPlain ? null : code.match(/^(?:Key|Digit)(.)$/)?.[1];
  return (NAMES[key] ?? printed ?? key.replace("Arrow", "")).toLowerCase();
}

const heldIn = (event) => Object.keys(MODIFIERS).filter((each) => event.getModifierState(each));

/** "ctrl_r" as "Right Ctrl", which the daemon reads too. */
export function spell(chord) {
  const sided = chord.replace(/(\w+)_([lr])\b/g, (_, name, side) => `${side === "l" ? "left" : "right"} ${name}`);
  return sided.replace(/_(?=\w)/g, " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

// While a button waits for a key: it, the function that gets the chord, and the modifiers that are down.
let listening = null;
let takenButton = null;

function listen(next) {
  listening?.button.replaceChildren("Press to set");
  listening?.button.classList.remove("primary");
  listening = next;
  listening?.button.replaceChildren("Press it now…");
  listening?.button.classList.add("primary");
}

function take(keys) {
  const { onChord } = listening;
  listen(null);
  onChord(keys.join("+"));
}

addEventListener("mousedown", (event) => {
  takenButton = listening && event.button in BUTTONS ? event.button : null;
  if (takenButton) take([...heldIn(event).map((each) => MODIFIERS[each]), BUTTONS[takenButton]]);
});
// The same click would go back, go forward or paste.
for (const type of ["mousedown", "mouseup", "auxclick"]) {
  addEventListener(type, (event) => {
    if (event.button === takenButton) event.preventDefault();
  });
}

// The daemon keeps its own hotkeys from the browser, and starts a dictation instead.
watch(
  ({ status }) => [status?.recording],
  ({ status }) => {
    if (!listening || !status.recording) return;
    listen(null);
    toast("That is a hotkey already");
  },
);

/** A button that takes the next key, chord or mouse button. */
export function keyButton(onChord) {
  const button = make("button", { type: "button" }, "Press to set");
  button.onclick = () => {
    button.focus(); // Safari does not on a click.
    listen(listening ? null : { button, onChord, modifiers: [] });
  };
  button.onblur = () => listen(null);
  button.onkeydown = (event) => {
    if (!listening || event.repeat) return;
    event.stopPropagation();
    const held = heldIn(event);
    if (event.key === "Escape" || (event.key === "Tab" && held.every((each) => each === "Shift"))) return listen(null);
    event.preventDefault();
    if (event.key in MODIFIERS) listening.modifiers.push(nameOf(event));
    else take([...held.map((each) => MODIFIERS[each]), nameOf(event)]);
    // Releasing Space would click the button.
    button.dataset.taken = event.key;
  };
  button.onkeyup = (event) => {
    if (event.key === button.dataset.taken) event.preventDefault();
    delete button.dataset.taken;
    if (listening?.modifiers.length) take(listening.modifiers);
  };
  return button;
}

export function keyField(key, name, hint, attributes) {
  const button = keyButton((chord) => field.save(chord));
  const field = typed(key, name, hint, textBox({ class: "key", ...attributes }), [button], spell);
  return field;
}

/** Where the desktop has the last word, the key in the settings may not be the one that works. */
function hotkeyWarning({ status, settings, advice }) {
  const failed = status.checks.find(({ name, result }) => name === "hotkey" && result !== "ok");
  if (!status.desktop) return NO_DESKTOP;
  if (failed) return `${failed.detail} ${failed.fix}`;
  if (!status.hotkey) return advice?.how;
  const isAnother = status.hotkey !== settings.values["hotkey.key"] && status.checks.some(({ name }) => name === "hotkey");
  return isAnother && `Your desktop has bound ${spell(status.hotkey)} instead. Change that in its keyboard settings.`;
}

export const hotkey = () =>
  keyField("hotkey.key", "Hotkey", "A key, a chord or a mouse button. Press it, or type its name.").warnWhen(hotkeyWarning);

export const mode = () =>
  choice("hotkey.mode", "Mode", "Whether the key is held while you speak.", [
    ["hold", "Hold to speak"],
    ["toggle", "Press to start, press to stop"],
  ]);
