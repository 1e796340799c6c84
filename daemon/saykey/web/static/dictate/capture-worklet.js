// On the audio thread: gathers the microphone's samples into blocks for the page.

const BLOCK = 2048;

class Capture extends AudioWorkletProcessor {
  #samples = [];
  #ended = false;

  constructor() {
    super();
    this.port.onmessage = () => {
      this.#ended = true;
      this.#post();
      this.port.postMessage(null);
    };
  }

  process([[channel]]) {
    if (channel && !this.#ended && this.#samples.push(...channel) >= BLOCK) this.#post();
    return !this.#ended;
  }

  #post() {
    this.port.postMessage(Float32Array.from(this.#samples.splice(0)));
  }
}

registerProcessor("capture", Capture);
