// A bar for each wait. A slow one has a mark as well as a colour.

const HEIGHT = 190, TOP = 18, BOTTOM = 24, LEFT = 48;
const FEWEST_SLOTS = 12;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
}

export const clock = (time) => new Date(time * 1000).toLocaleTimeString([], { timeStyle: "short" });

export function plot(waits, width, description) {
  const longest = Math.max(0.1, ...waits.map((wait) => wait.wait_s));
  const step = roundStep(longest / 4);
  const steps = Math.ceil(longest / step);
  const floor = HEIGHT - BOTTOM;
  const yOf = (seconds) => floor - (seconds / (steps * step)) * (floor - TOP);
  const svg = shape("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": description });
  for (let n = 0; n <= steps; n++) {
    const y = yOf(n * step);
    const label = shape("text", { x: LEFT - 8, y: y + 4, "text-anchor": "end" }, `${+(n * step).toFixed(2)} s`);
    svg.append(shape("line", { x1: LEFT, x2: width, y1: y, y2: y }), label);
  }
  const slot = (width - LEFT) / Math.max(FEWEST_SLOTS, waits.length);
  const thickness = Math.min(28, slot * 0.7);
  waits.forEach(({ wait_s, audio_s, model, time, slow }, index) => {
    const middle = width - (waits.length - index - 0.5) * slot;
    const y = Math.min(floor - 1, yOf(wait_s));
    const title = `${clock(time)}: ${wait_s.toFixed(2)} s for ${audio_s.toFixed(1)} s of speech, with ${model}`;
    const box = { x: middle - thickness / 2, y, width: thickness, height: floor - y, rx: 2 };
    svg.append(shape("rect", { ...box, class: slow ? "slow" : "" }, shape("title", {}, title)));
    if (slow) svg.append(shape("path", { class: "slow", d: `M${middle} ${y - 4}l-5 -9h10z` }));
  });
  svg.append(
    shape("text", { x: LEFT, y: HEIGHT - 4 }, "Earlier"),
    shape("text", { x: width, y: HEIGHT - 4, "text-anchor": "end" }, `Latest, ${clock(waits.at(-1).time)}`),
  );
  return svg;
}
