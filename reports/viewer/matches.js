// The search box, and stepping through what a search or a finding has matched.
import { byId } from "./dom.js";
import { formatCount } from "./format.js";
import { rememberPlace } from "./fragment.js";
import { Runner } from "./jobs.js";
import { bisect, sortByStart } from "./order.js";
import { search } from "./search.js";
import { onFrame, state, update, updateEntry } from "./state.js";
import { mainSpan } from "./works.js";

const TYPING_PAUSE_MS = 150;

/** @typedef {import("./state.js").Matches} Matches */

/**
 * @param {Trace} trace
 * @param {Finding} finding
 * @returns {Job<Matches>}
 */
function* matchesOfFinding(trace, { kind, code, statements }) {
  const { styles, tracks } = trace.lists;
  const marks = trace.lists.marks.filter((mark) => mark.finding === kind);
  const spans = yield* trace.spansWith(styles.finding.map((own) => Number(own === kind)));
  // A statement about a process that has a mark is about that mark.
  const marked = new Set(marks.map(({ track }) => tracks[track].process));
  const stated = statements.flatMap(({ span }) =>
    span === null || marked.has(trace.trackOf(span).process) ? [] : mainSpan(trace, span),
  );
  return {
    title: `Finding ${code}`,
    spans: spans.length ? spans : Uint32Array.from(new Set(stated)),
    marks,
  };
}

/**
 * @param {Trace} trace
 * @returns {Job<Matches | null>}
 */
function* matchesOfState(trace) {
  const { query } = state;
  const finding = trace.summary.findings.find(({ code }) => code === state.finding);
  let matches = null;
  if (query)
    matches = { title: `Matches for “${query}”`, spans: yield* search(trace, query), marks: [] };
  else if (finding) matches = yield* matchesOfFinding(trace, finding);
  if (matches) yield* sortByStart(matches.spans, trace.times);
  return matches;
}

/**
 * The span of the same name, or context, and phase that comes next in time; after the last, the first.
 * @param {import("./colours.js").Colours} colours
 * @param {number} span
 * @param {number} direction
 */
function nextInstance(colours, span, direction) {
  const { count, style, lists, times } = colours.trace;
  const { phase } = lists.styles;
  const isBefore = (/** @type {number} */ a, /** @type {number} */ b) =>
    direction * (times.start[a] - times.start[b] || a - b) < 0;
  const [key, ownPhase] = [colours.keyOf(span), phase[style[span]]];
  let [next, first] = [-1, span];
  for (let other = 0; other < count; other++) {
    if (phase[style[other]] !== ownPhase || colours.keyOf(other) !== key) continue;
    if (isBefore(other, first)) first = other;
    if (isBefore(span, other) && (next < 0 || isBefore(other, next))) next = other;
  }
  return next < 0 ? first : next;
}

/**
 * For a pause in typing. The page is busy while a runner waits to start this.
 * @returns {Job<void>}
 */
function* nothing() {
  yield* [];
}

export class Stepper {
  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.trace = timeline.trace;
    this.box = /** @type {HTMLInputElement} */ (byId("search"));
    this.runner = new Runner();
    this.typing = new Runner();
    /** @type {(() => void) | null} a step that was asked for before the matches were known */
    this.pendingStep = null;
    this.box.oninput = () => this.typing.start(nothing(), () => this.takeQuery(), TYPING_PAUSE_MS);
    this.box.onkeydown = (event) => this.pressInBox(event);
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
    onFrame((changed) => {
      if (changed("query") && this.box.value.trim() !== state.query) this.box.value = state.query;
      if (changed("query", "finding", "times")) this.findMatches();
      this.showCount();
    });
  }

  /**
   * Enter and Esc hand the keyboard back to the lanes, where N and Enter go on stepping.
   * @param {KeyboardEvent} event
   */
  pressInBox(event) {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    const step = () => this.step(event.shiftKey ? -1 : 1);
    event.preventDefault();
    if (event.key === "Escape") this.clear();
    else if (this.takeQuery()) this.pendingStep = step;
    else step();
    this.timeline.scroller.focus({ preventScroll: true });
  }

  /** Returns whether the query has changed. */
  takeQuery() {
    const query = this.box.value.trim();
    this.typing.stop();
    if (query === state.query) return false;
    update({ query, finding: "", listFrom: -1, tab: query ? "list" : state.tab });
    updateEntry("scrolls", "list", 0);
    return true;
  }

  findMatches() {
    this.runner.start(matchesOfState(this.trace), (matches) => {
      if (matches !== state.matches) update({ matches });
      const step = this.pendingStep;
      this.pendingStep = null;
      if (step) queueMicrotask(step);
    });
  }

  clear() {
    this.typing.stop();
    this.box.value = "";
    update({ query: "", finding: "", listFrom: -1 });
  }

  get count() {
    return state.matches ? state.matches.marks.length + state.matches.spans.length : 0;
  }

  /** The subject's place among the marks and then the spans that match, or -1. */
  get position() {
    if (!state.matches) return -1;
    const { spans, marks } = state.matches;
    if (state.span < 0) return marks.indexOf(this.trace.lists.marks[state.mark]);
    const { start } = this.trace.times;
    for (let i = this.firstFrom(start[state.span]); start[spans[i]] === start[state.span]; i++)
      if (spans[i] === state.span) return marks.length + i;
    return -1;
  }

  /** @param {number} time */
  firstFrom(time) {
    const spans = state.matches?.spans ?? [];
    return bisect(0, spans.length, (i) => this.trace.times.start[spans[i]] < time);
  }

  showCount() {
    const { position } = this;
    const total = formatCount(this.count);
    const place = position < 0 ? `${total} found` : `${formatCount(position + 1)} of ${total}`;
    byId("match-count").textContent = this.runner.isRunning
      ? "Searching…"
      : state.matches
        ? place
        : "";
    byId("steps").hidden = !this.count;
  }

  /**
   * The first step goes to the first match in or after the view. With no search, a step goes to
   * another instance of the selection.
   * @param {1 | -1} direction
   */
  step(direction) {
    const { matches, span } = state;
    if (this.runner.isRunning) this.pendingStep = () => this.step(direction);
    else if (!matches && span >= 0) this.stepToInstance(direction);
    else if (matches && this.count) {
      const { position } = this;
      const first = matches.marks.length ? 0 : this.firstFrom(state.from);
      const next = position < 0 ? first + Math.min(direction, 0) : position + direction;
      this.goTo((next + this.count) % this.count);
    }
  }

  /** @param {1 | -1} direction */
  stepToInstance(direction) {
    const { guide, painter } = this.timeline;
    guide.showSpan(nextInstance(painter.colours, state.span, direction));
  }

  /** @param {number} position among the marks, and then the spans */
  goTo(position) {
    if (!state.matches || position >= this.count) return;
    const { spans, marks } = state.matches;
    if (position < marks.length) this.timeline.guide.showMark(marks[position]);
    else this.timeline.guide.showSpan(spans[position - marks.length]);
    update({ listFrom: -1 });
  }

  /**
   * Whether a finding has anything on the timeline to lead to.
   * @param {Finding} finding
   */
  canShow({ kind, statements }) {
    const { styles, marks } = this.trace.lists;
    return (
      styles.finding.includes(kind) ||
      marks.some((mark) => mark.finding === kind) ||
      statements.some(({ span }) => span !== null)
    );
  }

  /** @param {Finding} finding */
  showFinding({ code }) {
    rememberPlace();
    if (code === state.finding && !state.query) return this.goTo(0);
    this.clear();
    update({ finding: code });
    this.pendingStep = () => this.goTo(0);
  }
}
