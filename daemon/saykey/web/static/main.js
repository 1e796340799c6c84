// Switches between the views, and keeps the daemon's state above them all.

import { ask, HUNG } from "./daemon.js";
import "./dictate/dictate.js";
import { byId, setText, toast } from "./dom.js";
import "./history.js";
import { say } from "./message.js";
import "./performance/performance.js";
import "./phrasebook.js";
import { TABS } from "./settings/settings.js";
import { start, update, watch } from "./state.js";
import "./welcome/welcome.js";

const SECTIONS = ["dictate", "commands", "settings", "history", "performance", "welcome"];
// A Saykey that is asleep wakes as you speak, so it is as ready as one that is awake.
const STATES = { sleep: "Ready", active: "Ready", loading: "Loading", recording: "Recording", paused: "Paused", error: "Problem" };

/** Returns the section's heading. */
function route() {
  const wanted = location.hash.slice(1);
  const view = [...SECTIONS, ...TABS].includes(wanted) ? wanted : "dictate";
  const section = TABS.includes(view) ? "settings" : view;
  for (const name of SECTIONS) byId(`${name}-view`).hidden = name !== section;
  for (const name of TABS) byId(`${name}-tab`).hidden = name !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${link.closest(".tabs") ? view : section}` ? "page" : null;
  }
  document.title = `${byId(`${section}-title`).textContent} · Saykey`;
  // A view that nobody sees asks for nothing, and holds no microphone open.
  update({ view: document.hidden ? null : view });
  return byId(`${section}-title`);
}

watch(
  ({ status, trouble, settings }) => [status, trouble, settings?.problem],
  ({ status, trouble, settings }) => {
    if (!status && !trouble) return;
    const isPaused = !trouble && status.paused;
    const broken = settings?.problem && `${settings.problem} Until that is mended, the earlier settings apply.`;
    const problem = trouble || (isPaused ? "Saykey is paused, and takes no dictation." : broken || status.error);
    const offline = trouble === HUNG ? "Not answering" : "Not connected";
    byId("power").dataset.state = trouble ? "offline" : status.state;
    setText(byId("power"), trouble ? offline : (status.download ?? STATES[status.state]));
    byId("trouble").hidden = !problem;
    say(byId("trouble-text"), problem);
    byId("resume").hidden = !isPaused;
  },
);

byId("resume").onclick = () => ask("resume").then(() => route().focus()).catch((error) => toast(error.message));
addEventListener("hashchange", () => {
  route().focus({ preventScroll: true });
  scrollTo(0, 0);
});
document.addEventListener("visibilitychange", route);
route();
start();
