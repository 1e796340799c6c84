// A button that checks all that dictation needs, as `saykey doctor` does, and its findings.

import { ask } from "./daemon.js";
import { button, make, setText } from "./dom.js";
import { attempt, failureLine, say } from "./message.js";

const RESULTS = { ok: "Fine", warning: "Warning", failed: "Failed" };

function finding({ name, result, detail, fix }) {
  const [about, way] = [make("p"), make("p", { class: "hint" })];
  say(about, detail);
  // A fix is a sentence, or a bare command.
  say(way, /^[a-z][^`]*$/.test(fix) ? `Run \`${fix}\`.` : fix.replace(/(run:) ([^`]+)$/, "run `$2`."));
  return make("li", { class: result }, make("span", { class: "result" }, RESULTS[result]), make("strong", {}, name), make("div", {}, about, way));
}

export function checkup() {
  const [note, failure, list] = [make("p", { class: "hint", role: "status" }), failureLine(), make("ul", { class: "checks", "aria-label": "Findings" })];
  const start = button("Run a check-up", async () => {
    if (start.ariaDisabled === "true") return;
    start.ariaDisabled = true;
    list.replaceChildren();
    setText(note, "Checking. Keep talking for a few seconds, so that the microphone can be heard.");
    await attempt(failure, async () => {
      const { checks } = await ask("checkup");
      const rank = ({ result }) => -Object.keys(RESULTS).indexOf(result);
      const amiss = checks.filter(({ result }) => result !== "ok").sort((a, b) => rank(a) - rank(b));
      const fine = checks.filter(({ result }) => result === "ok").map(({ name }) => name);
      const rest = { name: amiss.length ? "the rest" : "everything", result: "ok", detail: fine.join(", "), fix: "" };
      list.replaceChildren(...[...amiss, ...(fine.length ? [rest] : [])].map(finding));
    });
    setText(note, list.firstChild ? `As found at ${new Date().toLocaleTimeString([], { timeStyle: "short" })}.` : "");
    start.ariaDisabled = false;
  });
  const about = make("p", { class: "hint" }, "Tries the microphone, the hotkey, typing and the model, and says how to mend what fails.");
  return make("div", {}, make("div", { class: "spread" }, about, start), note, failure, list);
}
