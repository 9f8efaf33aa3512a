// The keyboard. body.html lists the keys for the reader.
import { byId } from "./dom.js";
import { NO_SUBJECT } from "./guide.js";
import { pointerAnchor } from "./pointer.js";
import { state, update, updateEntry } from "./state.js";
import { frame, keepInView, pan, wholeView, zoom } from "./view.js";
import { extentOfSpans } from "./works.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

const SCROLL_PIXELS_PER_SECOND = 500;
/** A tap moves the view as far as holding the key for this long. */
const TAP_SECONDS = 0.1;

/**
 * Zooms about the selection, or else the range, or else the middle.
 * @param {Timeline} timeline
 * @param {number} factor
 */
export function zoomAboutSubject({ trace }, factor) {
  const subject =
    state.span >= 0 ? extentOfSpans(trace.times, [state.span]) : (state.range ?? state);
  keepInView(subject);
  const middle = (Math.max(subject.from, state.from) + Math.min(subject.to, state.to)) / 2;
  zoom(factor, (middle - state.from) / (state.to - state.from));
}

/**
 * What holding a key does in so many seconds, by its position on the keyboard.
 * @param {Timeline} timeline
 * @returns {Record<string, ((seconds: number) => void) | undefined>}
 */
function motionsOf(timeline) {
  const zoomBy = (/** @type {number} */ factor) => {
    const anchor = pointerAnchor(timeline);
    if (anchor === null) zoomAboutSubject(timeline, factor);
    else zoom(factor, anchor);
  };
  const left = (/** @type {number} */ seconds) => pan(-seconds);
  return {
    KeyW: (seconds) => zoomBy(20 ** -seconds),
    KeyS: (seconds) => zoomBy(20 ** seconds),
    KeyA: left,
    KeyD: pan,
    ArrowLeft: left,
    ArrowRight: pan,
    ArrowUp: (seconds) => timeline.scroller.scrollBy(0, -seconds * SCROLL_PIXELS_PER_SECOND),
    ArrowDown: (seconds) => timeline.scroller.scrollBy(0, seconds * SCROLL_PIXELS_PER_SECOND),
  };
}

/** @type {Set<string>} */
const held = new Set();

/**
 * Each step is taken just after a frame, so that all of the page has followed it by the next.
 * @param {string} code
 * @param {(seconds: number) => void} motion
 */
function holdKey(code, motion) {
  if (held.has(code)) return;
  held.add(code);
  motion(TAP_SECONDS);
  let doneUntil = performance.now() + 1000 * TAP_SECONDS;
  (function move() {
    const now = performance.now();
    if (!held.has(code)) return;
    if (now > doneUntil) motion(Math.min((now - doneUntil) / 1000, TAP_SECONDS));
    doneUntil = Math.max(doneUntil, now);
    requestAnimationFrame(() => setTimeout(move));
  })();
}

/**
 * Selects the span before or after the selected one on its layer.
 * @param {Timeline} timeline
 * @param {number} direction
 */
function selectNeighbour({ layout, guide }, direction) {
  const spans = state.span < 0 ? null : layout.locate(state.span)?.band.layer?.spans;
  const next = spans?.[spans.indexOf(state.span) + direction];
  if (next !== undefined) guide.showSpan(next);
}

/** @param {import("./matches.js").Stepper} stepper */
export function followKeys(stepper) {
  const { timeline } = stepper;
  const motions = motionsOf(timeline);
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    "?": () => (help.open ? help.close() : help.showModal()),
    "/": () => stepper.box.select(),
    n: () => stepper.step(1),
    N: () => stepper.step(-1),
    ",": () => selectNeighbour(timeline, -1),
    ".": () => selectNeighbour(timeline, 1),
    0: () => update(wholeView(timeline.trace)),
    f() {
      if (state.span >= 0) timeline.guide.showSpan(state.span, true);
      else if (state.range) frame(state.range, 0.05);
    },
    Escape() {
      if (help.open) return help.close();
      if (state.more.legend) return updateEntry("more", "legend", 0);
      stepper.clear();
      update({
        ...NO_SUBJECT,
        range: null,
        path: "",
        rows: {},
        tab: state.tab === "tables" ? "tables" : "summary",
      });
    },
  };
  byId("show-help").onclick = () => help.showModal();
  help.onclick = () => help.close();
  addEventListener("keydown", (event) => {
    const { code, key, target } = event;
    if (
      target === stepper.box ||
      event.defaultPrevented ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey
    )
      return;
    // The panel and the help scroll by themselves.
    if (/Up|Down/.test(code) && (help.open || byId("panel").contains(/** @type {Node} */ (target))))
      return;
    const motion = motions[code];
    if (motion) holdKey(code, motion);
    else if (key === "Enter" && target === timeline.scroller) stepper.step(event.shiftKey ? -1 : 1);
    else if (actions[key]) actions[key]?.();
    else return;
    event.preventDefault();
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => held.clear());
}
