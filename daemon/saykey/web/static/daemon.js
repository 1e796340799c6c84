// The page's way to the daemon.

const query = `?token=${encodeURIComponent(new URLSearchParams(location.search).get("token"))}`;
const RETRY_MS = 1500;
const GONE = "This page has lost Saykey. Choose Settings in the tray menu, or run `saykey web`, to open a new one.";

/** The daemon can't be reached, which the banner above every view says. */
export class Offline extends Error {}

export async function ask(command, values = {}) {
  let response, reply;
  try {
    response = await fetch(`/api/${command}${query}`, { method: "POST", body: JSON.stringify(values) });
    reply = await response.json();
  } catch {
    throw new Offline(GONE);
  }
  if (!response.ok) throw new (response.status === 503 ? Offline : Error)(reply.error);
  return reply;
}

/** Shows in `element` why `work` failed, if it does. */
export async function reporting(element, work) {
  try {
    await work();
    element.textContent = "";
  } catch (error) {
    element.textContent = error instanceof Offline ? "" : error.message;
  }
}

export function connect(path, onMessage) {
  const socket = new WebSocket(`ws://${location.host}/${path}${query}`);
  socket.onmessage = (event) => onMessage(JSON.parse(event.data));
  return socket;
}

/** `onStatus` gets each status, and `onLoss` the reason whenever there is none to be had. */
export function follow(onStatus, onLoss) {
  const socket = connect("events", (event) => event.type === "status" && onStatus(event));
  socket.onclose = async () => {
    await ask("status").catch((error) => onLoss(error.message));
    setTimeout(() => follow(onStatus, onLoss), RETRY_MS);
  };
}

export async function languageChoices() {
  const named = Object.entries(await ask("languages")).sort((a, b) => a[1].localeCompare(b[1]));
  return [["system", "System language first"], ["auto", "Detect any language"], ...named];
}
