// The view "What can I say".

import { ask } from "./daemon.js";
import { byId, make, setChoices, setText } from "./dom.js";
import { attempt } from "./message.js";
import { isShowing, watch } from "./state.js";

const select = byId("commands-language");
let chosen = "";
let asked = 0;

export function command({ say: [first, ...others], does, writes }) {
  const also = others.length ? make("span", { class: "hint" }, `or ${others.map((each) => `“${each}”`).join(", ")}`) : "";
  return make("div", {}, make("dt", {}, make("q", {}, first), also), make("dd", {}, does ?? make("kbd", {}, writes)));
}

function group({ title, on, rows }) {
  const off = on ? "" : make("p", { class: "hint" }, "These are off. Turn them on under ", make("a", { href: "#words" }, "Words"), ".");
  const look = rows[0].writes ? "card commands marks" : "card commands";
  return make("section", {}, make("h2", {}, title), off, make("dl", { class: look }, ...rows.map(command)));
}

function load() {
  const number = ++asked;
  attempt(byId("commands-problem"), async () => {
    const { language, languages, groups } = await ask("phrasebook", { language: chosen });
    if (number !== asked) return;
    setChoices(select, Object.entries(languages), language);
    byId("command-groups").replaceChildren(...groups.map(group));
    const none = `Saykey has no spoken commands in ${languages[language]}. It punctuates by itself, and you can add your own under [spoken.${language}] in config.toml.`;
    setText(byId("no-commands"), groups.length ? "" : none);
  });
}

select.onchange = () => {
  chosen = select.value;
  load();
};
watch(({ edits }) => [isShowing("commands"), edits], () => isShowing("commands") && load());
