// Switches between the views, and keeps the daemon's state above them all.

import { ask, follow } from "./daemon.js";
import * as dictate from "./dictate.js";
import { byId, setText, toast } from "./dom.js";
import * as history from "./history.js";
import * as performance from "./performance.js";
import * as settings from "./settings.js";

const VIEWS = { dictate, settings, performance, history };
const STATES = { ...performance.POWER_NAMES, recording: "Recording", paused: "Paused", error: "Problem" };

let status = null;
let active = null;

function route() {
  // The words are a part of the settings.
  const wanted = location.hash === "#words" ? "settings" : location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "dictate";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !link.ariaCurrent;
  }
  document.title = `${byId(`${name}-title`).textContent} · Saykey`;
  // A view that nobody sees asks for nothing, and holds no microphone open.
  const view = status && !document.hidden ? VIEWS[name] : null;
  if (view !== active) {
    active?.leave?.();
    active = view;
    active?.enter(status);
  }
  return name;
}

function showState(state, label, trouble) {
  byId("power").dataset.state = state;
  setText(byId("power"), label);
  byId("trouble").hidden = !trouble;
  setText(byId("trouble-text"), trouble ?? "");
  byId("resume").hidden = state !== "paused";
}

function onStatus(news) {
  status = news;
  const trouble = news.paused ? "Saykey is paused, and takes no dictation." : news.error;
  showState(news.state, news.download ?? STATES[news.state], trouble);
  active?.onStatus?.(news);
  route();
}

function onLoss(reason) {
  status = null;
  showState("offline", "Not connected", reason);
  route();
}

byId("resume").onclick = () => ask("resume").catch((error) => toast(error.message));
addEventListener("hashchange", () => {
  byId(`${route()}-title`).focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", route);
route();
follow(onStatus, onLoss);
