// The Performance view.

import "./bench.js";
import { ask, reporting } from "./daemon.js";
import { byId, make, megabytes, setText } from "./dom.js";
import { clock, plot } from "./plot.js";

export const POWER_NAMES = { sleep: "Asleep", loading: "Loading", active: "Ready" };
const MEANINGS = {
  sleep: "The model wakes as you start to speak.",
  loading: "The model is being loaded.",
  active: "The model is in memory.",
};
const REFRESH_MS = 2000;

let status, timer, plotted;

function showWaits(waits) {
  const width = byId("plot").clientWidth;
  if (plotted === (plotted = JSON.stringify([waits, width]))) return;
  const sorted = waits.map((wait) => wait.wait_s).sort((a, b) => a - b);
  const slow = waits.filter((wait) => wait.slow);
  const median = (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
  const count = waits.length === 1 ? "the last phrase" : `the last ${waits.length} phrases`;
  const summary = `Time to recognise ${count}: median ${median.toFixed(2)} s, ${slow.length || "none"} slow.`;
  setText(byId("waits-summary"), waits.length ? summary : "");
  const nothing = make("p", { class: "empty" }, "Dictate something, and each phrase's wait appears here.");
  byId("plot").replaceChildren(waits.length ? plot(waits, width, `Bar chart. ${summary}`) : nothing);
  const told = ({ time, wait_s, cause }) => make("li", {}, `${clock(time)}, ${wait_s.toFixed(1)} s: ${cause}.`);
  byId("slow-waits").replaceChildren(...slow.map(told));
}

async function load() {
  const { hardware, engine, waits } = await ask("performance");
  const gpus = hardware.gpus.map((gpu) => `${gpu.name}, ${megabytes(gpu.memory_mb)}`);
  const cores = `${hardware.cores} ${hardware.cores === 1 ? "core" : "cores"}`;
  setText(byId("hardware"), `${cores}, ${megabytes(hardware.ram_mb)}`);
  setText(byId("hardware-parts"), [hardware.cpu, ...(gpus.length ? gpus : ["No GPU that Saykey can use"])].join("\n"));
  const how = engine ? `\n${status.model}, ${engine.compute_type}, threads: ${engine.threads}` : "";
  setText(byId("profile"), status.profile ?? "None yet");
  setText(byId("profile-reason"), `Chosen since ${status.profile_reason}.${how}`);
  showWaits(waits);
}

const reload = () => load().catch(() => {}); // The banner tells of a lost daemon.

export function onStatus(news) {
  status = news;
  setText(byId("power-now"), POWER_NAMES[status.power]);
  setText(byId("power-meaning"), MEANINGS[status.power]);
  setText(byId("power-switch"), status.power === "sleep" ? "Wake now" : "Sleep now");
  reload();
}

export function enter(news) {
  onStatus(news);
  timer = setInterval(reload, REFRESH_MS);
  addEventListener("resize", reload);
}

export function leave() {
  clearInterval(timer);
  removeEventListener("resize", reload);
}

byId("power-switch").onclick = () =>
  reporting(byId("performance-problem"), () => ask(status?.power === "sleep" ? "wake" : "sleep"));
