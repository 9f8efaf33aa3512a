// Paints the bands: wide spans as boxes, dense stretches as their load, and plots.

import { PALETTE } from "./colours.js";
import { rowHeight, rowTop } from "./layout.js";
import { PATTERNS, Raster, blend, pixelOf } from "./raster.js";
import { Samples } from "./row.js";
import { state } from "./state.js";
import { xOf } from "./view.js";

/** The least room that a label is worth writing in, in pixels. */
const LABEL_WIDTH = 44;
const LABEL_HEIGHT = 12;
const INSTANT_WIDTH = 3;
/** With so many spans in a column, its idle part is grey, so that the load stands out. */
const CROWD = 5;
/** After so many empty pixels, a column is solid whatever it covers, so that it is not missed. */
const LONE_GAP = 40;

/**
 * What is left for others to draw over the picture. Positions are pixels in it.
 * @typedef {{span: number, band: Band, row: number, left: number, right: number, isDimmed?: boolean}} Label
 * @typedef {{x: number, y: number, alarm: number}} Flag
 * @typedef {{solid: number[], pale: number[]}} Shades pixels, by PALETTE index
 * @typedef {import("./layout.js").Band} Band
 */

/**
 * @param {Raster} raster
 * @param {import("./plots.js").Plot} plot
 * @param {Scale} scale
 * @param {{top: number, bottom: number, line: number, area: number, leastRise?: number}} look
 */
export function paintPlot(raster, plot, scale, { top, bottom, line, area, leastRise = 1 }) {
  const { least, greatest } = plot.outline(scale);
  const perUnit = (bottom - top - 1) / (plot.ceiling - plot.floor);
  const yOf = (/** @type {number} */ value) =>
    value > plot.floor
      ? Math.max(top, bottom - 1 - Math.max(leastRise, Math.round((value - plot.floor) * perUnit)))
      : bottom - 1;
  for (let x = 0; x < scale.width; x++) {
    if (Number.isNaN(least[x])) continue;
    raster.column(x, yOf(least[x]), bottom, area);
    if (plot.isBounded)
      raster.box(
        x,
        x + 1,
        yOf(greatest[x]),
        yOf(least[x]),
        line,
        (_, y) => (x + y + yOf(greatest[x])) % 4 === 0,
      );
    raster.column(x, yOf(plot.isBounded ? least[x] : greatest[x]), yOf(least[x]) + 1, line);
  }
}

export class Painter {
  /**
   * @param {Trace} trace
   * @param {import("./colours.js").Colours} colours
   * @param {HTMLCanvasElement} canvas
   */
  constructor(trace, colours, canvas) {
    this.trace = trace;
    this.colours = colours;
    this.raster = new Raster(canvas);
    /** @type {Record<"now" | "before", Map<import("./row.js").Row, Samples>>} of two pictures' rows */
    this.sampled = { now: new Map(), before: new Map() };
    this.isSameScale = false;
    this.crowdShade = 0;
    /** @type {Scale} */
    this.scale = { from: 0, to: 1, width: 0 };
    /** @type {Label[]} */
    this.labels = [];
    /** @type {Flag[]} */
    this.flags = [];
    /** @type {Record<"main" | "minor", Shades>} */
    this.shades = { main: { solid: [], pale: [] }, minor: { solid: [], pale: [] } };
  }

  /** @param {number} page */
  mixShades(page) {
    const mix = (/** @type {number} */ opacity) =>
      PALETTE.map((colour) => blend(pixelOf(colour), page, opacity));
    this.shades = {
      main: { solid: mix(1), pale: mix(state.isDark ? 0.62 : 0.55) },
      minor: { solid: mix(state.isDark ? 0.55 : 0.62), pale: mix(0.36) },
    };
  }

  /**
   * The caller shows the raster.
   * @param {{bands: Band[], scrollTop: number, height: number, scale: Scale}} frame
   * @param {number[]} gridLines
   * @param {import("./colours.js").Theme} theme
   */
  paint({ bands, scrollTop, height, scale }, gridLines, theme) {
    const { raster } = this;
    const [page, grid, plot] = [theme.page, theme.grid, theme.plot].map(pixelOf);
    if (scale.width !== this.scale.width) this.sampled.now.clear();
    this.sampled = { now: new Map(), before: this.sampled.now };
    this.isSameScale = scale.from === this.scale.from && scale.to === this.scale.to;
    Object.assign(this, { scale, labels: [], flags: [] });
    this.mixShades(page);
    this.crowdShade = blend(plot, page, 0.2);
    raster.clear(scale.width, height, page);
    this.shadeBeyondEnds(pixelOf(theme.line), page);
    for (const x of gridLines) raster.column(x, 0, height, grid);
    for (const band of bands) {
      const top = band.top - scrollTop;
      const bottom = top + band.height;
      if (band.heading) raster.box(0, scale.width, top, bottom, pixelOf(theme.raised));
      if (!band.lane || (band.startsLane && !band.isRankRow))
        raster.box(0, scale.width, top, top + 1, grid);
      if (band.isRankRow && band.lane?.oddity)
        raster.box(0, scale.width, top, bottom + 1, blend(pixelOf(theme.warning), page, 0.3));
      if (band.plot) {
        const look = { top: top + 4, bottom, line: plot, area: blend(plot, page, 0.4) };
        paintPlot(raster, band.plot, scale, look);
      }
      if (band.layer) this.paintLayer(band, band.layer, scrollTop);
    }
  }

  /**
   * Hatches the time before and after the capture, of which nothing is known.
   * @param {number} ink
   * @param {number} page
   */
  shadeBeyondEnds(ink, page) {
    const { raster, scale } = this;
    const { from, to } = this.trace.extent;
    const [left, right] = [from, to].map((time) =>
      Math.max(0, Math.min(Math.round(xOf(scale, time)), scale.width)),
    );
    const hatch = (/** @type {number} */ x, /** @type {number} */ y) => (x + y) % 8 === 0;
    for (const [start, end] of [
      [0, left],
      [right, scale.width],
    ]) {
      raster.box(start, end, 0, raster.height, blend(ink, page, 0.25));
      raster.box(start, end, 0, raster.height, ink, hatch);
    }
  }

  /**
   * Scrolling changes no row's samples, so only the rows that come into view are read.
   * @param {import("./row.js").Row} row
   */
  samplesOf(row) {
    const known = this.sampled.before.get(row);
    const samples = known ?? new Samples(this.scale.width);
    if (!known || !this.isSameScale) row.sample(this.scale, samples);
    this.sampled.now.set(row, samples);
    return samples;
  }

  /**
   * @param {Band} band
   * @param {import("./layer.js").Layer} layer
   * @param {number} scrollTop
   */
  paintLayer(band, layer, scrollTop) {
    const { depth, hasInstants } = layer.phase;
    const shades = this.shades[depth ? "minor" : "main"];
    const height = rowHeight(band) - 1;
    layer.rows.forEach((spans, row) => {
      const top = rowTop(band, row) - scrollTop;
      if (top + height < 0 || top > this.raster.height) return;
      const samples = this.samplesOf(spans);
      this.paintColumns(samples, top, top + height, shades, hasInstants);
      this.paintBoxes(samples, top, top + height, shades);
      if (height >= LABEL_HEIGHT) this.findLabels(samples, band, row, hasInstants);
      for (let x = 0; x < this.scale.width; x++)
        if (samples.alarm[x]) this.flags.push({ x, y: top, alarm: samples.alarm[x] });
    });
  }

  /**
   * A column is pale if anything is there, and solid up to the share of its time that is covered.
   * @param {Samples} samples
   * @param {number} top
   * @param {number} bottom
   * @param {Shades} shades
   * @param {boolean} hasInstants
   */
  paintColumns({ count, covered, longest, longestNs }, top, bottom, { solid, pale }, hasInstants) {
    const { raster } = this;
    for (let x = 0, previous = -Infinity; x < count.length; x++) {
      if (!count[x]) continue;
      const isLone = x - previous > LONE_GAP;
      previous = x;
      const colour = this.colours.of(longest[x]);
      if (hasInstants && !longestNs[x]) {
        const left = Math.max(0, Math.min(x, count.length - INSTANT_WIDTH));
        raster.box(left, left + INSTANT_WIDTH, top, bottom, solid[colour]);
        continue;
      }
      const level = bottom - Math.max(1, Math.round(Math.min(covered[x], 1) * (bottom - top)));
      const isCrowded = count[x] >= CROWD && count[x - 1] && count[x + 1];
      raster.column(
        x,
        top,
        level,
        isLone ? solid[colour] : isCrowded ? this.crowdShade : pale[colour],
      );
      raster.column(x, level, bottom, solid[colour]);
    }
  }

  /**
   * @param {Samples} samples
   * @param {number} top
   * @param {number} bottom
   * @param {Shades} shades
   */
  paintBoxes({ boxes }, top, bottom, { solid, pale }) {
    for (const box of boxes) {
      const colour = this.colours.of(box.span);
      const pattern =
        this.trace.times !== this.trace.repaired
          ? undefined
          : PATTERNS[this.trace.qualityOf(box.span)];
      const left = Math.round(box.left);
      // The last pixel is left out, to part the box from the next.
      const right = Math.round(box.right) - Number(box.right < this.scale.width);
      this.raster.box(left, right, top, bottom, solid[colour]);
      if (pattern) this.raster.box(left, right, top, bottom, pale[colour], pattern);
    }
  }

  /**
   * A box has its label inside it, and a lone instant in the free room to its right.
   * @param {Samples} samples
   * @param {Band} band
   * @param {number} row
   * @param {boolean} hasInstants
   */
  findLabels({ boxes, count, longest, longestNs }, band, row, hasInstants) {
    for (const { span, left, right } of boxes)
      if (right - left >= LABEL_WIDTH) this.labels.push({ span, band, row, left, right });
    if (!hasInstants) return;
    for (let x = count.length - 1, right = count.length, box = boxes.length - 1; x >= 0; x--) {
      if (!count[x]) continue;
      for (; box >= 0 && boxes[box].right > x; box--) right = Math.min(right, boxes[box].left);
      if (count[x] === 1 && right - x >= LABEL_WIDTH && !longestNs[x])
        this.labels.push({ span: longest[x], band, row, left: x, right });
      right = x;
    }
  }
}
