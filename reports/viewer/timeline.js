// The timeline as a whole: scrolls the bands, has each layer drawn, and brings things into view.
import { drawAxis } from "./axis.js";
import { readTheme } from "./colours.js";
import { byId, canvasById } from "./dom.js";
import { Layout } from "./layout.js";
import { Overlay } from "./overlay.js";
import { Painter } from "./painter.js";
import { Stage } from "./stage.js";
import { onFrame, state, update } from "./state.js";
import { frame, moveView, setLimits } from "./view.js";
import { linksOf, mainSpan, spansOfWork } from "./works.js";

/** A revealed span is zoomed to unless it already takes between these shares of the view. */
const LEAST_SHARE = 0.01;
const GREATEST_SHARE = 0.9;
const NEIGHBOURS = 12;
/** How much of the lane under a mark is brought into view with it, in pixels. */
const UNDER_MARK = 100;
const MAX_OUTLINES = 50;

/**
 * What is in view.
 * @typedef {object} Frame
 * @property {Scale} scale
 * @property {import("./layout.js").Band[]} bands
 * @property {number} scrollTop
 * @property {number} height
 *
 * @typedef {ReturnType<typeof selectionOf>} Selection
 */

/**
 * @param {Trace} trace
 * @param {number} span
 */
function selectionOf(trace, span) {
  const siblings = spansOfWork(trace, span).filter(
    (other) => Math.abs(other - span) < MAX_OUTLINES,
  );
  return { span, siblings, main: mainSpan(trace, span), links: linksOf(trace, span) };
}

export class Timeline {
  /**
   * @param {Trace} trace
   * @param {import("./colours.js").Colours} colours
   */
  constructor(trace, colours) {
    this.trace = trace;
    this.scroller = byId("lanes");
    this.layout = new Layout(trace);
    this.painter = new Painter(trace, colours, canvasById("picture"));
    this.stage = new Stage(this.layout, byId("stage"));
    this.theme = readTheme();
    /** @type {Frame} */
    this.frame = { scale: { from: 0, to: 1, width: 1 }, bands: [], scrollTop: 0, height: 1 };
    /** @type {Selection | null} */
    this.selection = null;
    this.scroller.addEventListener("scroll", () => this.redrawIfMoved());
    for (const id of ["expand", "collapse"])
      byId(id).onclick = () => {
        this.layout.openAll(id === "expand");
        update();
      };
    new ResizeObserver(() => this.redrawIfMoved()).observe(this.scroller);
    onFrame((changed) => {
      if (changed("isDark")) this.theme = readTheme();
      if (changed("raw")) {
        trace.chooseTimes(state.raw);
        setLimits(trace);
      }
      if (changed("raw", "byContext", "hiddenPhases"))
        this.layout.choose(state, this.measure().height);
      if (changed("byContext")) this.scrollTo(0);
      if (changed("span")) this.selection = state.span < 0 ? null : selectionOf(trace, state.span);
      if (changed("span", "byContext") && state.span >= 0) this.scrollToSpan(state.span);
      this.draw();
    });
  }

  measure() {
    const { scrollTop, clientWidth, clientHeight } = this.scroller;
    const width = Math.max(1, clientWidth - byId("picture").offsetLeft);
    return { width, height: Math.max(1, clientHeight), scrollTop: Math.round(scrollTop) };
  }

  redrawIfMoved() {
    const { width, height, scrollTop } = this.measure();
    const drawn = this.frame;
    if (width !== drawn.scale.width || height !== drawn.height || scrollTop !== drawn.scrollTop)
      update();
  }

  draw() {
    const { width, height, scrollTop } = this.measure();
    const scale = { from: state.from, to: state.to, width };
    const bands = this.layout.between(scrollTop, scrollTop + height);
    this.frame = { scale, bands, scrollTop, height };
    byId("lanes-extent").style.height = `${Math.max(this.layout.height, height)}px`;
    byId("timeline").style.setProperty("--plot-width", `${width}px`);
    byId("viewport").style.height = `${height}px`;
    const gridLines = drawAxis(scale, this.trace.summary.durationNs !== null);
    this.painter.paint(this.frame, gridLines, this.theme);
    this.stage.draw(this.frame, this.painter.labels);
    const overlay = new Overlay(this.layout, canvasById("overlay"), this.frame, this.theme);
    if (state.range) overlay.drawRange(state.range);
    for (const band of bands) {
      overlay.drawOutliers(band);
      overlay.drawMarks(band);
    }
    byId("legend-outlier").hidden = !overlay.hasOutliers;
    overlay.drawFlags(this.painter.flags);
    if (this.selection) overlay.drawSelection(this.selection);
  }

  /** @param {number} top */
  scrollTo(top) {
    byId("lanes-extent").style.height = `${this.layout.height}px`;
    this.scroller.scrollTop = top;
  }

  /** @param {() => {top: number, height: number} | null | undefined} locate */
  scrollIntoView(locate) {
    const { scrollTop, height } = this.measure();
    let place = locate();
    if (!place || (place.top >= scrollTop && place.top + place.height <= scrollTop + height))
      return;
    // The tracks just above it grow when they are packed, and push it down.
    for (let top = NaN; place && place.top !== top; place = locate()) {
      top = place.top;
      this.layout.between(top - height / 3, top);
      this.scrollTo(top - height / 3);
    }
  }

  /** @param {number} span */
  scrollToSpan(span) {
    this.layout.open(span);
    this.scrollIntoView(() => this.layout.locate(span));
  }

  /**
   * The stretch around a moment that holds a few spans of a track, for things with no length.
   * @param {import("./track.js").Track | undefined} track
   * @param {number} time
   */
  frameMoment(track, time) {
    const { start } = this.trace.times;
    const row = track?.rows[0];
    const at = row?.seek(time) ?? 0;
    const near = row?.spans.subarray(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS) ?? [];
    const distances = Float64Array.from(near, (span) => Math.abs(start[span] - time));
    const sorted = distances.filter(Boolean).sort();
    const reach = 3 * (sorted[1] ?? sorted[0] ?? (state.to - state.from) / 6);
    moveView(time - reach, time + reach);
  }

  /**
   * Selects a span, and moves the view as little as it takes to see it well.
   * @param {number} span
   */
  reveal(span, alwaysZoom = false) {
    const { trace } = this;
    const [from, to] = [trace.times.start[span], trace.times.end[span]];
    const phase = trace.phaseOf(span);
    if (state.hiddenPhases.includes(phase)) {
      update({ hiddenPhases: state.hiddenPhases.filter((other) => other !== phase) });
      this.layout.choose(state, this.measure().height);
    }
    update({ span });
    this.layout.open(span);
    this.layout.uncover(span);
    this.scrollToSpan(span);
    const width = state.to - state.from;
    const share = (to - from) / width;
    if (from === to) this.frameMoment(this.layout.locate(span)?.track, from);
    else if (alwaysZoom || share < LEAST_SHARE || share > GREATEST_SHARE) frame({ from, to }, 2);
    else if (from < state.from || to > state.to)
      moveView((from + to - width) / 2, (from + to + width) / 2);
  }

  /** @param {import("./lists.js").Mark} mark */
  revealMark(mark) {
    const lane = this.layout.lanes.ofMark(mark);
    lane.group.isOpen = true;
    this.layout.stack();
    this.scrollIntoView(() => {
      const band = this.layout.bands.find((other) => other.lane === lane);
      return band && { top: band.top, height: band.height + UNDER_MARK };
    });
    const { scrollTop, height } = this.measure();
    this.layout.between(scrollTop, scrollTop + height);
    this.frameMoment(lane.tracks[0], mark.time);
  }
}
