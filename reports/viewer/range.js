// The Range tab: how long a measured stretch is, and what happened in it.
import { el, grid, link, muted } from "./dom.js";
import {
  counted,
  formatBounds,
  formatCount,
  formatDuration,
  formatPercent,
  formatTime,
} from "./format.js";
import { inChunks } from "./jobs.js";
import { coveredBy, engineLoads, lengthOf, overlapOf } from "./loads.js";
import { cuttable } from "./names.js";
import { spansIn } from "./span_table.js";
import { state } from "./state.js";
import { frame } from "./view.js";
import { shortTitlesOf } from "./works.js";

const MAX_ROWS = 50;

/**
 * The busy time and the load of each engine within a stretch, as far as its clock covers that.
 * Where the summary gives only bounds for an engine, so does this.
 * @param {import("./scene.js").Scene} scene
 * @param {Stretch} stretch
 * @returns {Job<string[][]>}
 */
function* loadsIn({ trace, executing, bounds }, stretch) {
  const { tracks, places } = trace.lists;
  const loads = engineLoads(trace);
  const itself = Int32Array.from(tracks.keys());
  const drawn = yield* coveredBy(trace, executing, places.engine, stretch);
  const certain = bounds
    ? yield* coveredBy(bounds.certain, bounds.certain.row, itself, stretch)
    : drawn;
  const possible = bounds
    ? yield* coveredBy(bounds.possible, bounds.possible.row, itself, stretch)
    : drawn;
  return tracks
    .filter(({ number }) => drawn[number] || possible[number])
    .sort((a, b) => possible[b.number] - possible[a.number])
    .map(({ number, title, device, axis }) => {
      const [ns, least, greatest] = [drawn, certain, possible].map(
        (covered) => covered[number] ?? 0,
      );
      const percent = (/** @type {number} */ part) =>
        (100 * part) / Math.max(part, lengthOf(overlapOf(stretch, axis)));
      if (loads.get(number)?.isKnown || least >= greatest)
        return [title, device, formatDuration(ns), formatPercent(percent(ns))];
      return [
        title,
        device,
        `${formatDuration(least)} to ${formatDuration(greatest)}`,
        formatBounds(percent(least), percent(greatest)),
      ];
    });
}

/**
 * Totals by phase and by command, call or context, counting only the time within the range.
 * @param {import("./colours.js").Colours} colours
 * @param {Uint32Array} spans
 * @param {Stretch} range
 */
function* totalsByName(colours, spans, { from, to }) {
  const { trace } = colours;
  const { start, end } = trace.times;
  /** @type {Map<number, {count: number, ns: number, longest: number}>} */
  const totals = new Map();
  const add = (/** @type {number} */ span) => {
    const key =
      colours.keyOf(span) * trace.summary.phases.length +
      trace.lists.styles.phase[trace.style[span]];
    let total = totals.get(key);
    if (!total) totals.set(key, (total = { count: 0, ns: 0, longest: span }));
    total.count++;
    total.ns += Math.min(end[span], to) - Math.max(start[span], from);
    if (trace.durationOf(span) > trace.durationOf(total.longest)) total.longest = span;
  };
  yield* inChunks(spans.length, (first, last) => spans.subarray(first, last).forEach(add));
  return [...totals.values()].sort((a, b) => b.ns - a.ns || b.count - a.count);
}

/** @param {import("./timeline.js").Timeline} timeline */
export function* rangeDetails(timeline) {
  const { trace } = timeline;
  const { colours } = timeline.painter;
  const { range } = state;
  if (!range)
    return el("p", { className: "muted" }, "Drag along the axis, or with Shift held, to measure.");
  const length = range.to - range.from;
  const captured = overlapOf(range, trace.extent);
  const spans = yield* spansIn(trace, range);
  const busy = yield* loadsIn(timeline.layout.lanes.scene, captured);
  const totals = yield* totalsByName(colours, spans, range);
  const text = (/** @type {string} */ title) => ({ title, isText: true });
  const engines = grid(
    [text("Engine"), text("Device"), { title: "Busy time" }, { title: "Busy" }],
    busy.slice(0, MAX_ROWS).map((cells) => ({ cells })),
  );
  const names = grid(
    [
      text("Name"),
      text("Phase"),
      { title: "Spans" },
      { title: "Time in range" },
      { title: "Longest" },
    ],
    totals.slice(0, MAX_ROWS).map(({ count, ns, longest }) => ({
      cells: [
        cuttable(colours.titleOfKey(colours.keyOf(longest)), shortTitlesOf(trace), Infinity),
        trace.phaseOf(longest).name,
        formatCount(count),
        formatDuration(ns),
        formatDuration(trace.durationOf(longest)),
      ],
      key: `span-${longest}`,
      choose: () => timeline.guide.visit(longest),
    })),
  );
  return el(
    "div",
    { id: "range" },
    el(
      "p",
      { className: "caption" },
      el("b", {}, formatTime(length)),
      muted(`from ${formatTime(range.from)} to ${formatTime(range.to)}`),
      lengthOf(captured) < length &&
        muted(`loads are of the ${formatDuration(lengthOf(captured))} that was captured`),
      muted(counted(spans.length, "span")),
      Math.max(totals.length, busy.length) > MAX_ROWS && muted(`the ${MAX_ROWS} largest totals`),
      link("Zoom to it", () => frame(range, 0.05)),
    ),
    el("div", { className: "columns" }, busy.length > 0 && engines, totals.length > 0 && names),
  );
}
