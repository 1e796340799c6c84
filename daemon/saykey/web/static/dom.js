// Text only ever goes in as text nodes, so nothing that was dictated can become markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** Leaves unchanged text alone, or a screen reader would read it out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** `choices` are pairs of value and label. A value that is not among them is added. */
export function setChoices(select, choices, value) {
  const all = choices.some(([each]) => each === value) ? choices : [...choices, [value, value]];
  const shown = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(shown) !== JSON.stringify(all)) {
    select.replaceChildren(...all.map(([each, label]) => new Option(label, each)));
  }
  select.value = value;
}

/** Makes `children` the children of `parent`. Those that are in place stay, and keep the keyboard's focus. */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null));
}

/** A button that a double click presses once: the second click would land on whatever has taken its place. */
export function button(label, action, attributes = {}) {
  return make("button", { type: "button", onclick: (event) => event.detail > 1 || action(), ...attributes }, label);
}

/** Resolves to whether the user chose `action`. */
export function confirm(title, consequence, action) {
  const dialog = byId("confirm");
  setText(byId("confirm-title"), title);
  setText(byId("confirm-text"), consequence);
  setText(byId("confirm-action"), action);
  byId("confirm-keep").onclick = () => dialog.close("");
  byId("confirm-action").onclick = (event) => event.detail > 1 || dialog.close("yes");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Returns a function that tells whether its argument differs from that of the call before. */
export function changeDetector() {
  let last;
  return (value) => {
    const before = last;
    last = JSON.stringify(value);
    return last !== before;
  };
}

/** The browser asks before the page is left while `test` holds. */
export function warnOnLeaving(test) {
  addEventListener("beforeunload", (event) => test() && event.preventDefault());
}

/** Shows -60 to 0 dB, as the ear hears it. */
export function setLevel(meter, peak) {
  meter.value = Math.max(0, 1 + Math.log10(Math.max(peak, 1e-3)) / 3);
}

let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 2000);
}

export function copy(text) {
  navigator.clipboard.writeText(text).then(
    () => toast("Copied"),
    () => toast("The browser refused. Select the text to copy it."),
  );
}

export const megabytes = (count) => (count < 1000 ? `${Math.round(count)}\u00a0MB` : `${(count / 1000).toFixed(1)}\u00a0GB`);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
