// The search box, and stepping through what a search or a finding has matched.
import { byId } from "./dom.js";
import { formatCount } from "./format.js";
import { bisect, sortByStart } from "./order.js";
import { search } from "./search.js";
import { flush, onFrame, state, update } from "./state.js";
import { mainSpan } from "./works.js";

const TYPING_PAUSE_MS = 150;

export class Stepper {
  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.trace = timeline.trace;
    this.box = /** @type {HTMLInputElement} */ (byId("search"));
    /** Which match was last stepped to, or -1. */
    this.position = -1;
    this.searched = "";
    let timer = 0;
    this.box.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.takeQuery(), TYPING_PAUSE_MS);
    };
    this.box.onkeydown = (event) => {
      if (event.key === "Escape") this.box.blur();
      if (event.key !== "Enter") return;
      clearTimeout(timer);
      this.takeQuery();
      this.step(event.shiftKey ? -1 : 1);
    };
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
    onFrame(() => {
      if (state.query !== this.searched) this.runQuery();
      this.showCount();
    });
  }

  takeQuery() {
    if (this.box.value.trim() === state.query) return;
    update({ query: this.box.value.trim(), tab: this.box.value.trim() ? "list" : state.tab });
    flush();
  }

  runQuery() {
    const { query } = state;
    this.searched = query;
    if (this.box.value.trim() !== query) this.box.value = query;
    if (query) this.setMatches(`Matches for “${query}”`, search(this.trace, query), []);
    else update({ matches: null });
  }

  /**
   * @param {string} title
   * @param {Uint32Array} spans
   * @param {import("./lists.js").Mark[]} marks
   */
  setMatches(title, spans, marks) {
    sortByStart(spans, this.trace.times);
    this.position = -1;
    update({ matches: { title, spans, marks } });
  }

  clear() {
    this.box.value = this.searched = "";
    update({ query: "", matches: null });
  }

  get count() {
    return state.matches ? state.matches.marks.length + state.matches.spans.length : 0;
  }

  showCount() {
    const total = formatCount(this.count);
    const place =
      this.position < 0 ? `${total} found` : `${formatCount(this.position + 1)} of ${total}`;
    byId("match-count").textContent = state.matches ? place : "";
    byId("steps").hidden = !this.count;
  }

  /**
   * The first step goes to the first match in or after the view.
   * @param {1 | -1} direction
   */
  step(direction) {
    if (!state.matches || !this.count) return;
    const { spans, marks } = state.matches;
    const { start } = this.trace.times;
    const first = marks.length ? 0 : bisect(0, spans.length, (i) => start[spans[i]] < state.from);
    const next = this.position < 0 ? first + Math.min(direction, 0) : this.position + direction;
    this.goTo((next + this.count) % this.count);
  }

  /** @param {number} position among the marks, and then the spans */
  goTo(position) {
    if (!state.matches) return;
    const { spans, marks } = state.matches;
    this.position = position;
    if (position < marks.length) this.timeline.revealMark(marks[position]);
    else this.timeline.reveal(spans[position - marks.length]);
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
  showFinding({ kind, code, statements }) {
    const { trace } = this;
    const marks = trace.lists.marks.filter((mark) => mark.finding === kind);
    const spans = trace.spansWith(trace.lists.styles.finding.map((own) => Number(own === kind)));
    // A statement about a process that has a mark is about that mark.
    const marked = new Set(marks.map(({ context }) => trace.lists.contexts[context].process));
    const stated = statements.flatMap(({ span }) =>
      span === null || marked.has(trace.contextOf(span).process) ? [] : mainSpan(trace, span),
    );
    this.clear();
    this.setMatches(
      `Finding ${code}`,
      spans.length ? spans : Uint32Array.from(new Set(stated)),
      marks,
    );
    this.goTo(0);
  }
}
