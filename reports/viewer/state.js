// What the reader has chosen. Every change goes through update(), and is drawn in the next frame.

/**
 * Spans or marks to step through, in time order.
 * @typedef {{title: string, spans: Uint32Array, marks: import("./lists.js").Mark[]}} Matches
 */

export const state = {
  from: 0,
  to: 1,
  /** Whether the lanes are contexts even where there are engines. */
  byContext: false,
  /** Whether times are shown as recorded. */
  raw: false,
  /** @type {string[]} */
  hiddenPhases: [],
  /** The selected span, or -1. */
  span: -1,
  /** @type {Stretch | null} the measured stretch */
  range: null,
  query: "",
  /** @type {Matches | null} */
  matches: null,
  tab: "summary",
  isDark: false,
};

/** @typedef {typeof state} State */
/** @typedef {(changed: (...keys: (keyof State)[]) => boolean) => void} Listener */

/** @type {Listener[]} */
const listeners = [];
let changedKeys = new Set(Object.keys(state));
let isScheduled = false;

/**
 * Calls `listener` in each frame that follows an update. In the first, everything has changed.
 * @param {Listener} listener
 */
export function onFrame(listener) {
  listeners.push(listener);
}

/** Whether an update is waiting to be drawn. */
export const isPending = () => isScheduled;

/** Draws now what is waiting for the next frame. */
export function flush() {
  if (!isScheduled) return;
  const keys = changedKeys;
  changedKeys = new Set();
  isScheduled = false;
  for (const listener of listeners) listener((...asked) => asked.some((key) => keys.has(key)));
}

/** @param {Partial<State>} changes none, to have the timeline drawn again */
export function update(changes = {}) {
  for (const [key, value] of Object.entries(changes))
    if (state[/** @type {keyof State} */ (key)] !== value) changedKeys.add(key);
  Object.assign(state, changes);
  document.documentElement.dataset.state = "busy";
  if (!isScheduled) requestAnimationFrame(flush);
  isScheduled = true;
}
