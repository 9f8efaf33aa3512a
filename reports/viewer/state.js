// All that the reader has chosen, and so all that a link holds. Every change goes through update().

/**
 * Spans or marks to step through, in time order.
 * @typedef {{title: string, spans: Uint32Array, marks: import("./lists.js").Mark[]}} Matches
 */

export const state = {
  from: 0,
  to: 1,
  /** What gets a lane: "engines", "contexts" or "ranks". */
  view: "engines",
  /** Whether times are to be shown as recorded. */
  raw: false,
  /** @type {string[]} */
  hiddenPhases: [],
  /** @type {string[]} how the lanes differ from their usual shape; see folds.js */
  folds: [],
  /** Where the lanes are scrolled to, as Layout.anchorAt() has it. Empty, to show the subject. */
  top: "",

  // The subject is at most one of these three.
  /** The selected span, or -1. */
  span: -1,
  /** The selected mark's place in the list of marks, or -1. */
  mark: -1,
  /** The key of the chosen lane or group. */
  lane: "",

  /** @type {Stretch | null} the measured stretch */
  range: null,
  /** What a critical path is drawn for, as path.js describes it; or empty. */
  path: "",
  query: "",
  /** The code of the finding whose spans are the matches, if there is no query. */
  finding: "",

  tab: "summary",
  /** The key of the table on the Tables tab. */
  table: "",
  /** @type {Record<string, number>} the chosen row, by table */
  rows: {},
  /** @type {Record<string, string>} by table, as DataTable.sortBy() takes it */
  sorts: {},
  /** @type {Record<string, number>} how much is shown of tables and lists that can show more */
  more: {},
  /** @type {Record<string, number>} in pixels, by tab or table */
  scrolls: {},
  /** The first row of the List tab, or -1 for the page that has the selection. */
  listFrom: -1,
  /** In pixels, or 0 for the usual. */
  panelHeight: 0,
  /** "light" or "dark", or empty for the system's. */
  theme: "",

  // What a batch's index opened the report for.
  test: "",
  /** The failure's id in the index. */
  failure: "",
  /** How many folders up the index lies, or -1. */
  indexDepth: -1,

  // The rest follows from the above, though in a big trace not at once.
  /** @type {Times | null} the times that are drawn */
  times: null,
  /** @type {Matches | null} */
  matches: null,
  isDark: false,
};

/** @typedef {typeof state} State */
/** @typedef {(changed: (...keys: (keyof State)[]) => boolean) => void} Listener */

/** @type {Listener[]} */
const listeners = [];
/** @type {(() => void)[]} */
const restListeners = [];
let changedKeys = new Set(Object.keys(state));
/** The keys that have changed for the frame that is being drawn. */
let frameKeys = new Set();
let isScheduled = false;
let holds = 0;

/**
 * Calls `listener` in each frame that follows an update. In the first, everything has changed.
 * @param {Listener} listener
 */
export function onFrame(listener) {
  listeners.push(listener);
}

/**
 * Calls `listener` whenever the page has caught up with the state.
 * @param {() => void} listener
 */
export function onRest(listener) {
  restListeners.push(listener);
}

export const isAtRest = () => !isScheduled && !holds;

/** Keeps the page busy until the function that it returns is called, once. */
export function hold() {
  holds++;
  document.documentElement.dataset.state = "busy";
  return () => {
    holds--;
    if (isAtRest()) for (const listener of restListeners) listener();
  };
}

/** Draws now what has been updated. */
export function flush() {
  if (!isScheduled) return;
  const release = hold();
  [frameKeys, changedKeys, isScheduled] = [changedKeys, new Set(), false];
  for (const listener of listeners) listener((...asked) => asked.some((key) => frameKeys.has(key)));
  release();
}

/**
 * @param {Partial<State>} changes
 * @param {Set<string>} keys gains those whose values differ
 */
function assign(changes, keys) {
  for (const [key, value] of Object.entries(changes))
    if (state[/** @type {keyof State} */ (key)] !== value) keys.add(key);
  Object.assign(state, changes);
}

/**
 * The frame is drawn as soon as the caller returns. vis-timeline draws in the browser's next
 * animation frame, and would trail behind the canvas if this waited for that too.
 * @param {Partial<State>} changes
 */
export function update(changes = {}) {
  assign(changes, changedKeys);
  document.documentElement.dataset.state = "busy";
  if (!isScheduled) queueMicrotask(flush);
  isScheduled = true;
}

/**
 * For a listener: completes the state within this frame. Only later listeners see the change.
 * @param {Partial<State>} changes
 */
export function derive(changes) {
  assign(changes, frameKeys);
}

/**
 * Sets one entry of a record in the state. An empty value removes it.
 * @param {"sorts" | "more" | "scrolls"} record
 * @param {string} key
 * @param {string | number} value
 */
export function updateEntry(record, key, value) {
  const entries = Object.entries({ ...state[record], [key]: value });
  update({ [record]: Object.fromEntries(entries.filter(([, kept]) => kept)) });
}
