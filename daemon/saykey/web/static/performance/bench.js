// The benchmark's button and its results.

import { connect, NORMAL_CLOSE } from "../daemon.js";
import { byId, make } from "../dom.js";
import { say } from "../message.js";

const button = byId("bench");
const table = byId("timings");
const advice = byId("bench-advice");
let socket = null;

function show({ type, model, profile, compute_type, seconds, text, message, kind, sample }) {
  if (type === "add-on") text = `The ${kind} ${model} takes ${seconds.toFixed(2)} s for ${sample}.`;
  if (type !== "timing") return say(advice.appendChild(make("p")), text ?? message);
  const cells = [model, profile, compute_type, `${seconds.toFixed(2)} s`].map((cell) => make("td", {}, cell));
  table.tBodies[0].append(make("tr", {}, ...cells));
  table.hidden = false;
}

button.onclick = () => {
  if (socket) return socket.close(NORMAL_CLOSE);
  const waiting = make("p", { class: "hint" }, "Measuring…");
  table.hidden = true;
  table.tBodies[0].replaceChildren();
  advice.replaceChildren(waiting);
  button.textContent = "Stop benchmark";
  socket = connect("bench", show);
  socket.onclose = () => {
    if (advice.children.length > 1) waiting.remove();
    else waiting.textContent = "The benchmark was stopped.";
    button.textContent = "Run benchmark";
    socket = null;
  };
};
