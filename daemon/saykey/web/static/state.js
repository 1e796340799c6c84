// The page's one copy of what the daemon says. Views draw from it, and are drawn again when it changes.

import { ask, follow, Offline } from "./daemon.js";
import { toast } from "./dom.js";

export const state = {
  // The view that is on the screen. Null while the tab is hidden.
  view: null,
  // The welcome's step.
  step: 0,
  // Why the daemon can't be reached.
  trouble: null,
  // The daemon's last notification.
  notice: null,
  // Counts the changes to the settings, those that `settings` does not show too.
  edits: 0,
  // Each of these is the reply to the command of that name, or null until the first has come.
  status: null, settings: null, models: null, advice: null, needs: null, languages: null, microphones: null,
};

const watchers = [];

/** Calls `draw` whenever one of the values that `select` picks from the state is a different one. */
export function watch(select, draw) {
  let last = null;
  watchers.push(() => {
    const values = select(state);
    if (last?.every((each, at) => each === values[at])) return;
    last = values;
    draw(state);
  });
}

export function update(changes) {
  Object.assign(state, changes);
  for (const watcher of watchers) watcher();
}

/** One request at a time, so that an older answer never replaces a newer. Calls meanwhile share the next one. */
function loader(name, values, ifRefused) {
  let last = Promise.resolve();
  let next = null;
  async function load() {
    next = null;
    try {
      const reply = await ask(name, values);
      if (JSON.stringify(reply) !== JSON.stringify(state[name])) update({ [name]: reply });
    } catch (error) {
      if (error instanceof Offline) return;
      if (ifRefused) update({ [name]: ifRefused(error) });
      else toast(error.message);
    }
  }
  return () => (next ??= last = last.then(load));
}

export const refresh = {
  settings: loader("settings", { in_force: true }),
  models: loader("models"),
  advice: loader("advice"),
  languages: loader("languages"),
  needs: loader("needs", {}, () => null),
  microphones: loader("microphones", {}, (error) => ({ names: [], error: error.message })),
};

const isOnline = ({ status, trouble }) => Boolean(status) && !trouble;
export const isShowing = (...views) => isOnline(state) && views.includes(state.view);

function onEvent(event) {
  if (event.type === "status") update({ status: event });
  if (event.type === "notice") update({ notice: { ...event, time: Date.now() / 1000 } });
  if (event.type === "changed") refresh[event.what]?.();
  if (event.what === "settings") update({ edits: state.edits + 1 });
}

export function start() {
  const keep = (name, select) => watch((now) => [isOnline(now), ...select(now)], (now) => isOnline(now) && refresh[name]());
  keep("languages", () => []);
  keep("settings", () => []);
  keep("models", ({ settings, status }) => [settings, status?.model]);
  keep("needs", ({ settings, status }) => [settings, status?.model]);
  keep("advice", ({ settings, status }) => [settings, status?.hotkey]);
  follow(onEvent, (trouble) => update({ trouble }));
}
