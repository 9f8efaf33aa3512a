// A name in a trend: its duration in each run, and the levels at which that stayed.
import { muted } from "../viewer/dom.js";
import { formatDuration } from "../viewer/format.js";
import { WIDTH, card, shape, ticksBetween, tip, verdictOf } from "./card.js";

const LEFT = 56;
const RIGHT = WIDTH - 6;
const TOP = 8;
const BOTTOM = 128;

/** @param {TrendChange} change */
function captionOf(change) {
  const { first_run, figure, before_ns, after_ns, cause, rank, subject } = change;
  const figures = `${figure} ${formatDuration(before_ns)} → ${formatDuration(after_ns)}`;
  const why = [cause, rank !== null && `rank ${rank}`, subject].filter(Boolean).join(", ");
  return [
    [verdictOf(change), ` from ${first_run}`],
    [figures, why && muted(` · ${why}`)],
  ];
}

/** @param {TrendPoint[]} points @param {TrendChange[]} changes @param {string[]} paths */
function draw(points, changes, paths) {
  const values = points.map((point) => point.value_ns);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max((most - least) / 10, most / 50);
  const [low, high] = [Math.max(least - margin, 0), most + margin];
  const xOf = (/** @type {number} */ run) => LEFT + ((run - 0.5) / paths.length) * (RIGHT - LEFT);
  const yOf = (/** @type {number} */ ns) => BOTTOM - ((ns - low) / (high - low)) * (BOTTOM - TOP);

  const axis = ticksBetween(low, high, 5).flatMap((ns) => [
    shape("line", { class: "rule", x1: LEFT, x2: RIGHT, y1: yOf(ns), y2: yOf(ns) }),
    shape("text", { x: LEFT - 6, y: yOf(ns) + 4, "text-anchor": "end" }, formatDuration(ns)),
  ]);
  const numbers = ticksBetween(1, paths.length, Math.min(8, paths.length - 1)).map((run) =>
    shape("text", { x: xOf(run), y: BOTTOM + 14, "text-anchor": "middle" }, String(run)),
  );
  const steps = changes.map(({ run, change, first_run }) => {
    const x = xOf(run - 0.5);
    const line = { class: `onset ${change}`, x1: x, x2: x, y1: TOP, y2: BOTTOM };
    return shape("line", line, tip(first_run));
  });
  const d = points
    .map(({ run, level_ns }) => `M${xOf(run - 0.5)} ${yOf(level_ns)}H${xOf(run + 0.5)}`)
    .join("");
  const dots = points.map(({ run, value_ns }) => {
    const dot = { class: "after", cx: xOf(run), cy: yOf(value_ns), r: paths.length > 80 ? 1.5 : 3 };
    return shape("circle", dot, tip(`${paths[run - 1]}: ${formatDuration(value_ns)}`));
  });
  const lines = changes.length ? changes.flatMap(captionOf) : [[muted("no lasting change")]];
  return card(points[0], lines, BOTTOM + 18, [
    ...axis,
    shape("text", { x: LEFT - 6, y: BOTTOM + 14, "text-anchor": "end" }, "run"),
    ...numbers,
    ...steps,
    shape("path", { class: "marker", d }),
    ...dots,
  ]);
}

/** The pace comes first, and then the changes in their order. @param {ChangeReport} report */
export function historyCards({ changes = [], points = [], runs = [] }) {
  const paths = runs.map((run) => run.path);
  /** @type {Map<string, {points: TrendPoint[], changes: TrendChange[]}>} */
  const all = new Map();
  const seriesOf = (/** @type {TrendPoint | TrendChange} */ { kind, name }) => {
    const series = all.get(`${kind} ${name}`) ?? { points: [], changes: [] };
    all.set(`${kind} ${name}`, series);
    return series;
  };
  if (points.length) seriesOf(points[0]);
  for (const change of changes) seriesOf(change).changes.push(change);
  for (const point of points) seriesOf(point).points.push(point);
  return [...all].map(([text, series]) => {
    series.changes.sort((a, b) => a.run - b.run);
    return { text, draw: () => draw(series.points, series.changes, paths) };
  });
}
