// The timeline as a whole: follows the state, scrolls the bands, and has each part drawn.
import { drawAxis } from "./axis.js";
import { bandLabel } from "./band_labels.js";
import { readTheme } from "./colours.js";
import { byId, canvasById } from "./dom.js";
import { Guide } from "./guide.js";
import { Runner, finish } from "./jobs.js";
import { Layout } from "./layout.js";
import { Overlay } from "./overlay.js";
import { Painter } from "./painter.js";
import { pathsOf } from "./path.js";
import { paintPaths } from "./path_painter.js";
import { Scenes } from "./scene.js";
import { selectionOf } from "./selection.js";
import { Stage } from "./stage.js";
import { derive, onFrame, state, update } from "./state.js";
import { setLimits } from "./view.js";

/** How much of the lane under a mark or a title is brought into view with it, in pixels. */
const UNDER_TITLE = 100;

/**
 * What is in view.
 * @typedef {object} Frame
 * @property {Scale} scale
 * @property {import("./layout.js").Band[]} bands
 * @property {number} scrollTop
 * @property {number} height
 *
 * @typedef {import("./lanes.js").Lanes} Lanes
 */

export class Timeline {
  /**
   * @param {Trace} trace
   * @param {import("./colours.js").Colours} colours
   */
  constructor(trace, colours) {
    this.trace = trace;
    this.scroller = byId("lanes");
    this.scenes = new Scenes(trace, colours);
    this.runner = new Runner();
    /** @type {Layout} made in the first frame */
    this.layout;
    /** @type {Lanes | null} lanes that have been worked out, and are yet to be shown */
    this.arrived = null;
    this.guide = new Guide(this);
    this.painter = new Painter(trace, colours, canvasById("picture"));
    this.stage = new Stage(trace, byId("stage"));
    this.theme = readTheme();
    /** @type {Frame} */
    this.frame = { scale: { from: 0, to: 1, width: 1 }, bands: [], scrollTop: 0, height: 1 };
    /** @type {import("./selection.js").Selection | null} */
    this.selection = null;
    /** @type {import("./lanes.js").Lane[]} those that state.lane names */
    this.chosenLanes = [];
    /** @type {import("./path.js").Path[]} those that state.path names */
    this.paths = [];
    this.scroller.addEventListener("scroll", () => this.hasMoved() && update());
    new ResizeObserver(() => this.hasMoved() && update()).observe(this.scroller);
    onFrame((changed) => this.follow(changed));
  }

  measure() {
    const { scrollTop, clientWidth, clientHeight } = this.scroller;
    const width = Math.max(1, clientWidth - byId("picture").offsetLeft);
    return { width, height: Math.max(1, clientHeight), scrollTop: Math.round(scrollTop) };
  }

  hasMoved() {
    const { width, height, scrollTop } = this.measure();
    const drawn = this.frame;
    return width !== drawn.scale.width || height !== drawn.height || scrollTop !== drawn.scrollTop;
  }

  /**
   * Until the lanes for another view or other times are worked out, the old ones stay on show.
   * @returns {Job<Lanes>}
   */
  *prepare() {
    const lanes = yield* this.scenes.lanesFor(state);
    const layers = new Map(
      [...lanes.byNumber.values()].flatMap(({ layers }) => layers.map((own) => [own.key, own])),
    );
    for (const { layer, isRankRow } of this.frame.bands)
      yield* this.layout.pack({ layer: layers.get(layer?.key ?? ""), isRankRow });
    return lanes;
  }

  /** @param {Parameters<import("./state.js").Listener>[0]} changed */
  follow(changed) {
    // A path is made of the repaired times. Its strip takes room from the lanes.
    if (changed("path", "raw")) this.paths = pathsOf(this.trace, state.raw ? "" : state.path);
    byId("path").hidden = !this.paths.length;
    const { height, scrollTop } = this.measure();
    const hasMoved = this.hasMoved();
    if (!this.layout) this.layout = new Layout(this.trace, (this.arrived = finish(this.prepare())));
    else if (changed("raw", "view")) this.startLanes();
    const { layout, arrived } = this;
    if (state.top && !changed("top") && scrollTop !== this.frame.scrollTop)
      derive({ top: layout.anchorAt(scrollTop) });
    if (arrived) this.takeLanes(arrived);
    if (changed("isDark")) this.theme = readTheme();
    if (changed("span", "times"))
      this.selection = state.span < 0 ? null : selectionOf(layout.lanes.scene, state.span);
    if (arrived || changed("lane"))
      this.chosenLanes = state.lane ? layout.lanes.ofKey(state.lane) : [];
    const isRestacked = arrived || changed("folds", "hiddenPhases") || height !== layout.room;
    if (isRestacked) layout.choose(state, height);
    const isAffected = changed(
      "from",
      "to",
      "top",
      "span",
      "mark",
      "lane",
      "range",
      "path",
      "isDark",
    );
    if (isRestacked || isAffected || hasMoved) this.draw(this.scroll());
  }

  startLanes() {
    let isThisFrame = true;
    this.runner.start(this.prepare(), (lanes) => {
      this.arrived = lanes;
      if (!isThisFrame) update();
    });
    isThisFrame = false;
  }

  /** @param {Lanes} lanes */
  takeLanes(lanes) {
    const { times, limits } = lanes.scene;
    this.arrived = null;
    this.layout.lanes = lanes;
    this.trace.times = times;
    setLimits(limits);
    derive({ times });
    this.guide.followTimes();
  }

  /**
   * Unfolds what hides the subject, and returns a function that tells where it is.
   * @returns {() => {top: number, height: number} | null | undefined}
   */
  uncoverSubject() {
    const { layout } = this;
    if (state.span >= 0) {
      // A path runs through the other layers of the lane too.
      const lane = layout.lanes.ofSpan(state.span);
      if (this.paths.length && lane.track?.kind !== "engine") layout.unfold(lane);
      layout.uncover(state.span);
      return () => layout.locate(state.span);
    }
    const mark = this.trace.lists.marks[state.mark];
    const lane = mark ? layout.lanes.ofMark(mark) : this.chosenLanes[0];
    if (!lane) return () => ({ top: 0, height: 0 });
    layout.unfold(lane.group);
    if (mark && !lane.track) layout.unfold(lane);
    return () => {
      const band = layout.bands.find((other) => other.lane === lane);
      const height = band?.isRankRow
        ? band.height
        : Math.min(UNDER_TITLE, layout.height - (band?.top ?? 0));
      return band && { top: band.top, height };
    };
  }

  /** Where to scroll to see the subject: nowhere, if it is in sight. */
  topForSubject() {
    const { scrollTop, height } = this.measure();
    const locate = this.uncoverSubject();
    let place = locate();
    if (!place || (place.top >= scrollTop && place.top + place.height <= scrollTop + height))
      return scrollTop;
    // The layers just above it grow when they are packed, and push it down.
    let top = NaN;
    for (; place && place.top !== top; place = locate())
      this.layout.between((top = place.top) - height / 3, top);
    return Math.max(0, Math.round(top - height / 3));
  }

  /** Scrolls to where the state says, completes the state with the outcome, and returns what is in view. */
  scroll() {
    const { layout } = this;
    const { width, height, scrollTop: before } = this.measure();
    const isSettled = !this.runner.isRunning;
    // Drawing an arrow to a layer packs it, which moves the bands below it.
    for (const { span } of this.selection?.arrows ?? []) layout.locate(span);
    const wanted = !isSettled
      ? before
      : state.top
        ? (layout.topOf(state.top) ?? before)
        : this.topForSubject();
    layout.between(wanted, wanted + height);
    const scrollTop = Math.max(0, Math.min(wanted, layout.height - height));
    const bands = layout.between(scrollTop, scrollTop + height);
    byId("lanes-extent").style.height = `${Math.max(layout.height, height)}px`;
    if (scrollTop !== before) this.scroller.scrollTop = scrollTop;
    const folds = [...layout.folds];
    if (isSettled)
      derive({
        top: layout.anchorAt(scrollTop),
        folds: String(folds) === String(state.folds) ? state.folds : folds,
      });
    return { scale: { from: state.from, to: state.to, width }, bands, scrollTop, height };
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { scale, bands, height } = frame;
    const isResized = scale.width !== this.frame.scale.width;
    this.frame = frame;
    byId("timeline").style.setProperty("--plot-width", `${scale.width}px`);
    byId("viewport").style.height = `${height}px`;
    const gridLines = drawAxis(scale, this.trace.summary.durationNs !== null);
    this.painter.paint(frame, gridLines, this.theme);
    if (this.paths.length) paintPaths(this.painter, this);
    this.painter.raster.show();
    this.stage.draw(
      frame,
      this.painter.labels,
      (band) => bandLabel(this.guide, band, this.chosenLanes),
      isResized,
    );
    const overlay = new Overlay(this.layout, canvasById("overlay"), frame, this.theme);
    if (state.range) overlay.drawRange(state.range, this.chosenLanes);
    for (const band of bands) {
      overlay.drawOutliers(band);
      overlay.drawMarks(band);
    }
    byId("legend-outlier").classList.toggle("unused", !overlay.hasOutliers);
    overlay.drawFlags(this.painter.flags);
    if (this.selection) overlay.drawSelection(this.selection);
  }
}
