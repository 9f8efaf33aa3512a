// The keyboard. body.html lists the keys for the reader.
import { byId } from "./dom.js";
import { pointer } from "./pointer.js";
import { state, update } from "./state.js";
import { frame, pan, wholeView, zoom } from "./view.js";

/** A tap moves the view as far as holding the key for this long. */
const TAP_SECONDS = 0.1;

/**
 * What holding a key does in so many seconds, by its position on the keyboard.
 * @type {Record<string, ((seconds: number) => void) | undefined>}
 */
const MOTIONS = {
  KeyW: (seconds) => zoom(20 ** -seconds, pointer.anchor),
  KeyS: (seconds) => zoom(20 ** seconds, pointer.anchor),
  KeyA: (seconds) => pan(-seconds),
  KeyD: (seconds) => pan(seconds),
};

/** @type {Set<string>} */
const held = new Set();

/** @param {string} code */
function hold(code) {
  if (held.has(code)) return;
  held.add(code);
  MOTIONS[code]?.(TAP_SECONDS);
  let doneUntil = performance.now() + 1000 * TAP_SECONDS;
  requestAnimationFrame(function move(now) {
    if (!held.has(code)) return;
    if (now > doneUntil) MOTIONS[code]?.(Math.min((now - doneUntil) / 1000, TAP_SECONDS));
    doneUntil = Math.max(doneUntil, now);
    requestAnimationFrame(move);
  });
}

/**
 * Selects the span before or after the selected one on its track.
 * @param {import("./timeline.js").Timeline} timeline
 * @param {number} direction
 */
function selectNeighbour(timeline, direction) {
  const spans = state.span < 0 ? null : timeline.layout.locate(state.span)?.track.spans;
  const next = spans?.[spans.indexOf(state.span) + direction];
  if (next !== undefined) timeline.reveal(next);
}

/** @param {import("./matches.js").Stepper} stepper */
export function followKeys(stepper) {
  const { timeline } = stepper;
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
      if (state.span >= 0) timeline.reveal(state.span, true);
      else if (state.range) frame(state.range, 0.05);
    },
    Escape() {
      if (help.open) return help.close();
      stepper.clear();
      update({ span: -1, range: null, tab: "summary" });
    },
  };
  byId("show-help").onclick = () => help.showModal();
  help.onclick = () => help.close();
  addEventListener("keydown", (event) => {
    if (event.target === stepper.box || event.ctrlKey || event.metaKey || event.altKey) return;
    if (MOTIONS[event.code]) hold(event.code);
    else if (actions[event.key]) actions[event.key]?.();
    else return;
    event.preventDefault();
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => held.clear());
}
