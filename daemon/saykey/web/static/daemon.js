// The page's way to the daemon, and whether it is there.

const query = `?token=${encodeURIComponent(new URLSearchParams(location.search).get("token"))}`;
const RETRY_MS = 1000;
const HEARTBEAT_MS = 1500;
const PATIENCE_MS = 5000;
const GONE = "This page has lost Saykey. To open a new one, start Saykey and choose Settings in its tray menu.";
const NOT_RUNNING = "Saykey is not running. Start it from your application menu, and this page reconnects by itself.";
export const NORMAL_CLOSE = 1000;
export const HUNG = "Saykey is not answering. If that lasts, end it in your system monitor and start it again.";

/** The daemon can't be reached, which the banner above every view says too. */
export class Offline extends Error {}

/** The daemon has the request, and may yet carry it out. */
export class Unanswered extends Offline {}

let trouble = null;
let waiting = new AbortController();

async function request(command, values, signal) {
  let response, reply;
  try {
    response = await fetch(`/api/${command}${query}`, { method: "POST", body: JSON.stringify(values), signal });
    reply = await response.json();
  } catch {
    if (trouble === HUNG) throw new Unanswered("Saykey is not answering. It may still do this once it does.");
    throw new Offline(trouble ?? GONE);
  }
  if (response.status === 503) throw new Offline(NOT_RUNNING);
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export async function ask(command, values = {}) {
  // A daemon that is hung would carry it out much later, when nobody expects it.
  if (trouble) throw new Offline(trouble);
  return request(command, values, waiting.signal);
}

export function connect(path, onMessage) {
  const socket = new WebSocket(`ws://${location.host}/${path}${query}`);
  socket.onmessage = (event) => onMessage(JSON.parse(event.data));
  return socket;
}

/** `onTrouble` gets the reason whenever the daemon can't be reached, and null once it can again. */
export function follow(onEvent, onTrouble) {
  function setTrouble(reason) {
    if (trouble === reason) return;
    trouble = reason;
    waiting.abort();
    waiting = new AbortController();
    onTrouble(reason);
  }

  function listen() {
    const socket = connect("events", (event) => {
      if (event.type === "error") return;
      setTrouble(null);
      onEvent(event);
    });
    socket.onclose = async () => {
      await fetch(`/api/languages${query}`, { method: "POST" }).then(
        ({ ok }) => setTrouble(ok ? NOT_RUNNING : GONE),
        () => setTrouble(GONE),
      );
      setTimeout(listen, RETRY_MS);
    };
  }

  // A hung daemon keeps its connections open, so only a question shows it.
  async function heartbeat() {
    if (!document.hidden) {
      const timer = setTimeout(setTrouble, PATIENCE_MS, HUNG);
      await request("status").then(() => trouble === HUNG && setTrouble(null), () => {});
      clearTimeout(timer);
    }
    setTimeout(heartbeat, HEARTBEAT_MS);
  }

  listen();
  heartbeat();
}
