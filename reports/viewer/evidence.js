// Takes the reader to what the analyses found, with the path that shows it.
import { rememberPlace } from "./fragment.js";
import { NO_SUBJECT } from "./guide.js";
import { lengthOf, overlapOf } from "./loads.js";
import { blamedSpanIn } from "./path.js";
import { pacedRoutes } from "./routes.js";
import { update } from "./state.js";
import { leadsSomewhere, subjectOf, valueOf } from "./subjects.js";
import { frame, wholeView } from "./view.js";

/**
 * @typedef {import("./matches.js").Stepper} Stepper
 * @typedef {import("./guide.js").Guide} Guide
 */

/** Room on either side, as a share of a cycle; and of a stretch that lies in none. */
const CYCLE_MARGIN = 0.1;
const STRETCH_MARGIN = 1;
/** What takes less of its cycle than this, and does not recur there, would be lost in it. */
const LEAST_SHARE = 0.01;

/**
 * Shows a stretch within the step or frame that it belongs to.
 * @param {Trace} trace
 * @param {Stretch} stretch
 * @param {boolean} recurs
 */
function frameInCycle(trace, stretch, recurs) {
  const middle = (stretch.from + stretch.to) / 2;
  const [route] = pacedRoutes(trace);
  const cycle = route?.extentOf(route.cycleFrom(middle));
  if (cycle?.from <= middle && (recurs || lengthOf(stretch) >= LEAST_SHARE * lengthOf(cycle)))
    frame(
      { from: Math.min(cycle.from, stretch.from), to: Math.max(cycle.to, stretch.to) },
      CYCLE_MARGIN,
    );
  else {
    const margin = STRETCH_MARGIN * lengthOf(stretch);
    frame(overlapOf({ from: stretch.from - margin, to: stretch.to + margin }, wholeView(trace)), 0);
  }
}

/**
 * What choosing a row of a table does; null if the row has no place on the timeline.
 * @param {Stepper} stepper
 * @param {Table} table
 * @param {number} row
 * @param {boolean} isAboutPhase as Guide.showSubject() takes it
 */
export function actionOfRow(stepper, table, row, isAboutPhase = false) {
  const { trace, timeline } = stepper;
  const { key } = table;
  const value = (/** @type {string} */ column) => valueOf(trace, table, row, column);
  const subject = subjectOf(trace, table, row);
  const isOnPath = key === "critical_path" || (key === "verdict" && value("cause") !== "failure");
  const path = isOnPath ? `${key}.${row}` : key === "late_frames" ? "late" : "";
  if (!leadsSomewhere(subject)) return null;
  return () => {
    const { stretch } = subject;
    const blamed = path && stretch ? blamedSpanIn(trace, path, stretch) : -1;
    const span = blamed < 0 ? subject.span : blamed;
    timeline.guide.showSubject(
      blamed < 0 ? subject : { ...subject, span, track: -1 },
      isAboutPhase,
    );
    stepper.clear();
    update({ path });
    if (!path || !stretch) return;
    if (span >= 0) update({ range: null });
    frameInCycle(trace, stretch, value("cost_per_step_ns") !== null);
  };
}

/**
 * Shows a step or a frame, and if it was late its cause.
 * @param {Guide} guide
 * @param {import("./routes.js").Route} route
 * @param {number} cycle
 */
export function showCycle(guide, route, cycle) {
  const { lateNs } = route.cycles;
  const extent = route.extentOf(cycle);
  rememberPlace();
  if (lateNs[cycle]) {
    const path = `late.${guide.trace.routes.indexOf(route)}.${cycle}`;
    const blamed = blamedSpanIn(guide.trace, path, extent);
    update({ ...NO_SUBJECT, range: null, path });
    if (blamed >= 0) guide.showSpan(blamed);
    // A frame's work may have begun long after the frame before was shown.
    const { part, end } = route.pieces;
    const first = route.pieceFrom(extent.from);
    const began = part[first] < 0 ? end[first] : route.from;
    extent.from = Math.min(Math.max(extent.from, began), extent.to - lateNs[cycle]);
  } else update({ ...NO_SUBJECT, range: extent, path: "" });
  frame(extent, CYCLE_MARGIN);
}
