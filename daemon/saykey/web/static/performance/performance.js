// The Performance view.

import "./bench.js";
import { checkup } from "../checkup.js";
import { ask } from "../daemon.js";
import { byId, changeDetector, make, setText } from "../dom.js";
import { attempt, say } from "../message.js";
import { isShowing, state, watch } from "../state.js";
import { clock, plot } from "./plot.js";

const POWER_NAMES = { sleep: "Asleep", loading: "Loading", active: "Awake" };
const MEANINGS = {
  sleep: "Its memory is free. It wakes as you start to speak.",
  loading: "It is being read into memory.",
  active: "It is in memory.",
};
const REFRESH_MS = 2000;

const gigabytes = (mb) => `${(mb / 1024).toFixed(1)} GB`;
const isNewPlot = changeDetector();
let timer;

function showWaits(waits) {
  const width = byId("plot").clientWidth;
  if (!isNewPlot([waits, width])) return;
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
  const { status } = state;
  const gpus = hardware.gpus.map((gpu) => `${gpu.name}, ${gigabytes(gpu.memory_mb)}`);
  const cores = `${hardware.cores} ${hardware.cores === 1 ? "core" : "cores"}`;
  setText(byId("hardware"), `${cores}, ${gigabytes(hardware.ram_mb)}`);
  setText(byId("hardware-parts"), [hardware.cpu, ...(gpus.length ? gpus : ["No GPU that Saykey can use"])].join("\n"));
  const how = engine ? `\n${status.model}, ${engine.compute_type}, threads: ${engine.threads}` : "";
  setText(byId("profile"), status.profile ?? "None yet");
  say(byId("profile-reason"), `Chosen since ${status.profile_reason}.${how}`);
  showWaits(waits);
}

const reload = () => isShowing("performance") && load().catch(() => {}); // The banner tells of a lost daemon.

watch(
  ({ status, trouble }) => [isShowing("performance"), status, trouble],
  ({ status, trouble }) => {
    const power = trouble ? null : status?.power;
    setText(byId("power-now"), POWER_NAMES[power] ?? "Not known");
    setText(byId("power-meaning"), MEANINGS[power] ?? "");
    setText(byId("power-switch"), power === "sleep" ? "Wake now" : "Sleep now");
    byId("power-switch").hidden = !power;
    clearInterval(timer);
    if (reload()) timer = setInterval(reload, REFRESH_MS);
  },
);

addEventListener("resize", reload);
byId("power-switch").onclick = () => attempt(byId("performance-problem"), () => ask(state.status.power === "sleep" ? "wake" : "sleep"));
byId("checkup").append(checkup());
