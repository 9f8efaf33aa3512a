// Drives vis-timeline. It holds the bands in view as its groups and the spans that are wide enough
// to read as its items, and it does the panning and the selecting of those.
import { DataSet } from "vis-data/esnext";
import { Timeline } from "vis-timeline/esnext";
import { el } from "./dom.js";
import { restoreFocus } from "./focus.js";
import { rowHeight, rowTop } from "./layout.js";
import { hold, state } from "./state.js";
import { moveView, timeAt } from "./view.js";
import { shortTitleOf } from "./works.js";

/** Each item costs layout time in every frame. The widest are kept. */
const MAX_ITEMS = 160;
/** vis-timeline counts whole milliseconds, so the view is mapped to about this many. */
const VIEW_UNITS = 1e9;
const MAX_DRIFT = 1000;

const OPTIONS = {
  autoResize: false,
  groupOrder: "order",
  margin: { axis: 0, item: 0 },
  orientation: { axis: "none", item: "top" },
  rtl: false,
  showCurrentTime: false,
  showMajorLabels: false,
  showMinorLabels: false,
  stack: false,
  // Its axis of dates is not shown, but is worked out in every frame. With this it has one step.
  timeAxis: { scale: "year", step: 10000 },
  zoomable: false,
};

/** @typedef {import("./layout.js").Band} Band */

/**
 * One of vis-timeline's groups.
 * @typedef {object} Group
 * @property {number} id
 * @property {number} order
 * @property {HTMLElement} content which holds the titles
 * @property {number} top of its first band in view
 */

/**
 * Each group costs layout time in every frame. So a band with no title is room under the one above,
 * and neighbouring rows of ranks share a group.
 * @param {Band[]} bands
 * @param {(band: Band) => HTMLElement | null} labelOf
 */
function gather(bands, labelOf) {
  /** @type {{bands: Band[], titles: HTMLElement[]}[]} */
  const runs = [];
  let roomBelow = 0;
  bands.forEach((band, i) => {
    const title = labelOf(band);
    if (!i || (title && !(band.isRankRow && bands[i - 1].isRankRow)))
      runs.push({ bands: [], titles: title ? [] : [el("div")] });
    const run = runs[runs.length - 1];
    run.bands.push(band);
    if (title) run.titles.push(title);
    roomBelow = title ? 0 : roomBelow + band.height;
    run.titles[run.titles.length - 1].style.marginBottom = `${roomBelow}px`;
  });
  return runs;
}

/**
 * Like replaceChildren(), but leaves in place those that are the same. Returns whether any is not.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function patchChildren(parent, children) {
  const old = new Set(parent.children);
  const wanted = children.map((child) => {
    for (const same of old) if (same.isEqualNode(child) && old.delete(same)) return same;
    return child;
  });
  const isChanged = old.size > 0 || wanted.some((child) => !child.parentNode);
  for (const child of old) child.remove();
  wanted.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
  return isChanged;
}

export class Stage {
  /**
   * @param {Trace} trace
   * @param {HTMLElement} element
   */
  constructor(trace, element) {
    this.trace = trace;
    this.element = element;
    /** The time at which vis-timeline's clock shows 0, and the length of its unit. */
    this.baseNs = 0;
    this.unitNs = 0;
    /** @type {Map<string, Group>} by the band's key */
    this.shownGroups = new Map();
    this.nextGroupId = 1;
    /** @type {Map<number, string>} by span: what its item was made from */
    this.shownItems = new Map();
    this.items = new DataSet();
    this.groups = new DataSet();
    const [items, groups, options] = /** @type {any[]} */ ([this.items, this.groups, OPTIONS]);
    this.timeline = new Timeline(element, items, groups, options);
    this.isDragged = false;
    this.timeline.on("rangechange", (/** @type {any} */ { start, end, byUser }) => {
      if (!byUser) return;
      this.isDragged = true;
      moveView(this.baseNs + start * this.unitNs, this.baseNs + end * this.unitNs);
    });
    // It takes the titles out of the page to put them in order.
    this.timeline.on("changed", restoreFocus);
    // After its first drawing it chooses a window of its own.
    const release = hold();
    const takeWindowBack = () => {
      this.timeline.off("changed", takeWindowBack);
      this.setWindow(state);
      release();
    };
    this.timeline.on("changed", takeWindowBack);
  }

  /** @param {number} ns */
  toUnits(ns) {
    const units = Math.round((ns - this.baseNs) / this.unitNs);
    return Math.max(-1e14, Math.min(units, 1e14));
  }

  /**
   * vis-timeline draws in the next animation frame, and until then the page is busy.
   * @param {Stretch} view
   */
  setWindow({ from, to }) {
    this.timeline.setWindow(this.toUnits(from), this.toUnits(to), { animation: false });
    requestAnimationFrame(hold());
  }

  /**
   * @param {import("./timeline.js").Frame} frame
   * @param {import("./painter.js").Label[]} labels
   * @param {(band: Band) => HTMLElement | null} labelOf
   * @param {boolean} isResized
   */
  draw({ scale, bands, scrollTop }, labels, labelOf, isResized) {
    const width = (scale.to - scale.from) / this.unitNs / VIEW_UNITS;
    const drift = Math.abs(this.toUnits(scale.from)) / VIEW_UNITS;
    if (!(width > 1 / MAX_DRIFT && width < MAX_DRIFT && drift < 10 * MAX_DRIFT)) {
      this.baseNs = scale.from;
      this.unitNs = (scale.to - scale.from) / VIEW_UNITS;
    }
    const items = labels.sort((a, b) => b.right - b.left - (a.right - a.left)).slice(0, MAX_ITEMS);
    const hasNewTitles = this.setGroups(bands, labelOf);
    this.setItems(items.map((label) => this.itemOf(label, scale)));
    this.element.style.top = `${(bands[0]?.top ?? 0) - scrollTop}px`;
    this.timeline.setSelection(this.shownItems.has(state.span) ? [state.span] : []);
    if (isResized || hasNewTitles) this.timeline.redraw();
    this.setWindow(scale);
  }

  /**
   * Adding a group makes vis-timeline lay all out anew, so one is kept while any of its bands is in
   * view. Returns whether a title has changed.
   * @param {Band[]} bands
   * @param {(band: Band) => HTMLElement | null} labelOf
   */
  setGroups(bands, labelOf) {
    const before = this.shownGroups;
    const stale = new Set(before.values());
    const added = [];
    let [order, isChanged] = [-Infinity, false];
    this.shownGroups = new Map();
    for (const { bands: own, titles } of gather(bands, labelOf)) {
      const { top } = own[0];
      let group = own.map(({ key }) => before.get(key)).find((old) => old && stale.has(old));
      if (group && group.order > order) stale.delete(group);
      else {
        group = {
          id: this.nextGroupId++,
          order: Math.max(top, order + 1),
          content: el("div"),
          top,
        };
        added.push(group);
      }
      group.top = top;
      order = group.order;
      isChanged = patchChildren(group.content, titles) || isChanged;
      for (const { key } of own) this.shownGroups.set(key, group);
    }
    this.groups.remove(Array.from(stale, ({ id }) => id));
    this.groups.add(added.map(({ id, order, content }) => ({ id, order, content })));
    return isChanged;
  }

  /**
   * @param {import("./painter.js").Label} label
   * @param {Scale} scale
   */
  itemOf({ span, band, row, left, right, isDimmed }, scale) {
    const { start, end } = this.trace.times;
    const group = this.shownGroups.get(band.key);
    const isInstant = start[span] === end[span];
    const layer = /** @type {import("./layer.js").Layer} */ (band.layer);
    const isPartlyHidden = !left || (layer.overflows && row === layer.rows.length - 1);
    return {
      id: span,
      group: group?.id,
      start: this.toUnits(isPartlyHidden ? timeAt(scale, left) : start[span]),
      end: this.toUnits(isInstant ? timeAt(scale, right) : end[span]),
      className: `${isInstant ? "instant" : layer.phase.depth ? "minor" : "main"}${isDimmed ? " dimmed" : ""}`,
      style: `margin-top: ${rowTop(band, row) - (group?.top ?? 0)}px; line-height: ${rowHeight(band) - 1}px`,
    };
  }

  /** @param {ReturnType<Stage["itemOf"]>[]} items */
  setItems(items) {
    const before = this.shownItems;
    this.shownItems = new Map(items.map((item) => [item.id, Object.values(item).join()]));
    const differs = (/** @type {number} */ span) => before.get(span) !== this.shownItems.get(span);
    const title = (/** @type {number} */ span) => el("span", {}, shortTitleOf(this.trace, span));
    this.items.remove([...before.keys()].filter(differs));
    this.items.add(
      items.filter(({ id }) => differs(id)).map((item) => ({ ...item, content: title(item.id) })),
    );
  }
}
