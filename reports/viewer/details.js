// The Selection tab: a span's times, owner and arguments, its work's phases, and what it is related to.
import { argumentsOf } from "./arguments.js";
import { CHANGED, INSTANT } from "./blocks.js";
import { el, grid, link, muted } from "./dom.js";
import {
  counted,
  formatCount,
  formatDuration,
  formatTime,
  processTitle,
  uncapitalised,
} from "./format.js";
import { canGoBack } from "./fragment.js";
import { lengthOf } from "./loads.js";
import { QUALITIES } from "./qualities.js";
import { timeCells, titleCell } from "./span_table.js";
import { state, updateEntry } from "./state.js";
import { exactTimes, extentOfSpans, idOf, shortTitlesOf, titleOf } from "./works.js";

const BRIEF_RELATIVES = 3;
/** @type {Record<string, string | undefined>} what a span's reason is, by its phase */
const REASONS = { wait: "Waiter", runnable: "CPU held by" };

/** @typedef {[string, ...import("./dom.js").Child[]]} Fact */

/**
 * Leaves out the facts whose first value is empty.
 * @param {Fact[]} facts
 */
function factList(facts) {
  const known = facts.filter(([, value]) => value);
  return el(
    "dl",
    {},
    ...known.flatMap(([term, ...value]) => [el("dt", {}, term), el("dd", {}, ...value)]),
  );
}

/**
 * Every digit, without separators, so that it can be searched for in the input or the CSV.
 * @param {string} column the CSV's name for it
 * @param {bigint} ns
 */
function exactNs(column, ns) {
  const digits = el("span", {}, String(ns));
  digits.dataset.column = column;
  return el("span", { className: "exact" }, digits, " ns");
}

/**
 * @param {Trace} trace
 * @param {number} span
 * @returns {Fact[]}
 */
function timeFacts(trace, span) {
  if (trace.sourceOf(span).untimed) return [["Time", "Not recorded"]];
  const { start, end, rawStart, rawDuration } = exactTimes(trace, span);
  /** @type {Fact} */
  const fromStart = ["Start in the trace", formatTime(trace.repaired.start[span])];
  if (trace.has(span, INSTANT))
    return [
      ["Duration", "Not recorded"],
      fromStart,
      ["On the input's clock", exactNs("start_ns", start)],
    ];
  const wasChanged = trace.has(span, CHANGED);
  const rounded = (/** @type {bigint} */ ns) => `${formatDuration(Number(ns))} `;
  return [
    ["Duration", rounded(end - start), muted("exactly ", exactNs("duration_ns", end - start))],
    fromStart,
    ["On the input's clock", exactNs("start_ns", start), " to ", exactNs("end_ns", end)],
    ["Recorded start", wasChanged && exactNs("raw_start_ns", rawStart)],
    [
      "Recorded duration",
      wasChanged && rounded(rawDuration),
      muted("exactly ", exactNs("raw_duration_ns", rawDuration)),
    ],
  ];
}

/**
 * @param {Trace} trace
 * @param {number} span
 * @returns {Fact[]}
 */
function ownerFacts(trace, span) {
  const { noun, name, title, process } = trace.trackOf(span);
  const { tracks, places } = trace.lists;
  const engine = trace.engineOf(span);
  return [
    ["Detail", trace.textOf(span, "detail")],
    ["Id", idOf(trace, span)],
    ["Engine", engine?.title, " ", muted(engine?.device)],
    [noun, title === `${noun} ${name}` ? name : title],
    ["From thread", tracks[places.thread[trace.place[span]]]?.title],
    ["Process", process && processTitle(process)],
    ["Input", trace.summary.sources.length > 1 && trace.sourceOf(span).path],
  ];
}

/**
 * A work's phases, and what they add up to.
 * @param {import("./timeline.js").Timeline} timeline
 * @param {import("./selection.js").Selection} selection
 */
function phaseTable({ trace, guide }, { span, spans, siblings }) {
  const runs = spans.filter((other) => trace.phaseOf(other).name === "execute");
  const total = (/** @type {string} */ title, /** @type {number} */ ns) => ({
    cells: [el("b", {}, title), "", el("b", {}, formatDuration(ns)), ""],
  });
  const executedNs = runs.reduce((sum, run) => sum + trace.durationOf(run), 0);
  return grid(
    [
      { title: "Phase", isText: true },
      { title: "Start in the trace" },
      { title: "Duration" },
      { title: "Quality", isText: true },
    ],
    [
      ...siblings.map((other) => ({
        cells: [trace.phaseOf(other).name, ...timeCells(trace, other), trace.qualityOf(other)],
        key: `span-${other}`,
        isCurrent: other === span,
        choose: () => guide.showSpan(other),
      })),
      ...(runs.length > 1
        ? [total(`execute, in ${counted(runs.length, "part")}`, executedNs)]
        : []),
      total("first to last", lengthOf(extentOfSpans(trace.times, spans))),
    ],
  );
}

/**
 * @param {import("./timeline.js").Timeline} timeline
 * @param {[string, import("./selection.js").Relative[]]} related
 * @returns {Fact}
 */
function relativesFact({ trace, guide }, [role, relatives]) {
  const limit = state.more.relatives ?? BRIEF_RELATIVES;
  const { process } = trace.trackOf(state.span);
  const lines = relatives.slice(0, limit).map(({ span, isInferred, heldNs }, i) => {
    const owner = trace.trackOf(span).process;
    const remarks = [
      owner && owner !== process && trace.textOf(span, "name") && processTitle(owner),
      trace.phaseOf(span).depth > 0 && trace.phaseOf(span).name,
      heldNs && `for ${formatDuration(heldNs)}`,
      isInferred && "inferred",
    ];
    const visit = link(titleCell(trace, span), () => guide.visit(span), `${role} ${i}`);
    return el("p", {}, visit, " ", muted(remarks.filter(Boolean).join(" · ")));
  });
  const showMore = () => updateEntry("more", "relatives", 8 * limit);
  const rest = relatives.length - limit;
  return [role, ...lines, rest > 0 && link(`${formatCount(rest)} more`, showMore, `${role} more`)];
}

/** @param {import("./matches.js").Stepper} stepper */
export function selectionDetails(stepper) {
  const { trace, timeline } = stepper;
  const { selection, guide } = timeline;
  if (!selection) return el("p", { className: "muted" }, "Click a span to see its details.");
  const { span, spans, relatives } = selection;
  const [phase, quality, title] = [
    trace.phaseOf(span),
    trace.qualityOf(span),
    titleOf(trace, span),
  ];
  const args = argumentsOf(trace, spans[0]).filter(([, value]) => value !== title);
  const related = factList(Array.from(relatives, (own) => relativesFact(timeline, own)));
  return el(
    "div",
    { id: "details" },
    el(
      "p",
      { className: "caption" },
      el("b", {}, titleCell(trace, span)),
      muted(phase.meaning ? `${phase.name}: ${uncapitalised(phase.meaning)}` : phase.name),
      link("Zoom to it", () => guide.showSpan(span, true)),
      link("Next like it", () => stepper.stepToInstance(1)),
      canGoBack() && link("Back", () => history.back()),
    ),
    el(
      "div",
      { className: "columns" },
      factList([
        ...timeFacts(trace, span),
        ["Quality", el("b", {}, quality), " ", muted(QUALITIES[quality])],
        [REASONS[phase.name] ?? "Reason", trace.textOf(span, "reason")],
      ]),
      factList(ownerFacts(trace, span)),
      relatives.size > 0 && Object.assign(related, { id: "relatives" }),
      spans.length > 1 && phaseTable(timeline, selection),
      args.length > 0 && Object.assign(factList(args), { id: "arguments" }),
    ),
    shortTitlesOf(trace).has(title) && el("p", { className: "full-name" }, title),
  );
}
