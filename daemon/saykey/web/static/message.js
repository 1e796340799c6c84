// The daemon's messages, on the page. They are written for a terminal, and name its commands.

import { Unanswered } from "./daemon.js";
import { make } from "./dom.js";
import { watch } from "./state.js";

export const SEE_MODELS = "See `saykey models`.";
export const NO_DESKTOP = "Saykey is running without the desktop, so no hotkey works. Start it from your application menu.";
// Where the page does what a command does.
const PLACES = [
  [/^saykey models ?\w* ?(?<name>.*)/, "#models", "Models"],
  [/^saykey (last|history)/, "#history", "History"],
  [/^saykey words/, "#words", "Words"],
  [/^saykey config set/, "#settings", "Settings"],
  [/^saykey (doctor|bench)/, "#performance", "Performance"],
];

/** A setting's key becomes a link with the name that it has here. */
function withSettings(text) {
  return text.split(/\b([a-z]+\.[a-z_]+)\b/).map((part, at) => {
    const row = at % 2 && document.querySelector(`#groups [data-key="${part}"]`);
    return row ? make("a", { href: `#${row.closest("[data-tab]").dataset.tab}` }, row.querySelector(".name").textContent) : part;
  });
}

function nodesOf(message) {
  const parts = message.replace("Run `saykey resume`.", "").split("`");
  for (let at = 1; at < parts.length; at += 2) {
    const [pattern, href, title] = PLACES.find(([each]) => each.test(parts[at])) ?? [];
    if (pattern) {
      const name = pattern.exec(parts[at]).groups?.name;
      parts[at - 1] = parts[at - 1].replace(/\b(Run|Try) $/, "See ").replace(/\brun $/, "see ");
      parts[at] = make("a", { href }, name ? `${name}, under ${title}` : title);
    } else {
      parts[at] = make("code", {}, parts[at]);
    }
  }
  // A mistake in the file is mended there, by the key's own name.
  const keepsKeys = /\.toml\b/.test(message);
  return parts.flatMap((part) => (typeof part === "string" && !keepsKeys ? withSettings(part) : part));
}

/** Leaves an unchanged message alone, or a screen reader would read it out again. */
export function say(element, message) {
  const nodes = make("p", {}, ...nodesOf(message || ""));
  if (element.textContent !== nodes.textContent) element.replaceChildren(...(message ? nodes.childNodes : []));
}

/** For why something that the user did has failed. It is emptied when an obstacle goes. */
export const failureLine = () => make("p", { class: "problem failure", "aria-live": "polite" });

/** `summary` says what did not happen, which is left out if it may yet. */
export const explain = (summary, error) => (error instanceof Unanswered ? error.message : `${summary} ${error.message}`.trim());

/** Shows in `element` why `work` failed, if it does. Resolves to whether it worked. */
export async function attempt(element, work, summary = "") {
  say(element, "");
  try {
    await work();
    return true;
  } catch (error) {
    say(element, explain(summary, error));
    return false;
  }
}

for (const obstacle of [
  ({ trouble }) => trouble,
  ({ settings }) => settings?.problem,
  ({ status }) => status?.error,
  ({ status }) => status?.paused,
]) {
  watch(
    (state) => [Boolean(obstacle(state))],
    (state) => obstacle(state) || document.querySelectorAll(".failure").forEach((each) => say(each, "")),
  );
}
