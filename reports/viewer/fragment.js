// Keeps the URL's fragment and the state in step, and says in data-state when both are drawn.
import { firstView, viewsOf } from "./lanes.js";
import { flush, isAtRest, onRest, state, update } from "./state.js";
import { wholeView } from "./view.js";

/** @typedef {import("./state.js").State} State */

/** Safari refuses to rewrite the address over 100 times in 30 s. A burst may run ahead of this pace. */
const WRITE_INTERVAL_MS = 400;
const BURST = 22;

/** @param {number} ns */
const whole = (ns) => String(BigInt(Math.round(ns)));

/** @param {string | null | undefined} text */
function numberIn(text, fallback = NaN) {
  const value = Number(text || NaN);
  return Math.abs(value) <= 2 ** 64 ? value : fallback;
}

/**
 * How each kind of value is written. `usual` is left out of the fragment.
 * @typedef {{usual: any, write: (value: any) => string, read: (text: string) => any}} Form
 * @type {Record<string, Form>}
 */
const FORMS = {
  text: { usual: "", write: String, read: String },
  flag: { usual: false, write: (isOn) => (isOn ? "1" : ""), read: (text) => text === "1" },
  list: { usual: [], write: (items) => items.join("."), read: (text) => text.split(".") },
  index: { usual: -1, write: String, read: (text) => (/^\d{1,10}$/.test(text) ? +text : -1) },
  pixels: { usual: 0, write: whole, read: (text) => Math.max(0, numberIn(text, 0)) },
  stretch: {
    usual: null,
    write: (stretch) => (stretch ? `${whole(stretch.from)}.${whole(stretch.to)}` : ""),
    read(text) {
      const [from, to] = text.split(".").map((part) => numberIn(part));
      return from < to ? { from, to } : null;
    },
  },
};

/**
 * A record is written as its keys and values in turn.
 * @param {Form} form of the values
 * @returns {Form}
 */
const recordOf = ({ read, write }) => ({
  usual: {},
  write: (record) =>
    Object.entries(record)
      .flatMap(([key, value]) => [key, write(value)])
      .join("."),
  read: (text) =>
    Object.fromEntries([...text.matchAll(/([^.]+)\.([^.]+)/g)].map(([, k, v]) => [k, read(v)])),
});

/** @type {[name: string, key: keyof State, form: Form][]} all but the view's times */
const FIELDS = [
  ["view", "view", FORMS.text],
  ["raw", "raw", FORMS.flag],
  ["hide", "hiddenPhases", FORMS.list],
  ["span", "span", FORMS.index],
  ["q", "query", FORMS.text],
  ["finding", "finding", FORMS.text],
  ["mark", "mark", FORMS.index],
  ["lane", "lane", FORMS.text],
  ["range", "range", FORMS.stretch],
  ["path", "path", FORMS.text],
  ["folds", "folds", FORMS.list],
  ["top", "top", FORMS.text],
  ["tab", "tab", FORMS.text],
  ["table", "table", FORMS.text],
  ["row", "rows", recordOf(FORMS.index)],
  ["sort", "sorts", recordOf(FORMS.text)],
  ["more", "more", recordOf(FORMS.index)],
  ["scroll", "scrolls", recordOf(FORMS.pixels)],
  ["list", "listFrom", FORMS.index],
  ["panel", "panelHeight", FORMS.pixels],
  ["theme", "theme", FORMS.text],
  ["test", "test", FORMS.text],
  ["failure", "failure", FORMS.text],
  ["index", "indexDepth", FORMS.index],
];

/**
 * A fragment that names no tab gets the one that shows what it does name.
 * @param {Pick<State, "span" | "query" | "range" | "table">} chosen
 */
function usualTab({ span, query, range, table }) {
  if (span >= 0) return "selection";
  return query ? "list" : range ? "range" : table ? "tables" : "summary";
}

/** @param {string} usualView */
function fragmentOfState(usualView) {
  const values = new URLSearchParams({ from: whole(state.from), to: whole(state.to) });
  for (const [name, key, { usual, write }] of FIELDS)
    if (write(state[key]) !== write(usual)) values.set(name, write(state[key]));
  values.delete(state.view === usualView ? "view" : "");
  values.delete(state.tab === usualTab(state) ? "tab" : "");
  return `#${values}`;
}

/**
 * @param {Trace} trace
 * @param {URLSearchParams} values
 */
function stretchOfFragment(trace, values) {
  const { zoomWidthNs } = trace.summary;
  const all = zoomWidthNs ? null : wholeView(trace);
  const first = numberIn(values.get("from"), all?.from ?? 0);
  const last = numberIn(values.get("to"), all?.to ?? first + zoomWidthNs);
  const from = Math.min(first, last);
  return { from, to: Math.max(first, last, from + Math.max(1, Math.abs(from) * Number.EPSILON)) };
}

/**
 * Whatever the fragment leaves out or gets wrong is as in the first view.
 * @param {Trace} trace
 */
function stateOfFragment(trace) {
  const values = new URLSearchParams(location.hash.slice(1));
  const next = /** @type {State} */ (stretchOfFragment(trace, values));
  for (const [name, key, { usual, read, write }] of FIELDS) {
    const value = values.get(name) ? read(values.get(name) ?? "") : usual;
    // An equal list or record stays the same object, so that it does not count as a change.
    Object.assign(next, { [key]: write(value) === write(state[key]) ? state[key] : value });
  }
  if (!viewsOf(trace).includes(next.view)) next.view = firstView(trace);
  if (next.span >= trace.count) next.span = -1;
  if (next.mark >= trace.lists.marks.length) next.mark = -1;
  next.tab ||= usualTab(next);
  return next;
}

/** Writes the state into the address at once. */
let writeAddress = () => {};

/** Call it before a move that the browser's Back is to undo. */
export function rememberPlace() {
  writeAddress();
  history.pushState({ canGoBack: true }, "");
}

export const canGoBack = () => Boolean(history.state?.canGoBack);

/**
 * Draws the view that the fragment names, now and whenever it changes. Call it last.
 * @param {Trace} trace
 */
export function followFragment(trace) {
  const usualView = firstView(trace);
  /** The fragment as last seen, and how the state that it stands for would be written. */
  let [seen, meant] = ["", ""];
  let [nextWriteAt, timer] = [-Infinity, 0];

  writeAddress = () => {
    nextWriteAt =
      Math.max(nextWriteAt, performance.now() - BURST * WRITE_INTERVAL_MS) + WRITE_INTERVAL_MS;
    history.replaceState(history.state, "", (seen = meant = fragmentOfState(usualView)));
  };

  function settle() {
    clearTimeout(timer);
    if (!isAtRest()) return;
    if (fragmentOfState(usualView) !== meant) {
      const wait = nextWriteAt - performance.now();
      if (wait > 0) return void (timer = setTimeout(settle, wait));
      writeAddress();
    }
    document.documentElement.dataset.state = "ready";
  }

  function read() {
    seen = location.hash;
    update(stateOfFragment(trace));
    flush();
    meant = fragmentOfState(usualView);
  }

  onRest(settle);
  // popstate comes at once, so that no script finds the old view "ready" under a new fragment.
  addEventListener("popstate", read);
  addEventListener("hashchange", () => location.hash !== seen && read());
  read();
}
