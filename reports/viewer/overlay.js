// Draws what lies over the spans: flags, marks, the selection and its arrows, and the range.
import { penOf } from "./dom.js";
import { ERROR } from "./qualities.js";
import { state } from "./state.js";
import { xOf } from "./view.js";

const FLAG_SIZE = 4;
const FLAG_SPACING = 10;
const OUTLIER_WIDTH = 20;
/** An arrow between spans that start together and are narrower than this would hide them. */
const ARROW_ROOM = 8;
/** Canvas loses precision far outside the picture. */
const FAR = 20000;

export class Overlay {
  /**
   * @param {import("./layout.js").Layout} layout
   * @param {HTMLCanvasElement} canvas
   * @param {import("./timeline.js").Frame} frame
   * @param {import("./colours.js").Theme} theme
   */
  constructor(layout, canvas, frame, theme) {
    this.layout = layout;
    this.frame = frame;
    this.theme = theme;
    this.pen = penOf(canvas);
    this.hasOutliers = false;
    const [width, height] = [frame.scale.width, frame.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, width, height);
  }

  /** @param {number} time */
  xOf(time) {
    return Math.max(-FAR, Math.min(xOf(this.frame.scale, time), FAR));
  }

  /**
   * A span's rectangle, at least two pixels wide; null if its layer is hidden.
   * @param {number} span
   */
  boxOf(span) {
    const place = this.layout.locate(span);
    if (!place) return null;
    const { start, end } = this.layout.trace.times;
    const left = this.xOf(start[span]);
    const right = Math.max(this.xOf(end[span]), left + 3);
    return { left, right, top: place.top - this.frame.scrollTop, height: place.height };
  }

  /**
   * @param {string} colour
   * @param {[number, number][]} corners
   */
  polygon(colour, ...corners) {
    this.pen.beginPath();
    for (const [x, y] of corners) this.pen.lineTo(x, y);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  /** @param {import("./painter.js").Flag[]} flags */
  drawFlags(flags) {
    flags.forEach(({ x, y, alarm }, i) => {
      const colour = alarm === ERROR ? this.theme.error : this.theme.warning;
      const last = flags[i - 1];
      // A crowd of flags would hide its spans, so all but the first become a line.
      if (last?.y === y && x - last.x < FLAG_SPACING && alarm <= last.alarm) {
        this.pen.fillStyle = colour;
        this.pen.fillRect(last.x, y - 1, x - last.x + 1, 1);
      } else
        this.polygon(colour, [x - FLAG_SIZE, y - 3], [x + 1 + FLAG_SIZE, y - 3], [x + 0.5, y + 5]);
    });
  }

  /** @param {import("./layout.js").Band} band */
  drawOutliers({ layer, top }) {
    if (!layer || layer.phase.depth) return;
    const { start, end } = this.layout.trace.times;
    const y = top - this.frame.scrollTop + 4;
    for (const span of layer.outliers) {
      const [left, right] = [this.xOf(start[span]), this.xOf(end[span])];
      const x = (left + right) / 2;
      if (right - left >= OUTLIER_WIDTH || x < 0 || x > this.frame.scale.width) continue;
      this.hasOutliers = true;
      this.polygon(this.theme.ink, [x - 4, y], [x, y - 4], [x + 4, y], [x, y + 4]);
    }
  }

  /** @param {import("./layout.js").Band} band */
  drawMarks({ lane, layer, top, height, isRankRow }) {
    if (!lane || layer || isRankRow) return;
    const { pen, theme } = this;
    const { width } = this.frame.scale;
    const y = top - this.frame.scrollTop;
    const last = this.frame.bands.filter((band) => band.lane === lane).at(-1);
    const laneHeight = last ? last.top + last.height - top : height;
    pen.font = "600 11px system-ui, sans-serif";
    let next = Infinity;
    for (const mark of [...lane.marks].reverse()) {
      const x = Math.min(Math.round(this.xOf(mark.time)), mark.time > state.to ? FAR : width - 1);
      if (x < 0 || x >= width || x === next) continue;
      pen.fillStyle = mark.finding ? theme.error : theme.muted;
      pen.fillRect(x, y + 3, 1, laneHeight - 3);
      const textWidth = pen.measureText(mark.label).width + 8;
      // A label that does not fit on the right of the last mark goes on its left.
      if (x + textWidth <= Math.min(next, width)) pen.fillText(mark.label, x + 5, y + 15);
      else if (next === Infinity) pen.fillText(mark.label, x - textWidth + 3, y + 15);
      next = next === Infinity && x + textWidth > width ? x - textWidth : x;
    }
  }

  /**
   * @param {number} span
   * @param {number} lineWidth
   */
  outline(span, lineWidth) {
    const box = this.boxOf(span);
    if (!box) return;
    Object.assign(this.pen, { strokeStyle: this.theme.ink, lineWidth });
    this.pen.strokeRect(box.left - 0.5, box.top - 0.5, box.right - box.left, box.height + 1);
  }

  /**
   * An arrow from the end of one span to the next, which it reaches at `time`.
   * @param {number} cause
   * @param {number} effect
   * @param {number} time
   */
  drawArrow(cause, effect, time) {
    const [from, to] = [this.boxOf(cause), this.boxOf(effect)];
    if (!from || !to || (from.left === to.left && to.right - to.left < ARROW_ROOM)) return;
    const { pen } = this;
    // Along one row it keeps to the lower edge, below the labels of the spans between.
    const depth = from.top === to.top ? 1 : 0.5;
    const [x, y] = [this.xOf(time), to.top + depth * to.height];
    const [startX, startY] = [
      Math.max(from.left, Math.min(from.right, x)),
      from.top + depth * from.height,
    ];
    const bend = Math.max(16, Math.min(60, (x - startX) / 2));
    Object.assign(pen, { strokeStyle: this.theme.ink, lineWidth: 1.25 });
    pen.beginPath();
    pen.moveTo(startX, startY);
    if (startY === y) pen.lineTo(x - 6, y);
    else pen.bezierCurveTo(startX + bend, startY, x - bend - 6, y, x - 6, y);
    pen.stroke();
    this.polygon(this.theme.ink, [x, y], [x - 7, y - 4], [x - 7, y + 4]);
  }

  /** @param {import("./selection.js").Selection} selection */
  drawSelection({ span, siblings, arrows }) {
    for (const sibling of siblings) this.outline(sibling, sibling === span ? 2 : 1);
    for (const { cause, effect, time } of arrows) this.drawArrow(cause, effect, time);
  }

  /**
   * @param {Stretch} range
   * @param {import("./lanes.js").Lane[]} lanes those on which it stands out
   */
  drawRange({ from, to }, lanes) {
    const { pen, frame } = this;
    const [left, right] = [Math.round(this.xOf(from)), Math.round(this.xOf(to))];
    pen.fillStyle = `${this.theme.accent}22`;
    pen.fillRect(left, 0, right - left, frame.height);
    pen.fillStyle = `${this.theme.accent}44`;
    for (const { lane, top, height } of frame.bands)
      if (lane && lanes.includes(lane))
        pen.fillRect(left, top - frame.scrollTop, right - left, height);
    pen.fillStyle = this.theme.accent;
    for (const x of [left, right]) pen.fillRect(x, 0, 1, frame.height);
  }
}
