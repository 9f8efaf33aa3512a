// The List tab: the matches, or else the spans in view, a page at a time and in time order.
import { INSTANT } from "./blocks.js";
import { el, fill, grid, link, muted } from "./dom.js";
import { counted, formatCount, formatDuration, formatTime } from "./format.js";
import { sortByStart } from "./order.js";
import { state } from "./state.js";
import { titleOf } from "./works.js";

const PAGE_ROWS = 100;

/**
 * The spans of the shown phases that touch a stretch of time, in the order of their works.
 * @param {Trace} trace
 * @param {Stretch} stretch
 */
export function spansIn(trace, { from, to }) {
  const { count, style } = trace;
  const { start, end } = trace.times;
  const isShown = trace.stylesOfPhase((phase) => !state.hiddenPhases.includes(phase));
  const spans = new Uint32Array(count);
  let found = 0;
  for (let span = 0; span < count; span++)
    if (start[span] <= to && end[span] >= from && isShown[style[span]]) spans[found++] = span;
  return spans.subarray(0, found);
}

/**
 * @param {Trace} trace
 * @param {number} span
 */
export function timeCells(trace, span) {
  if (trace.summary.sources[trace.contextOf(span).source].untimed) return ["–", "–"];
  const duration = trace.has(span, INSTANT) ? "–" : formatDuration(trace.durationOf(span));
  return [formatTime(trace.times.start[span], 1, trace.summary.lengthNs), duration];
}

/**
 * @param {import("./matches.js").Stepper} stepper
 */
export function spanList(stepper) {
  const { trace, timeline } = stepper;
  const { matches } = state;
  const spans = matches?.spans ?? spansIn(trace, state);
  if (!matches) sortByStart(spans, trace.times);
  const element = el("div");
  const columns = ["Start", "Duration", "Name", "Phase", "Lane", "Detail"].map((title, i) => ({
    title,
    isText: i > 1,
  }));

  /** @param {number} index */
  function rowOf(index) {
    const span = spans[index];
    const where = [trace.engineOf(span)?.name, trace.contextOf(span).title].filter(Boolean);
    const detail = trace.textOf(span, "detail") || trace.textOf(span, "reason");
    return {
      cells: [
        ...timeCells(trace, span),
        titleOf(trace, span),
        trace.phaseOf(span),
        where.join(" · "),
        detail,
      ],
      isCurrent: span === state.span,
      choose() {
        if (matches) stepper.goTo(matches.marks.length + index);
        else timeline.reveal(span);
        showPage(index - (index % PAGE_ROWS));
      },
    };
  }

  /** @param {number} first */
  function showPage(first) {
    const end = Math.min(first + PAGE_ROWS, spans.length);
    const caption = el(
      "p",
      { className: "caption" },
      el("b", {}, matches?.title ?? "In view"),
      muted(counted(spans.length, "span")),
      spans.length > PAGE_ROWS && muted(`rows ${formatCount(first + 1)} to ${formatCount(end)}`),
      first > 0 && link("Earlier", () => showPage(first - PAGE_ROWS)),
      end < spans.length && link("Later", () => showPage(end)),
      matches && link("Clear", () => stepper.clear()),
    );
    const rows = Array.from({ length: end - first }, (_, i) => rowOf(first + i));
    fill(element, caption, rows.length > 0 && grid(columns, rows));
  }

  const current = Math.max(0, spans.indexOf(state.span));
  showPage(current - (current % PAGE_ROWS));
  return element;
}
