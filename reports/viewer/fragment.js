// Keeps the URL's fragment and the state in step, and says in data-state when both are drawn.
import { flush, isPending, onFrame, state, update } from "./state.js";
import { wholeView } from "./view.js";

/** Browsers refuse to rewrite the address much more often than this. */
const WRITE_INTERVAL_MS = 350;

/** @param {number} ns */
const whole = (ns) => String(BigInt(Math.round(ns)));

function fragmentOfState() {
  const entries = Object.entries({
    from: whole(state.from),
    to: whole(state.to),
    view: state.byContext && "contexts",
    raw: state.raw && "1",
    hide: state.hiddenPhases.join("."),
    span: state.span >= 0 && String(state.span),
    q: state.query,
  });
  return `#${new URLSearchParams(/** @type {string[][]} */ (entries.filter(([, value]) => value)))}`;
}

/**
 * Whatever the fragment leaves out or gets wrong is as in the first view.
 * @param {Trace} trace
 */
function stateOfFragment(trace) {
  const { summary, count } = trace;
  const all = summary.zoomWidthNs ? null : wholeView(trace);
  const values = new URLSearchParams(location.hash.slice(1));
  const number = (/** @type {string} */ key, /** @type {number} */ fallback) => {
    const value = Number(values.get(key) || NaN);
    return Math.abs(value) <= 2 ** 64 ? value : fallback;
  };
  const first = number("from", all?.from ?? 0);
  const last = number("to", all?.to ?? first + summary.zoomWidthNs);
  const from = Math.min(first, last);
  const span = number("span", -1);
  return {
    from,
    to: Math.max(first, last, from + Math.max(1, Math.abs(from) * Number.EPSILON)),
    byContext: values.get("view") === "contexts",
    raw: values.get("raw") === "1",
    hiddenPhases: summary.phases.filter((phase) => values.get("hide")?.split(".").includes(phase)),
    span: Number.isInteger(span) && span >= 0 && span < count ? span : -1,
    query: values.get("q") ?? "",
  };
}

/**
 * Draws the view that the fragment names, now and whenever it changes. Call it last.
 * @param {Trace} trace
 */
export function followFragment(trace) {
  /** The fragment as last seen, and how the state that it stands for would be written. */
  let [seen, meant] = ["none", ""];
  let [writtenAt, timer] = [-Infinity, 0];

  function settle() {
    clearTimeout(timer);
    if (isPending()) return;
    if (fragmentOfState() !== meant) {
      const wait = writtenAt + WRITE_INTERVAL_MS - performance.now();
      if (wait > 0) return void (timer = setTimeout(settle, wait));
      writtenAt = performance.now();
      history.replaceState(null, "", (seen = meant = fragmentOfState()));
    }
    document.documentElement.dataset.state = "ready";
  }

  function read() {
    if (location.hash === seen) return;
    seen = location.hash;
    const next = stateOfFragment(trace);
    if (String(next.hiddenPhases) === String(state.hiddenPhases))
      next.hiddenPhases = state.hiddenPhases;
    update(next);
    meant = fragmentOfState();
    flush();
  }

  onFrame(settle);
  // popstate comes at once, so that no script finds the old view "ready" under a new fragment.
  addEventListener("popstate", read);
  addEventListener("hashchange", read);
  read();
}
