// Drives vis-timeline. It holds the bands in view as its groups and the spans that are wide enough
// to read as its items, and it does the panning and the selecting of those.
import { DataSet } from "vis-data/esnext";
import { Timeline } from "vis-timeline/esnext";
import { bandLabel } from "./band_labels.js";
import { el } from "./dom.js";
import { abridged } from "./format.js";
import { rowHeight, rowTop } from "./layout.js";
import { PHASES } from "./phases.js";
import { state } from "./state.js";
import { moveView, timeAt } from "./view.js";
import { titleOf } from "./works.js";

/** Each item costs layout time in every frame. The widest are kept. */
const MAX_ITEMS = 160;
/** vis-timeline counts whole milliseconds, so the view is mapped to about this many. */
const VIEW_UNITS = 1e9;
const MAX_DRIFT = 1000;

const OPTIONS = {
  autoResize: false,
  end: VIEW_UNITS,
  groupOrder: "order",
  margin: { axis: 0, item: 0 },
  orientation: { axis: "none", item: "top" },
  rtl: false,
  showCurrentTime: false,
  showMajorLabels: false,
  showMinorLabels: false,
  stack: false,
  start: 0,
  zoomable: false,
};

/**
 * What is used of vis-timeline beyond its documented interface; check it when its version changes.
 * @typedef {{emit(event: string): void, timeAxis: {redraw(): boolean}}} Internals
 * @typedef {import("./layout.js").Band} Band
 */

export class Stage {
  /**
   * @param {import("./layout.js").Layout} layout
   * @param {HTMLElement} element
   */
  constructor(layout, element) {
    this.layout = layout;
    this.element = element;
    /** The time at which vis-timeline's clock shows 0, and the length of its unit. */
    this.baseNs = 0;
    this.unitNs = 0;
    /** @type {Map<Band, number>} the id of each group */
    this.groupIds = new Map();
    this.nextGroupId = 1;
    /** @type {Map<number, string>} by span: what its item was made from */
    this.shown = new Map();
    this.items = new DataSet();
    this.groups = new DataSet();
    const [items, groups, options] = /** @type {any[]} */ ([this.items, this.groups, OPTIONS]);
    this.timeline = new Timeline(element, items, groups, options);
    this.inner = /** @type {Internals} */ (/** @type {unknown} */ (this.timeline));
    // Its axis of dates is not shown, but would be worked out in every frame.
    this.inner.timeAxis.redraw = () => false;
    // It would stay hidden until a timer reports that its first window is set.
    this.inner.emit("rangechanged");
    this.isDragged = false;
    this.timeline.on("rangechange", (/** @type {any} */ { start, end, byUser }) => {
      if (!byUser) return;
      this.isDragged = true;
      moveView(this.baseNs + start * this.unitNs, this.baseNs + end * this.unitNs);
    });
  }

  /** @param {number} ns */
  toUnits(ns) {
    const units = Math.round((ns - this.baseNs) / this.unitNs);
    return Math.max(-1e14, Math.min(units, 1e14));
  }

  /**
   * @param {import("./timeline.js").Frame} frame
   * @param {import("./painter.js").Label[]} labels
   */
  draw({ scale, bands, scrollTop }, labels) {
    const width = (scale.to - scale.from) / this.unitNs / VIEW_UNITS;
    const drift = Math.abs(this.toUnits(scale.from)) / VIEW_UNITS;
    if (!(width > 1 / MAX_DRIFT && width < MAX_DRIFT && drift < 10 * MAX_DRIFT)) {
      this.baseNs = scale.from;
      this.unitNs = (scale.to - scale.from) / VIEW_UNITS;
    }
    const items = labels.sort((a, b) => b.right - b.left - (a.right - a.left)).slice(0, MAX_ITEMS);
    this.setGroups(bands);
    this.setItems(items.map((label) => this.itemOf(label, scale)));
    this.element.style.top = `${(bands[0]?.top ?? 0) - scrollTop}px`;
    this.timeline.setWindow(this.toUnits(scale.from), this.toUnits(scale.to), { animation: false });
    this.timeline.setSelection(this.shown.has(state.span) ? [state.span] : []);
    // redraw() waits for the next frame, so that the labels would trail behind their boxes.
    this.inner.emit("_change");
  }

  /** @param {Band[]} bands */
  setGroups(bands) {
    const gone = [...this.groupIds].filter(([band]) => !bands.includes(band));
    const added = bands.filter((band) => !this.groupIds.has(band));
    for (const [band] of gone) this.groupIds.delete(band);
    for (const band of added) this.groupIds.set(band, this.nextGroupId++);
    this.groups.remove(gone.map(([, id]) => id));
    this.groups.add(
      added.map((band) => ({
        id: this.groupIds.get(band),
        order: band.top,
        content: bandLabel(this.layout, band),
      })),
    );
  }

  /**
   * @param {import("./painter.js").Label} label
   * @param {Scale} scale
   */
  itemOf({ span, band, row, left, right }, scale) {
    const { trace } = this.layout;
    const { start, end } = trace.times;
    const isInstant = start[span] === end[span];
    const track = /** @type {import("./track.js").Track} */ (band.track);
    const height = rowHeight(track) - 1;
    const isPartlyHidden = !left || (track.overflows && row === track.rows.length - 1);
    return {
      id: span,
      group: this.groupIds.get(band),
      start: this.toUnits(isPartlyHidden ? timeAt(scale, left) : start[span]),
      end: this.toUnits(isInstant ? timeAt(scale, right) : end[span]),
      className: isInstant ? "instant" : PHASES[track.phase].isMain ? "main" : "minor",
      style: `margin-top: ${rowTop(band, row) - band.top}px; line-height: ${height}px`,
    };
  }

  /** @param {ReturnType<Stage["itemOf"]>[]} items */
  setItems(items) {
    const before = this.shown;
    this.shown = new Map(items.map((item) => [item.id, Object.values(item).join()]));
    const differs = (/** @type {number} */ span) => before.get(span) !== this.shown.get(span);
    const title = (/** @type {number} */ span) =>
      el("span", {}, abridged(titleOf(this.layout.trace, span)));
    this.items.remove([...before.keys()].filter(differs));
    this.items.add(
      items.filter(({ id }) => differs(id)).map((item) => ({ ...item, content: title(item.id) })),
    );
  }
}
