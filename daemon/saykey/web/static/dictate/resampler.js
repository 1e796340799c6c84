// From the browser's rate to 16 kHz PCM16, through a windowed-sinc low-pass.

export const RATE = 16000;
// Flat to 6.8 kHz and 70 dB down from 8 kHz, so that nothing folds back into speech.
const PASSED = 0.85;
// A Blackman window's transition band is this many cycles over the filter's length.
const TRANSITION = 5.5;

export class Resampler {
  #rate; #cutoff; #half; #input;
  #kernels = new Map();
  // Where the next output sample lies in the input, in 1/RATE of a sample: whole numbers don't drift.
  #position = 0;

  constructor(rate) {
    const nyquist = Math.min(rate, RATE) / 2 / rate;
    this.#rate = rate;
    this.#cutoff = (nyquist * (1 + PASSED)) / 2;
    this.#half = Math.ceil(TRANSITION / (nyquist * (1 - PASSED)) / 2);
    this.#input = new Float32Array(this.#half);
  }

  /** Takes floats from -1 to 1, and returns little-endian PCM16. */
  convert(block) {
    const input = new Float32Array(this.#input.length + block.length);
    input.set(this.#input);
    input.set(block, this.#input.length);
    const count = Math.max(0, Math.ceil(((input.length - 2 * this.#half) * RATE - this.#position) / this.#rate));
    const output = new DataView(new ArrayBuffer(2 * count));
    for (let n = 0; n < count; n++, this.#position += this.#rate) {
      const first = Math.floor(this.#position / RATE);
      const kernel = this.#kernel(this.#position % RATE);
      let sum = 0;
      for (let tap = 0; tap < kernel.length; tap++) sum += kernel[tap] * input[first + tap];
      output.setInt16(2 * n, Math.max(-32768, Math.min(32767, Math.round(sum * 32768))), true);
    }
    const used = Math.floor(this.#position / RATE);
    this.#input = input.slice(used);
    this.#position -= used * RATE;
    return output.buffer;
  }

  /** What the filter still holds. */
  flush() {
    return this.convert(new Float32Array(this.#half));
  }

  #kernel(phase) {
    if (!this.#kernels.has(phase)) {
      const taps = Float32Array.from({ length: 2 * this.#half + 1 }, (_, tap) => {
        const distance = tap - this.#half - phase / RATE;
        const angle = 2 * Math.PI * this.#cutoff * distance;
        const across = (Math.PI * distance) / (this.#half + 1);
        const blackman = 0.42 + 0.5 * Math.cos(across) + 0.08 * Math.cos(2 * across);
        return 2 * this.#cutoff * (angle ? Math.sin(angle) / angle : 1) * blackman;
      });
      this.#kernels.set(phase, taps);
    }
    return this.#kernels.get(phase);
  }
}
