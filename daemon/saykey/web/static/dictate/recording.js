// One dictation: the microphone into /ws, until either ends.

import { capture } from "./capture.js";
import { connect, NORMAL_CLOSE } from "../daemon.js";
import { RATE } from "./resampler.js";

const MAX_UNSENT = 300 * 2 * RATE;
const LOST = "The connection to Saykey was lost. The text so far is kept.";
const ABANDONED = "Saykey had not finished, so the last words may be missing. The text so far is kept.";

/** Returns `stop`, and `abandon`, which waits for no more text. `onEnd` comes last, with what went wrong if anything did. */
export async function record(options, { onMessage, onLevel, onStopping, onEnd }) {
  const early = [JSON.stringify(options)];
  let socket, stopping, problem;

  function send(data) {
    if (!socket || socket.readyState === WebSocket.CONNECTING) early.push(data);
    else if (socket.readyState === WebSocket.OPEN) socket.send(data);
  }

  function stop(reason) {
    problem ??= reason;
    if (!stopping) onStopping();
    stopping ??= stopCapture().then(() => send(JSON.stringify({ type: "stop" })));
    return stopping;
  }

  async function end(reason) {
    socket.onmessage = socket.onclose = null;
    socket.close();
    await stop(reason);
    onEnd(problem);
  }

  const stopCapture = await capture(
    (pcm, peak) => {
      send(pcm);
      onLevel(peak);
      if (!stopping && socket?.bufferedAmount > MAX_UNSENT) {
        stop("Saykey fell five minutes behind, so recording was stopped. Choose a smaller model.");
      }
    },
    () => stop("The microphone was disconnected. The text so far is kept."),
  );
  socket = connect("ws", (message) => (message.type === "error" ? (problem = message.message) : onMessage(message)));
  socket.onopen = () => early.splice(0).forEach(send);
  socket.onclose = ({ code }) => end(code === NORMAL_CLOSE ? undefined : LOST);
  return { stop: () => stop(), abandon: () => end(ABANDONED) };
}
