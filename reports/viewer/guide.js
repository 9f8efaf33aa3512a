// Takes the reader to things: a span, a mark, a lane, or whatever a row of a table is about.
import { rememberPlace } from "./fragment.js";
import { finish } from "./jobs.js";
import { keyOfProcess, keyOfTrack, viewsOf } from "./lanes.js";
import { state, update } from "./state.js";
import { frame, keepInView, moveView, wholeView } from "./view.js";
import { extentOfSpans, spansOfWork } from "./works.js";

/** A revealed span is zoomed to unless it already takes between these shares of the view. */
const LEAST_SHARE = 0.01;
const GREATEST_SHARE = 0.9;
const NEIGHBOURS = 12;
/** The share of the trace that is shown around a time with no duration. */
const MOMENT_SHARE = 0.001;

/** An empty `top` has the timeline scroll to the subject. */
export const NO_SUBJECT = { span: -1, mark: -1, lane: "" };

export class Guide {
  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.trace = timeline.trace;
    /** Whether the view is to follow the selection to where other times put it. */
    this.followsSelection = false;
  }

  /**
   * Frames a moment with a few spans of a layer around it, for things with no length.
   * @param {import("./layer.js").Layer | undefined} layer
   * @param {number} time
   */
  frameMoment(layer, time) {
    const { start } = this.trace.times;
    if (layer && !layer.maxRows) finish(this.timeline.layout.pack({ layer }));
    const row = layer?.rows[0];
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
  showSpan(span, alwaysZoom = false) {
    const { trace } = this;
    const [from, to] = [trace.times.start[span], trace.times.end[span]];
    const phase = trace.phaseOf(span);
    if (state.hiddenPhases.includes(phase.name))
      update({ hiddenPhases: state.hiddenPhases.filter((other) => other !== phase.name) });
    update({ ...NO_SUBJECT, span, top: "" });
    const width = state.to - state.from;
    const share = (to - from) / width;
    const { layers } = this.timeline.layout.lanes.ofSpan(span);
    if (from === to)
      this.frameMoment(
        layers.find((layer) => layer.phase === phase),
        from,
      );
    else if (alwaysZoom || share < LEAST_SHARE || share > GREATEST_SHARE) frame({ from, to }, 2);
    else if (from < state.from || to > state.to)
      moveView((from + to - width) / 2, (from + to + width) / 2);
  }

  /**
   * Shows a span in a way that the browser's Back undoes.
   * @param {number} span
   */
  visit(span) {
    rememberPlace();
    this.showSpan(span);
  }

  /** @param {import("./lists.js").Mark} mark */
  showMark(mark) {
    update({ ...NO_SUBJECT, mark: this.trace.lists.marks.indexOf(mark), top: "" });
    this.frameMoment(this.timeline.layout.lanes.ofMark(mark).layers[0], mark.time);
  }

  /**
   * Shows the time that the spans in some places cover, or the whole trace if there are none.
   * @param {(place: number) => boolean} isWanted
   */
  framePlaces(isWanted) {
    const { count, place, lists, times } = this.trace;
    const wanted = Uint8Array.from(lists.places.track, (_, number) => Number(isWanted(number)));
    let [from, to] = [Infinity, -Infinity];
    for (let span = 0; span < count; span++) {
      if (!wanted[place[span]]) continue;
      if (times.start[span] < from) from = times.start[span];
      if (times.end[span] > to) to = times.end[span];
    }
    if (from <= to) frame({ from, to }, 0.05);
    else update(wholeView(this.trace));
  }

  /** @param {import("./lanes.js").Lane[]} lanes of the view that is shown */
  frameLanes(lanes) {
    const { byNumber, laneOfPlace } = this.timeline.layout.lanes;
    const keys = new Set(lanes.map(({ key }) => key));
    this.framePlaces((place) => keys.has(byNumber.get(laneOfPlace[place])?.key ?? ""));
  }

  /**
   * Marks a track's lane, in a view that has it.
   * @param {number} track
   */
  showTrack(track) {
    const lane = keyOfTrack(track);
    const isShown = this.timeline.layout.lanes.ofKey(lane).length > 0;
    const other = this.trace.lists.tracks[track].kind === "engine" ? "engines" : "contexts";
    update({ ...NO_SUBJECT, lane, top: "", view: isShown ? state.view : other });
  }

  /**
   * Marks a rank's row, or else the lanes of a process.
   * @param {number} process
   */
  showProcess(process) {
    const hasRow =
      this.trace.lists.processes[process].rank >= 0 && viewsOf(this.trace).includes("ranks");
    update({
      ...NO_SUBJECT,
      lane: keyOfProcess(process),
      top: "",
      view: hasRow ? "ranks" : "contexts",
    });
  }

  /**
   * A stretch on a lane, such as a gap, is shown rather than the work that goes with it.
   * @param {import("./subjects.js").Subject} subject
   * @param {boolean} isAboutPhase whether only the span matters, and not the rest of its work
   */
  showSubject({ span, track, process, stretch }, isAboutPhase = false) {
    const { trace } = this;
    const { places, tracks } = trace.lists;
    const hasLane = track >= 0 || process >= 0;
    rememberPlace();
    update({ ...NO_SUBJECT, range: stretch && stretch.to > stretch.from ? stretch : null });
    if (span >= 0 && !(stretch && hasLane)) {
      this.showSpan(span);
      const whole = extentOfSpans(trace.times, spansOfWork(trace, span));
      if (!isAboutPhase && whole.to - whole.from > trace.durationOf(span)) frame(whole);
    } else if (track >= 0) {
      this.showTrack(track);
      if (!stretch)
        this.framePlaces(
          (place) => places.track[place] === track || places.engine[place] === track,
        );
    } else if (process >= 0) {
      this.showProcess(process);
      if (!stretch)
        this.framePlaces((place) => tracks[places.track[place]].process?.number === process);
    }
    if (state.range) frame(state.range);
    else if (stretch && state.span < 0) {
      const reach = MOMENT_SHARE * trace.summary.lengthNs;
      moveView(stretch.from - reach, stretch.from + reach);
    }
  }

  /** Switches between the repaired and the recorded times, with the selection kept in sight. */
  switchTimes() {
    this.followsSelection = state.span >= 0;
    update({ raw: !state.raw, top: state.span >= 0 ? "" : state.top });
  }

  /** For when other times have been put on show. */
  followTimes() {
    if (this.followsSelection && state.span >= 0)
      keepInView(extentOfSpans(this.trace.times, [state.span]));
    this.followsSelection = false;
  }
}
