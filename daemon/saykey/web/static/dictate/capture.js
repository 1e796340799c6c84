// The browser's microphone, as 16 kHz PCM16.

import { Resampler } from "./resampler.js";

const LAST_BLOCK_MS = 1000;
const REFUSALS = {
  NotAllowedError: "The browser was not allowed to use the microphone. Allow it beside the address bar, and start again.",
  NotFoundError: "The browser found no microphone. Plug one in, and start again.",
  NotReadableError: "The microphone could not be opened. Another program may be holding it.",
};

/** Returns a function that stops it, once the last of the audio has gone to `onAudio`. */
export async function capture(onAudio, onUnplugged) {
  let media, context;
  const release = () => {
    media?.getTracks().forEach((track) => track.stop());
    context?.close();
  };
  try {
    // Whisper does better on the sound as it is than on one cleaned for calls.
    const audio = { channelCount: 1, echoCancellation: false, noiseSuppression: false };
    context = new AudioContext();
    await context.audioWorklet.addModule(new URL("capture-worklet.js", import.meta.url));
    media = await navigator.mediaDevices.getUserMedia({ audio });
  } catch (error) {
    release();
    throw new Error(REFUSALS[error.name] ?? `The microphone could not be started: ${error.message}`);
  }
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const worklet = new AudioWorkletNode(context, "capture", mono);
  const resampler = new Resampler(context.sampleRate);
  const drained = new Promise((resolve) => {
    worklet.port.onmessage = ({ data }) => {
      if (!data) return resolve();
      onAudio(resampler.convert(data), data.reduce((peak, each) => Math.max(peak, Math.abs(each)), 0));
    };
  });
  const source = context.createMediaStreamSource(media);
  source.connect(worklet);
  media.getTracks()[0].onended = onUnplugged;
  return async () => {
    worklet.port.postMessage("end");
    await Promise.race([drained, new Promise((resolve) => setTimeout(resolve, LAST_BLOCK_MS))]);
    onAudio(resampler.flush(), 0);
    source.disconnect();
    release();
  };
}
