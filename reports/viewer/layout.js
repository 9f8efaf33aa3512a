// Stacks the plots, groups and tracks as bands, and finds those that are scrolled into view.
import { Lanes } from "./lanes.js";
import { bisect } from "./order.js";
import { PHASES } from "./phases.js";
import { busyPlot, seriesPlot } from "./plots.js";

/** Heights in pixels. */
const HEADING = 22;
const PLOT = 36;
const MAIN_ROW = 20;
const MINOR_ROW = 15;
const THIN_ROW = 6;
export const TRACK_PADDING = 3;

/** More plots than this, or than two beside a log, would push the lanes off the first screen. */
const MAX_OPEN_PLOTS = 6;
const MAX_ROWS = 6;
const MAX_TALL_ROWS = 256;
/** Tracks with this many spans in all are packed at once, so that the scroll bar is steady. */
const EAGER_SPANS = 300000;

/**
 * A band shows one of a group's heading, a plot, a track or a lane's marks.
 * @typedef {object} Band
 * @property {number} top
 * @property {number} height
 * @property {import("./lanes.js").Group} [heading]
 * @property {import("./plots.js").Plot} [plot]
 * @property {import("./lanes.js").Lane} [lane]
 * @property {boolean} [startsLane]
 * @property {Track} [track]
 *
 * @typedef {import("./track.js").Track} Track
 */

/** @param {Track} track */
export function rowHeight({ phase, rows, isTall }) {
  if (PHASES[phase].isMain) return rows.length <= 3 ? MAIN_ROW : MINOR_ROW;
  return isTall || rows.length <= 2 ? MINOR_ROW : THIN_ROW;
}

/**
 * @param {Band} band
 * @param {number} row
 */
export function rowTop({ top, track }, row) {
  return top + TRACK_PADDING + (track ? row * rowHeight(track) : 0);
}

/** @param {Track} track */
function trackHeight(track) {
  const rowsHeight = Math.max(track.rows.length, 1) * rowHeight(track);
  return Math.max(rowsHeight, MINOR_ROW) + 2 * TRACK_PADDING;
}

/** @param {Track} track */
const pack = (track) => track.pack(track.isTall ? MAX_TALL_ROWS : MAX_ROWS);

export class Layout {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.seriesPlots = trace.series.filter(({ times }) => times.length).map(seriesPlot);
    /** @type {import("./plots.js").Plot | null} */
    this.busy = null;
    /** @type {import("./lanes.js").Group} */
    this.plotGroup = {
      title: `Counters (${this.seriesPlots.length})`,
      lanes: [],
      isOpen:
        !trace.count ||
        this.seriesPlots.length <= (trace.lists.engines.length ? MAX_OPEN_PLOTS : 2),
    };
    /** @type {Map<boolean, Lanes>} by whether they are contexts */
    this.views = new Map();
    /** @type {Times | null} those that the views were made from */
    this.times = null;
    this.byContext = false;
    /** @type {string[]} */
    this.hiddenPhases = [];
    /** @type {Band[]} */
    this.bands = [];
    this.height = 0;
  }

  get lanes() {
    return /** @type {Lanes} */ (this.views.get(this.byContext));
  }

  /**
   * @param {{byContext: boolean, hiddenPhases: string[]}} choices
   * @param {number} room the height of the screen for the bands
   */
  choose({ byContext, hiddenPhases }, room) {
    const before = this.views.get(byContext);
    if (this.times !== this.trace.times) {
      this.times = this.trace.times;
      this.views.clear();
      this.busy = busyPlot(this.trace);
    }
    this.byContext = byContext;
    this.hiddenPhases = hiddenPhases;
    if (!this.views.has(byContext)) {
      this.views.set(byContext, new Lanes(this.trace, !byContext));
      if (before) this.lanes.openLike(before);
      else this.openWhatFits(room);
    }
    this.stack();
    let budget = EAGER_SPANS;
    for (const { track } of this.bands)
      if (track && (budget -= track.spans.length + 100) >= 0 && !track.rows.length) pack(track);
    this.stack();
  }

  /**
   * Opens the first lane, and as many after it as still leave every lane on the screen.
   * @param {number} room
   */
  openWhatFits(room) {
    for (const [i, lane] of [...this.lanes.byNumber.values()].entries()) {
      lane.isOpen = true;
      this.stack();
      this.between(0, room);
      if (this.height <= room) continue;
      lane.isOpen = i === 0;
      return;
    }
  }

  /** @param {boolean} isOpen */
  openAll(isOpen) {
    for (const lane of this.lanes.byNumber.values()) lane.isOpen = isOpen;
    if (isOpen)
      for (const group of [this.plotGroup, ...this.lanes.groups.values()]) group.isOpen = true;
    this.stack();
  }

  /** Works out the bands anew, after something has opened, closed or changed its height. */
  stack() {
    this.bands = [];
    this.height = 0;
    if (this.busy) this.add({ height: PLOT, plot: this.busy });
    if (this.seriesPlots.length > 1) this.add({ height: HEADING, heading: this.plotGroup });
    if (this.plotGroup.isOpen)
      for (const plot of this.seriesPlots) this.add({ height: PLOT, plot });
    for (const heading of this.lanes.groups.values()) {
      this.add({ height: HEADING, heading });
      if (heading.isOpen) for (const lane of heading.lanes) this.addLane(lane);
    }
  }

  /** @param {Omit<Band, "top">} band */
  add(band) {
    this.bands.push({ ...band, top: this.height });
    this.height += band.height;
  }

  /** @param {import("./lanes.js").Lane} lane */
  shownTracks(lane) {
    return lane.tracks.filter(({ phase }) => !this.hiddenPhases.includes(phase));
  }

  /** @param {import("./lanes.js").Lane} lane */
  addLane(lane) {
    const tracks = this.shownTracks(lane).slice(0, lane.isOpen ? undefined : 1);
    if (lane.marks.length) this.add({ height: HEADING, lane, startsLane: true });
    tracks.forEach((track, i) =>
      this.add({ height: trackHeight(track), lane, track, startsLane: !i && !lane.marks.length }),
    );
  }

  /**
   * The bands from `top` to `bottom`, with their tracks packed.
   * @param {number} top
   * @param {number} bottom
   * @returns {Band[]}
   */
  between(top, bottom) {
    const { bands } = this;
    const first = bisect(0, bands.length, (i) => bands[i].top + bands[i].height <= top);
    const found = [];
    let growth = 0;
    for (let i = first; i < bands.length && bands[i].top + growth < bottom; i++) {
      const { track, height } = bands[i];
      if (track && !track.rows.length) pack(track);
      if (track) growth += trackHeight(track) - height;
      found.push(bands[i]);
    }
    if (!growth) return found;
    this.stack();
    return this.between(top, bottom);
  }

  /** @param {Track} track */
  toggleTall(track) {
    track.isTall = !track.isTall;
    pack(track);
    this.stack();
  }

  /**
   * Opens whatever hides a span's track.
   * @param {number} span
   */
  open(span) {
    const lane = this.lanes.ofSpan(span);
    lane.group.isOpen = true;
    lane.isOpen ||= this.shownTracks(lane)[0]?.phase !== this.trace.phaseOf(span);
    this.stack();
  }

  /**
   * Gives a span's track more rows if other spans cover it.
   * @param {number} span
   */
  uncover(span) {
    const track = this.locate(span)?.track;
    const last = track?.rows.at(-1);
    if (!track?.overflows || track.isTall || !last || last.find(span) < 0) return;
    const { start } = this.trace.times;
    const around = last.touching({ from: start[span], to: start[span] }, 3);
    const covers = (/** @type {number} */ other) =>
      other !== span && (start[other] === start[span] || this.trace.times.end[other] > start[span]);
    if (around.some(covers)) this.toggleTall(track);
  }

  /**
   * Where a span is drawn; null if its track is hidden.
   * @param {number} span
   */
  locate(span) {
    const phase = this.trace.phaseOf(span);
    const track = this.lanes.ofSpan(span).tracks.find((other) => other.phase === phase);
    if (track && !track.rows.length) {
      pack(track);
      this.stack();
    }
    const band = this.bands.find((other) => other.track === track);
    if (!band || !track) return null;
    const row = track.rows.findIndex((other) => other.find(span) >= 0);
    return { track, top: rowTop(band, row), height: rowHeight(track) - 1 };
  }
}
