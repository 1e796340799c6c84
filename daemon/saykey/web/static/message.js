// The daemon's messages, on the page. They are written for a terminal, and name its commands.

import { make } from "./dom.js";
import { watch } from "./state.js";

// Where the page does what a command does.
const PLACES = [
  [/^saykey models \w+ ?(?<name>.*)/, "#models", "Models"],
  [/^saykey (last|history)/, "#history", "History"],
  [/^saykey words/, "#words", "Words"],
  [/^saykey config set/, "#settings", "Settings"],
  [/^saykey (doctor|bench)/, "#performance", "Performance"],
];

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
  return parts;
}

/** Leaves an unchanged message alone, or a screen reader would read it out again. */
export function say(element, message) {
  const nodes = make("p", {}, ...nodesOf(message || ""));
  if (element.textContent !== nodes.textContent) element.replaceChildren(...(message ? nodes.childNodes : []));
}

/** For why something that the user did has failed. It is emptied when an obstacle goes. */
export const failureLine = () => make("p", { class: "problem failure", "aria-live": "polite" });

/** Shows in `element` why `work` failed, if it does. Resolves to whether it worked. */
export async function attempt(element, work, summary = "") {
  say(element, "");
  try {
    await work();
    return true;
  } catch (error) {
    say(element, `${summary} ${error.message}`.trim());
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
