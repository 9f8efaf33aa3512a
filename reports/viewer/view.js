// Moves the stretch of time that is in view, keeping it near the trace.
import { inChunks } from "./jobs.js";
import { hasEngines } from "./lists.js";
import { state, update } from "./state.js";

const NARROWEST_NS = 10;
/** Far from the trace's start, a double cannot tell single nanoseconds apart. */
const NARROWEST_SHARE = 2 ** -44;
/** How far the view may reach beyond the spans, as a share of their extent. */
const SLACK = 0.25;
/** The room around the whole trace, and after it if it ends in something with a label to its right. */
const MARGIN = 0.01;
const LABEL_MARGIN = 0.2;

/** @type {Stretch} */
let limits = { from: 0, to: 1 };

/**
 * How far the view must be able to go to reach every span and mark.
 * @param {Trace} trace
 * @param {Times} times
 * @returns {Job<Stretch>}
 */
export function* limitsOf({ count, summary, lists }, { start, end }) {
  let from = Math.min(0, lists.marks[0]?.time ?? 0);
  let to = Math.max(summary.lengthNs, lists.marks.at(-1)?.time ?? 0);
  yield* inChunks(count, (first, last) => {
    let [least, greatest] = [from, to];
    for (let span = first; span < last; span++) {
      if (start[span] < least) least = start[span];
      if (end[span] > greatest) greatest = end[span];
    }
    [from, to] = [least, greatest];
  });
  const slack = Math.max(SLACK * (to - from), NARROWEST_NS);
  return { from: from - slack, to: to + slack };
}

/** @param {Stretch} stretch */
export function setLimits(stretch) {
  limits = stretch;
}

/** @param {number} width */
function allowedWidth(width, near = state.from) {
  const narrowest = Math.max(NARROWEST_NS, Math.abs(near) * NARROWEST_SHARE);
  return Math.min(Math.max(width, narrowest), limits.to - limits.from);
}

/**
 * @param {number} from
 * @param {number} to
 */
export function moveView(from, to) {
  const width = allowedWidth(to - from, from);
  const start = Math.max(limits.from, Math.min((from + to - width) / 2, limits.to - width));
  update({ from: start, to: start + width });
}

/**
 * The view that shows the whole trace.
 * @param {Trace} trace
 */
export function wholeView({ summary, repaired: { start }, lists }) {
  const lengthNs = Math.max(summary.lengthNs, NARROWEST_NS);
  const needsRoom = !hasEngines(lists) && start.includes(summary.lengthNs);
  return {
    from: -Math.floor(MARGIN * lengthNs),
    to: lengthNs + Math.floor((needsRoom ? LABEL_MARGIN : MARGIN) * lengthNs),
  };
}

/**
 * Shows a stretch with `margin` times its length on either side.
 * @param {Stretch} stretch
 */
export function frame({ from, to }, margin = 0.25) {
  moveView(from - margin * (to - from), to + margin * (to - from));
}

/**
 * @param {number} factor below 1 to zoom in
 * @param {number} anchor the share of the view's width that lies left of the point that stays
 */
export function zoom(factor, anchor) {
  const width = allowedWidth((state.to - state.from) * factor);
  const from = state.from + anchor * (state.to - state.from - width);
  moveView(from, from + width);
}

/**
 * Moves the view, without zooming, unless some of a stretch is in it.
 * @param {Stretch} stretch
 */
export function keepInView({ from, to }) {
  const half = (state.to - state.from) / 2;
  const middle = Math.min((from + to) / 2, from + half / 2);
  if (to < state.from || from > state.to) moveView(middle - half, middle + half);
}

/** @param {number} share of the view's width */
export function pan(share) {
  const step = share * (state.to - state.from);
  moveView(state.from + step, state.to + step);
}

/**
 * @param {Scale} scale
 * @param {number} time
 */
export const xOf = ({ from, to, width }, time) => ((time - from) * width) / (to - from);

/**
 * @param {Scale} scale
 * @param {number} x
 */
export const timeAt = ({ from, to, width }, x) => from + (x * (to - from)) / width;
