// The Range tab: how long a measured stretch is, and what happened in it.
import { el, grid, link, muted } from "./dom.js";
import { counted, formatCount, formatDuration, formatPercent, formatTime } from "./format.js";
import { sortByStart } from "./order.js";
import { spansIn } from "./span_table.js";
import { state } from "./state.js";
import { frame } from "./view.js";

const MAX_ROWS = 50;

/**
 * The time within the range in which each engine executes.
 * @param {Trace} trace
 * @param {Uint32Array} spans
 * @param {Stretch} range
 */
function busyByEngine(trace, spans, { from, to }) {
  const { engines, places } = trace.lists;
  const executes = trace.stylesOfPhase((phase) => phase === "execute");
  const executing = spans.filter((span) => executes[trace.style[span]]);
  const starts = sortByStart(executing, trace.times);
  const busy = engines.map((engine) => ({ engine, ns: 0, reach: from }));
  executing.forEach((span, i) => {
    const own = busy[places.engine[trace.place[span]]];
    const end = Math.min(trace.times.end[span], to);
    if (!own || end <= own.reach) return;
    own.ns += end - Math.max(starts[i], own.reach);
    own.reach = end;
  });
  return busy.filter(({ ns }) => ns).sort((a, b) => b.ns - a.ns);
}

/**
 * Totals by phase and by command, call or context, counting only the time within the range.
 * @param {import("./colours.js").Colours} colours
 * @param {Uint32Array} spans
 * @param {Stretch} range
 */
function totalsByName(colours, spans, { from, to }) {
  const { trace } = colours;
  const { start, end } = trace.times;
  /** @type {Map<number, {count: number, ns: number, longest: number}>} */
  const totals = new Map();
  for (const span of spans) {
    const key = colours.keyOf(span) * 16 + trace.lists.styles.phase[trace.style[span]];
    let total = totals.get(key);
    if (!total) totals.set(key, (total = { count: 0, ns: 0, longest: span }));
    total.count++;
    total.ns += Math.min(end[span], to) - Math.max(start[span], from);
    if (trace.durationOf(span) > trace.durationOf(total.longest)) total.longest = span;
  }
  return [...totals.values()].sort((a, b) => b.ns - a.ns || b.count - a.count);
}

/** @param {import("./timeline.js").Timeline} timeline */
export function rangeDetails(timeline) {
  const { trace } = timeline;
  const { colours } = timeline.painter;
  const { range } = state;
  if (!range)
    return el("p", { className: "muted" }, "Drag along the axis, or with Shift held, to measure.");
  const length = range.to - range.from;
  const spans = spansIn(trace, range);
  const busy = busyByEngine(trace, spans, range);
  const totals = totalsByName(colours, spans, range);
  const text = (/** @type {string} */ title) => ({ title, isText: true });
  const engines = grid(
    [text("Engine"), text("Device"), { title: "Busy time" }, { title: "Busy" }],
    busy.slice(0, MAX_ROWS).map(({ engine, ns }) => ({
      cells: [engine.name, engine.device, formatDuration(ns), formatPercent((100 * ns) / length)],
    })),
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
        colours.titleOfKey(colours.keyOf(longest)),
        trace.phaseOf(longest),
        formatCount(count),
        formatDuration(ns),
        formatDuration(trace.durationOf(longest)),
      ],
      choose: () => timeline.reveal(longest),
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
      muted(counted(spans.length, "span")),
      Math.max(totals.length, busy.length) > MAX_ROWS && muted(`the ${MAX_ROWS} largest totals`),
      link("Zoom to it", () => frame(range, 0.05)),
    ),
    el("div", { className: "columns" }, busy.length > 0 && engines, totals.length > 0 && names),
  );
}
