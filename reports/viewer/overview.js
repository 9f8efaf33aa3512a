// The strip that shows the whole trace, with the view, any matches and the late frames marked on it.
import { byId, canvasById, drag } from "./dom.js";
import { bisect } from "./order.js";
import { paintPlot } from "./painter.js";
import { Raster, blend, pixelOf } from "./raster.js";
import { pacedRoutes } from "./routes.js";
import { onFrame, state } from "./state.js";
import { moveView, timeAt, wholeView, xOf } from "./view.js";

const HEIGHT = 34;
const MATCH_HEIGHT = 6;
const LATE_HEIGHT = 4;
const LEAST_DRAG = 3;

/**
 * How many spans start in each pixel column.
 * @param {Trace} trace
 * @param {Scale} scale
 */
function countStarts({ times: { start }, count }, scale) {
  const counts = new Float32Array(scale.width);
  const perNs = scale.width / (scale.to - scale.from);
  for (let span = 0; span < count; span++)
    counts[
      Math.max(0, Math.min(Math.floor((start[span] - scale.from) * perNs), scale.width - 1))
    ]++;
  return counts;
}

/**
 * For traces in which nothing executes. The root keeps a lone span visible beside a crowd.
 * @param {Trace} trace
 * @param {Scale} scale
 * @returns {import("./plots.js").Plot}
 */
function activityPlot(trace, scale) {
  const counts = countStarts(trace, scale).map(Math.sqrt);
  const ceiling = counts.reduce((a, b) => Math.max(a, b), 1);
  const outline = () => ({ least: new Float32Array(scale.width), greatest: counts });
  return { title: "", floor: 0, ceiling, format: String, outline };
}

/**
 * @param {Raster} raster
 * @param {import("./timeline.js").Timeline} timeline
 * @param {Scale} scale
 */
function paint(raster, { trace, layout, theme }, scale) {
  const [page, plot, accent, error] = [theme.raised, theme.plot, theme.accent, theme.error].map(
    pixelOf,
  );
  const shown = layout.lanes.scene.busy ?? (!trace.count && layout.plots[0]);
  const look = { top: 4, bottom: HEIGHT, line: plot, area: blend(plot, page, 0.7), leastRise: 4 };
  raster.clear(scale.width, HEIGHT, page);
  paintPlot(raster, shown || activityPlot(trace, scale), scale, look);
  for (const { late, cycles } of pacedRoutes(trace))
    for (const cycle of late) {
      const [left, right] = [cycles.start[cycle], cycles.end[cycle]].map((time) =>
        Math.max(1, Math.min(Math.round(xOf(scale, time)), scale.width - 1)),
      );
      raster.box(left - 1, right + 1, HEIGHT - LATE_HEIGHT, HEIGHT, error);
    }
  if (state.matches) {
    const { spans, marks } = state.matches;
    const tick = (/** @type {number} */ time) => {
      const x = Math.max(0, Math.min(Math.floor(xOf(scale, time)), scale.width - 1));
      raster.box(Math.max(0, x - 1), x + 1, 0, MATCH_HEIGHT, accent);
      return x;
    };
    for (const { time } of marks) tick(time);
    for (let i = 0; i < spans.length;) {
      const edge = timeAt(scale, tick(trace.times.start[spans[i]]) + 1);
      i =
        edge >= scale.to
          ? spans.length
          : bisect(i + 1, spans.length, (next) => trace.times.start[spans[next]] < edge);
    }
  }
  raster.show();
}

/** @param {import("./timeline.js").Timeline} timeline */
export function showOverview(timeline) {
  const raster = new Raster(canvasById("overview-picture"));
  const scale = { ...wholeView(timeline.trace), width: 0 };
  const clampedX = (/** @type {number} */ time) =>
    Math.max(0, Math.min(xOf(scale, time), scale.width));

  onFrame((changed) => {
    const { width } = timeline.frame.scale;
    if (changed("times", "isDark", "matches") || width !== scale.width)
      paint(raster, timeline, Object.assign(scale, { width }));
    const { style } = byId("overview-window");
    style.left = `${Math.min(clampedX(state.from), width - 2)}px`;
    style.width = `${clampedX(state.to) - clampedX(state.from)}px`;
  });

  // A drag moves the window if it begins on it, and otherwise draws a new one.
  byId("overview").onpointerdown = (press) => {
    const { left } = byId("overview").getBoundingClientRect();
    const first = timeAt(scale, press.clientX - left);
    const { from, to } = state;
    const isZoomed = to - from < 0.9 * (scale.to - scale.from);
    const isOnWindow = isZoomed && press.target === byId("overview-window");
    if (isZoomed && !isOnWindow) moveView(first - (to - from) / 2, first + (to - from) / 2);
    drag(press, ({ clientX }) => {
      const time = timeAt(scale, clientX - left);
      if (isOnWindow) moveView(from + time - first, to + time - first);
      else if (Math.abs(clientX - press.clientX) >= LEAST_DRAG)
        moveView(Math.min(first, time), Math.max(first, time));
    });
  };
}
