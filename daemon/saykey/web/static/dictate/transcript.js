// The text on the Dictate view, and what can be done with it.

import { byId, copy, make, warnOnLeaving } from "../dom.js";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uffef][.,?!]?$/u;

const box = byId("transcript");
const finals = byId("finals");
const interim = byId("interim");
// The phrases that each Clear took away, the oldest first.
const cleared = [];

function spaced(text, before = finals.lastChild?.textContent) {
  return text && before && !UNSPACED.test(before) ? ` ${text}` : text;
}

function change(edit) {
  const wasAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
  edit();
  if (wasAtEnd) box.scrollTop = box.scrollHeight;
  const isEmpty = !box.textContent;
  byId("copy").disabled = byId("save").disabled = isEmpty;
  byId("clear").ariaDisabled = !finals.firstChild;
  byId("unclear").hidden = !cleared.length;
}

export function showInterim(text) {
  change(() => (interim.textContent = spaced(text)));
}

export function addFinal(text, attributes = {}) {
  change(() => {
    finals.append(make("span", attributes, spaced(text)));
    interim.textContent = "";
  });
}

/** Words whose final never came are the user's all the same. */
export function keepInterim() {
  const text = interim.textContent.trim();
  if (text) addFinal(text, { class: "unconfirmed", title: "The dictation ended before these words were final" });
}

byId("copy").onclick = () => copy(box.textContent);
byId("save").onclick = () => {
  const href = URL.createObjectURL(new Blob([`${box.textContent}\n`], { type: "text/plain;charset=utf-8" }));
  make("a", { href, download: `dictation-${new Date().toLocaleDateString("sv")}.txt` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
byId("clear").onclick = () =>
  change(() => {
    if (finals.firstChild) cleared.push([...finals.children]);
    finals.replaceChildren();
    interim.textContent = interim.textContent.trimStart();
  });
byId("unclear").onclick = () =>
  change(() => {
    const phrases = cleared.pop();
    const next = finals.firstChild ?? interim;
    next.textContent = spaced(next.textContent, phrases.at(-1).textContent);
    finals.prepend(...phrases);
    if (!cleared.length) byId("clear").focus();
  });
// The text is nowhere else.
warnOnLeaving(() => box.textContent);
showInterim("");
