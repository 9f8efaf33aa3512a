// Stacks the plots, groups and layers as bands, and finds those that are scrolled into view.
import { flip, isOpen, keyOfBreakdown } from "./folds.js";
import { finish } from "./jobs.js";
import { hasEngines } from "./lists.js";
import { bisect } from "./order.js";
import { seriesPlots } from "./plots.js";

/** Heights in pixels. */
const HEADING = 22;
const PLOT = 36;
const MAIN_ROW = 20;
const MINOR_ROW = 15;
const THIN_ROW = 6;
const THINNEST_RANK = 3;
/** Enough for a title, but not for labels, which would slow every frame. */
const SCROLLING_RANK = 12;
const PADDING = 3;

/** More plots than this, or than two beside a log, would push the lanes off the first screen. */
const MAX_OPEN_PLOTS = 6;
const MAX_ROWS = 6;
const MAX_TALL_ROWS = 256;
/** Layers with this many spans in all are packed at once, so that the scroll bar is steady. */
const EAGER_SPANS = 300000;

/**
 * A band shows one of a group's heading, a plot, a layer, or a lane's title and marks.
 * @typedef {object} Band
 * @property {string} key
 * @property {number} top
 * @property {number} height
 * @property {import("./lanes.js").Group} [heading]
 * @property {import("./plots.js").Plot} [plot]
 * @property {Lane} [lane]
 * @property {boolean} [startsLane]
 * @property {Layer} [layer]
 * @property {boolean} [isRankRow] whether it is the one row of a folded rank
 *
 * @typedef {import("./lanes.js").Lane} Lane
 * @typedef {import("./layer.js").Layer} Layer
 */

/** @param {Layer} layer */
function heightOfRows({ phase, rows, maxRows }) {
  if (!phase.depth) return rows.length <= 3 ? MAIN_ROW : MINOR_ROW;
  return maxRows === MAX_TALL_ROWS || rows.length <= 2 ? MINOR_ROW : THIN_ROW;
}

/** @param {Band} band */
export const rowHeight = ({ layer, isRankRow, height }) =>
  layer && !isRankRow ? heightOfRows(layer) : height;

/**
 * @param {Band} band
 * @param {number} row
 */
export const rowTop = (band, row) =>
  band.top + (band.isRankRow ? 1 : PADDING) + row * rowHeight(band);

/** @param {Layer} layer */
const heightOfLayer = (layer) =>
  Math.max(Math.max(layer.rows.length, 1) * heightOfRows(layer), MINOR_ROW) + 2 * PADDING;

export class Layout {
  /**
   * @param {Trace} trace
   * @param {import("./lanes.js").Lanes} lanes
   */
  constructor(trace, lanes) {
    this.trace = trace;
    this.lanes = lanes;
    this.plots = seriesPlots(trace);
    /** @type {import("./lanes.js").Group} */
    this.plotGroup = {
      key: "counters",
      title: `Counters (${this.plots.length})`,
      lanes: [],
      startsOpen:
        !trace.count || this.plots.length <= (hasEngines(trace.lists) ? MAX_OPEN_PLOTS : 2),
    };
    /** @type {Set<string>} as folds.js describes them */
    this.folds = new Set();
    /** @type {string[]} */
    this.hiddenPhases = [];
    /** The height of the screen for the bands. */
    this.room = 0;
    /** @type {Band[]} */
    this.bands = [];
    this.height = 0;
  }

  /**
   * @param {{folds: string[], hiddenPhases: string[]}} choices
   * @param {number} room
   */
  choose({ folds, hiddenPhases }, room) {
    Object.assign(this, { folds: new Set(folds), hiddenPhases, room });
    if (!this.folds.has(this.lanes.view)) this.openWhatFits();
    this.stack();
    let budget = EAGER_SPANS;
    for (const band of this.bands)
      if (band.layer && (band.layer.maxRows || (budget -= band.layer.spans.length + 100) >= 0))
        finish(this.pack(band));
    this.stack();
  }

  /** Opens the first lane, and as many after it as still leave every lane on the screen. */
  openWhatFits() {
    this.folds.add(this.lanes.view);
    if (this.lanes.view === "ranks") return;
    const lanes = this.lanes.groups.flatMap((group) => (this.isOpen(group) ? group.lanes : []));
    for (const [i, lane] of lanes.entries()) {
      if (this.isOpen(lane) || (lane.layers.length < 2 && i)) continue;
      flip(this.folds, lane.key);
      this.stack();
      this.between(0, this.room);
      if (this.height <= this.room) continue;
      if (i) flip(this.folds, lane.key);
      return;
    }
  }

  /** @param {{key: string, startsOpen?: boolean}} part */
  isOpen(part) {
    return isOpen(this.folds, part);
  }

  /**
   * @param {Pick<Band, "layer" | "isRankRow">} band
   * @returns {Job<void>}
   */
  *pack({ layer, isRankRow }) {
    if (layer)
      yield* layer.pack(isRankRow ? 1 : this.folds.has(layer.key) ? MAX_TALL_ROWS : MAX_ROWS);
  }

  /** Works out the bands anew, after something has opened, closed or changed its height. */
  stack() {
    const { busy } = this.lanes.scene;
    this.bands = [];
    this.height = 0;
    if (busy) this.add({ key: "busy", height: PLOT, plot: busy });
    if (this.plots.length > 1)
      this.add({ key: this.plotGroup.key, height: HEADING, heading: this.plotGroup });
    if (this.isOpen(this.plotGroup))
      this.plots.forEach((plot, i) => this.add({ key: `s${i}`, height: PLOT, plot }));
    for (const heading of this.lanes.groups) {
      this.add({ key: heading.key, height: HEADING, heading });
      const share = Math.floor((this.room - this.height) / heading.lanes.length);
      // Ranks that cannot all be on the screen gain nothing from being squeezed.
      const rankHeight = share < THINNEST_RANK ? SCROLLING_RANK : Math.min(share, MAIN_ROW);
      if (this.isOpen(heading)) for (const lane of heading.lanes) this.addLane(lane, rankHeight);
    }
  }

  /** @param {Omit<Band, "top">} band */
  add(band) {
    this.bands.push({ ...band, top: this.height });
    this.height += band.height;
  }

  /** @param {Lane} lane */
  shownLayers(lane) {
    return lane.layers.filter(({ phase }) => !this.hiddenPhases.includes(phase.name));
  }

  /**
   * @param {Lane} lane
   * @param {number} rankHeight
   */
  addLane(lane, rankHeight) {
    const [first, ...rest] = this.shownLayers(lane);
    const isOpen = this.isOpen(lane);
    if (!first && lane.layers.length && !lane.marks.length) return;
    if (!lane.track && !isOpen)
      return this.add({
        key: lane.key,
        height: rankHeight,
        lane,
        layer: first,
        startsLane: true,
        isRankRow: true,
      });
    const isBrokenDown =
      lane.track?.kind === "engine" &&
      first?.phase.name === "execute" &&
      this.folds.has(keyOfBreakdown(lane));
    const layers = [
      ...(isBrokenDown ? this.lanes.sharesOf(lane, first) : first ? [first] : []),
      ...(isOpen ? rest : []),
    ];
    const hasTitleBand = lane.marks.length > 0 || isBrokenDown || !first;
    if (hasTitleBand) this.add({ key: lane.key, height: HEADING, lane, startsLane: true });
    layers.forEach((layer, i) =>
      this.add({
        key: layer.key,
        height: heightOfLayer(layer),
        lane,
        layer,
        startsLane: !i && !hasTitleBand,
      }),
    );
  }

  /** @param {number} y */
  indexAt(y) {
    return bisect(0, this.bands.length, (i) => this.bands[i].top + this.bands[i].height <= y);
  }

  /**
   * The bands from `top` to `bottom`, with their layers packed.
   * @param {number} top
   * @param {number} bottom
   * @returns {Band[]}
   */
  between(top, bottom) {
    const { bands } = this;
    const found = [];
    let growth = 0;
    for (let i = this.indexAt(top); i < bands.length && bands[i].top + growth < bottom; i++) {
      const { layer, height, isRankRow } = bands[i];
      finish(this.pack(bands[i]));
      if (layer && !isRankRow) growth += heightOfLayer(layer) - height;
      found.push(bands[i]);
    }
    if (!growth) return found;
    this.stack();
    return this.between(top, bottom);
  }

  /**
   * A scroll position as a band and the pixels into it. Layers grow when they are first shown, so
   * pixels from the top would mean another place in a fresh page.
   * @param {number} y
   */
  anchorAt(y) {
    const band = this.bands[this.indexAt(y)];
    return y && band ? `${band.key}.${y - band.top}` : "0";
  }

  /**
   * @param {string} anchor
   * @returns {number | null} null if its band is folded away
   */
  topOf(anchor) {
    const [key, pixels] = anchor.split(".");
    const band = this.bands.find((other) => other.key === key);
    if (band) this.between(band.top, band.top + 1);
    return band ? band.top + (Number(pixels) || 0) : key === "0" ? 0 : null;
  }

  /** @param {{key: string, startsOpen?: boolean}} part */
  unfold(part) {
    if (this.isOpen(part)) return;
    flip(this.folds, part.key);
    this.stack();
  }

  /**
   * Opens whatever hides a span's layer, and gives that more rows if other spans cover it.
   * @param {number} span
   */
  uncover(span) {
    const lane = this.lanes.ofSpan(span);
    this.unfold(lane.group);
    if (this.shownLayers(lane)[0]?.phase !== this.trace.phaseOf(span)) this.unfold(lane);
    if (!lane.track && this.isCovered(span)) this.unfold(lane);
    const layer = this.locate(span)?.band.layer;
    if (!layer || !this.isCovered(span) || this.folds.has(layer.key)) return;
    this.folds.add(layer.key);
    this.locate(span);
  }

  /** @param {number} span */
  isCovered(span) {
    const layer = this.locate(span)?.band.layer;
    const last = layer?.rows.at(-1);
    if (!layer?.overflows || !last || last.find(span) < 0) return false;
    const { start, end } = last.times;
    const covers = (/** @type {number} */ other) =>
      other !== span && (start[other] === start[span] || end[other] > start[span]);
    return last.touching({ from: start[span], to: start[span] }, 3).some(covers);
  }

  /**
   * Where a span is drawn; null if its layer is hidden.
   * @param {number} span
   * @returns {{band: Band, top: number, height: number} | null}
   */
  locate(span) {
    const [lane, phase] = [this.lanes.ofSpan(span), this.trace.phaseOf(span)];
    const { process } = this.trace.trackOf(span);
    const band = this.bands.find(
      ({ lane: own, layer }) =>
        own === lane && layer?.phase === phase && (!layer.share || layer.share.process === process),
    );
    if (!band?.layer) return null;
    finish(this.pack(band));
    if (!band.isRankRow && band.height !== heightOfLayer(band.layer)) {
      this.stack();
      return this.locate(span);
    }
    const row = band.layer.rows.findIndex((other) => other.find(span) >= 0);
    return { band, top: rowTop(band, row), height: rowHeight(band) - 1 };
  }
}
