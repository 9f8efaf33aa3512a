// The List tab: the matches, or else the spans in view, a page at a time and in time order.
import { INSTANT } from "./blocks.js";
import { el, grid, link, muted } from "./dom.js";
import { counted, formatCount, formatDuration, formatTime } from "./format.js";
import { inChunks } from "./jobs.js";
import { cuttable } from "./names.js";
import { sortByStart } from "./order.js";
import { state, update } from "./state.js";
import { shortTitlesOf, titleOf } from "./works.js";

const PAGE_ROWS = 100;

/**
 * The spans of the shown phases that touch a stretch of time, in the order of their works.
 * @param {Trace} trace
 * @param {Stretch} stretch
 * @returns {Job<Uint32Array>}
 */
export function* spansIn(trace, { from, to }) {
  const { count, style } = trace;
  const { start, end } = trace.times;
  const isShown = trace.stylesOfPhase((phase) => !state.hiddenPhases.includes(phase));
  const spans = new Uint32Array(count);
  let found = 0;
  yield* inChunks(count, (first, last) => {
    for (let span = first; span < last; span++)
      if (start[span] <= to && end[span] >= from && isShown[style[span]]) spans[found++] = span;
  });
  return spans.subarray(0, found);
}

/**
 * @param {Trace} trace
 * @param {number} span
 */
export function timeCells(trace, span) {
  if (trace.sourceOf(span).untimed) return ["–", "–"];
  const duration = trace.has(span, INSTANT) ? "–" : formatDuration(trace.durationOf(span));
  return [formatTime(trace.times.start[span], 1, trace.summary.lengthNs), duration];
}

/**
 * A span's title for a cell or a link.
 * @param {Trace} trace
 * @param {number} span
 */
export function titleCell(trace, span) {
  const [title, short] = [titleOf(trace, span), shortTitlesOf(trace)];
  return short.has(title) ? cuttable(title, short) : title;
}

/**
 * @param {import("./matches.js").Stepper} stepper
 * @returns {Job<HTMLElement>}
 */
export function* spanList(stepper) {
  const { trace, timeline } = stepper;
  const { matches } = state;
  const spans = matches?.spans ?? (yield* spansIn(trace, state));
  if (!matches) yield* sortByStart(spans, trace.times);
  const columns = ["Start", "Duration", "Name", "Phase", "Lane", "Detail"].map((title, i) => ({
    title,
    isText: i > 1,
  }));

  /** @param {number} span */
  function rowOf(span) {
    const { title, process } = trace.trackOf(span);
    const rank = process && process.rank >= 0 && `Rank ${process.rank}`;
    return {
      cells: [
        ...timeCells(trace, span),
        titleCell(trace, span),
        trace.phaseOf(span).name,
        [rank, trace.engineOf(span)?.title, title].filter(Boolean).join(" · "),
        trace.textOf(span, "detail") || trace.textOf(span, "reason"),
      ],
      key: `span-${span}`,
      isCurrent: span === state.span,
      choose() {
        timeline.guide.showSpan(span);
        update({ listFrom: -1 });
      },
    };
  }

  const isPaged = state.listFrom >= 0 && state.listFrom < spans.length;
  const current = isPaged ? state.listFrom : Math.max(0, spans.indexOf(state.span));
  const first = current - (current % PAGE_ROWS);
  const end = Math.min(first + PAGE_ROWS, spans.length);
  const caption = el(
    "p",
    { className: "caption" },
    el("b", {}, matches?.title ?? "In view"),
    muted(counted(spans.length, "span")),
    spans.length > PAGE_ROWS && muted(`rows ${formatCount(first + 1)} to ${formatCount(end)}`),
    first > 0 && link("Earlier", () => update({ listFrom: first - PAGE_ROWS })),
    end < spans.length && link("Later", () => update({ listFrom: end })),
    matches && link("Clear", () => stepper.clear()),
  );
  return el(
    "div",
    {},
    caption,
    end > first && grid(columns, Array.from(spans.subarray(first, end), rowOf)),
  );
}
