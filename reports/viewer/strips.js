// The strips between the axis and the lanes: the steps or frames, and the path that is drawn.
import { byId, el, fill, link, muted, penOf } from "./dom.js";
import { showCycle } from "./evidence.js";
import { formatCount, formatDuration } from "./format.js";
import { abridged } from "./names.js";
import { bisect } from "./order.js";
import { OFF_PATH, OWN_PART, markColumns } from "./path_painter.js";
import { showTipAt } from "./pointer.js";
import { pacedRoutes } from "./routes.js";
import { Samples } from "./row.js";
import { onFrame, state, update } from "./state.js";
import { timeAt, xOf } from "./view.js";

/** In pixels. */
const CYCLES_HEIGHT = 24;
const PATH_HEIGHT = 18;
const LATE_WIDTH = 3;
const TOLERANCE = 4;
const LABEL_WIDTH = 44;
/** A cycle that takes this many times the median fills the strip's height. */
const TALLEST = 2;
const MEDIAN_SAMPLES = 1000;

/**
 * @typedef {import("./timeline.js").Timeline} Timeline
 * @typedef {import("./routes.js").Route} Route
 */

/**
 * Clears a strip's canvas, and returns a pen that draws on it in the page's pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function beginStrip(canvas, width, height) {
  const pen = penOf(canvas);
  const size = {
    width: Math.round(width * devicePixelRatio),
    height: Math.round(height * devicePixelRatio),
  };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = "11px system-ui, sans-serif";
  return pen;
}

/**
 * Writes the first of `texts` that fits between `left` and `right`, on the baseline `y`.
 * @param {CanvasRenderingContext2D} pen
 * @param {string[]} texts
 * @param {{left: number, right: number, y: number}} room
 * @param {string} colour
 */
function write(pen, texts, { left, right, y }, colour) {
  const text = texts.find((own) => pen.measureText(own).width + 8 <= right - left);
  pen.fillStyle = colour;
  if (text) pen.fillText(text, left + 4, y);
}

/** @param {import("./routes.js").Part} part */
const titleOfPart = ({ cause, subject }) => (subject ? `${cause}: ${abridged(subject)}` : cause);

/**
 * Makes a strip's canvas answer the pointer.
 * @param {HTMLCanvasElement} canvas
 * @param {(x: number) => {tip: string[], choose: () => void} | null} thingAt
 */
function followPointer(canvas, thingAt) {
  canvas.onpointermove = (event) => showTipAt(event, thingAt(event.offsetX)?.tip ?? []);
  canvas.onpointerleave = (event) => showTipAt(event, []);
  canvas.onclick = (event) => {
    showTipAt(event, []);
    thingAt(event.offsetX)?.choose();
  };
}

/** A bar for each step or frame, as tall as it was long. */
class CycleStrip {
  /**
   * @param {Timeline} timeline
   * @param {Route} route
   * @param {boolean} isOneOfMany
   */
  constructor(timeline, route, isOneOfMany) {
    const { lengths, count } = route.cycles;
    const stride = Math.ceil(count / MEDIAN_SAMPLES);
    const some = lengths.filter((_, i) => i % stride === 0).sort();
    this.timeline = timeline;
    this.route = route;
    this.tallestNs = TALLEST * some[some.length >> 1] || 1;
    this.noun = route.unit[0].toUpperCase() + route.unit.slice(1);
    this.lateWord = route.display ? "late" : "slow";
    this.canvas = el("canvas");
    this.canvas.style.height = `${CYCLES_HEIGHT}px`;
    const next = link(`${formatCount(route.late.length)} ${this.lateWord} ›`, () => this.next());
    next.title = `Go to the next ${this.lateWord} ${route.unit}, and its cause`;
    this.element = el(
      "div",
      { className: "strip cycles" },
      el(
        "span",
        {},
        muted(
          `${isOneOfMany ? `${route.display?.title}: ` : ""}${formatCount(count)} ${route.unit}s`,
        ),
        route.late.length > 0 && next,
      ),
      el("div", {}, this.canvas),
    );
    followPointer(this.canvas, (x) => this.thingAt(x));
  }

  /** Goes to the late cycle after the one that is shown, or else to the first in or after the view. */
  next() {
    const { route, timeline } = this;
    const [what, number, shown] = state.path.split(".");
    const isShown = what === "late" && timeline.trace.routes[Number(number)] === route;
    const first = isShown ? Number(shown) + 1 : route.cycleFrom(state.from);
    showCycle(timeline.guide, route, this.lateFrom(first) ?? route.late[0]);
  }

  /**
   * @param {number} cycle
   * @returns {number | undefined}
   */
  lateFrom(cycle) {
    const { late } = this.route;
    return late[bisect(0, late.length, (i) => late[i] < cycle)];
  }

  /**
   * Among cycles too narrow to aim at, a late one that is near wins.
   * @param {number} x
   */
  thingAt(x) {
    const { route, timeline } = this;
    const { start, number, lengths, lateNs, part } = route.cycles;
    const [before, time, after] = [x - TOLERANCE, x, x + TOLERANCE].map((at) =>
      timeAt(timeline.frame.scale, at),
    );
    const [under, late] = [route.cycleFrom(time), this.lateFrom(route.cycleFrom(before))];
    const isWide = lengths[under] > after - before && start[under] <= time;
    const cycle = !isWide && late !== undefined && start[late] <= after ? late : under;
    if (!(start[cycle] <= after)) return null;
    const excess = `${formatDuration(lateNs[cycle])} ${route.display ? "late" : "over the median"}`;
    return {
      tip: [
        `${this.noun} ${number[cycle]} · ${formatDuration(lengths[cycle])}`,
        lateNs[cycle] ? `${excess} · ${titleOfPart(route.parts[part[cycle]])}` : "",
      ],
      choose: () => showCycle(timeline.guide, route, cycle),
    };
  }

  /** Cycles that share a pixel are one bar, as tall as the longest. Late ones are drawn last. */
  draw() {
    const { route, timeline } = this;
    const { theme } = timeline;
    const { scale } = timeline.frame;
    const { start, end, lengths, lateNs, count } = route.cycles;
    const pen = beginStrip(this.canvas, scale.width, CYCLES_HEIGHT);
    const xAt = (/** @type {number} */ time) =>
      Math.max(-1, Math.min(Math.round(xOf(scale, time)), scale.width + 1));
    const bars = [];
    for (let cycle = route.cycleFrom(scale.from); cycle < count && start[cycle] < scale.to;) {
      const bar = { cycle, left: xAt(start[cycle]), right: xAt(end[cycle]), isLate: false };
      bar.right = Math.max(bar.right, bar.left + 1);
      const edge = timeAt(scale, bar.right + 0.5);
      do {
        if (lengths[cycle] > lengths[bar.cycle]) bar.cycle = cycle;
        bar.isLate ||= lateNs[cycle] > 0;
      } while (++cycle < count && end[cycle] < edge);
      bars.push(bar);
    }
    for (const { cycle, left, right, isLate } of bars.sort((a, b) => +a.isLate - +b.isLate)) {
      const share = Math.min(1, lengths[cycle] / this.tallestNs);
      const height = Math.max(2, Math.round(share * (CYCLES_HEIGHT - 2)));
      const width = Math.max(right - left - Number(right - left > 2), isLate ? LATE_WIDTH : 1);
      const hasLabel = width >= LABEL_WIDTH;
      pen.fillStyle = `${isLate ? theme.error : theme.plot}${hasLabel ? "48" : isLate ? "" : "a0"}`;
      pen.fillRect(left, CYCLES_HEIGHT - height, width, height);
      if (hasLabel)
        write(pen, this.labelsOf(cycle), { left, right, y: CYCLES_HEIGHT - 2 }, theme.ink);
    }
  }

  /**
   * The fullest first.
   * @param {number} cycle
   */
  labelsOf(cycle) {
    const { cycles, parts } = this.route;
    const length = formatDuration(cycles.lengths[cycle]);
    const named = `${this.noun} ${cycles.number[cycle]} · ${length}`;
    if (!cycles.lateNs[cycle]) return [named, length];
    const late = `${named} · ${this.lateWord}`;
    return [`${late} · ${titleOfPart(parts[cycles.part[cycle]])}`, late, length];
  }
}

/**
 * @param {Timeline} timeline
 * @param {HTMLCanvasElement} canvas
 */
function drawPathStrip({ paths, theme, frame: { scale } }, canvas) {
  const pen = beginStrip(canvas, scale.width, PATH_HEIGHT);
  const samples = new Samples(scale.width);
  const levels = new Uint8Array(scale.width);
  for (const { whole } of paths) markColumns(levels, whole, scale, samples);
  levels.forEach((level, x) => {
    pen.fillStyle = level === OWN_PART ? theme.path : `${theme.plot}60`;
    if (level !== OFF_PATH) pen.fillRect(x, 1, 1, PATH_HEIGHT - 2);
  });
  for (const { whole, own, route } of paths) {
    whole.all.sample(scale, samples);
    for (const { span: piece, left, right } of samples.boxes) {
      const part = route.parts[route.pieces.part[piece]];
      pen.clearRect(Math.round(right) - 1, 0, 1, PATH_HEIGHT);
      if (right - left < LABEL_WIDTH) continue;
      const room = { left, right, y: PATH_HEIGHT - 5 };
      write(
        pen,
        [titleOfPart(part), part.subject, part.cause],
        room,
        own[piece] ? theme.page : theme.ink,
      );
    }
  }
}

/**
 * @param {Timeline} timeline
 * @param {number} x
 */
function pieceAt({ paths, frame, guide }, x) {
  const time = timeAt(frame.scale, x);
  for (const { route } of paths) {
    const { start, end, part, span } = route.pieces;
    const piece = route.pieceFrom(time);
    if (!(start[piece] <= time && part[piece] >= 0)) continue;
    const range = { from: start[piece], to: end[piece] };
    return {
      tip: [titleOfPart(route.parts[part[piece]]), formatDuration(range.to - range.from)],
      choose() {
        if (span[piece] >= 0) guide.visit(span[piece]);
        update(span[piece] < 0 ? { range } : { tab: "selection" });
      },
    };
  }
  return null;
}

/** @param {Timeline} timeline */
export function showStrips(timeline) {
  const routes = pacedRoutes(timeline.trace);
  const strips = routes.map((route) => new CycleStrip(timeline, route, routes.length > 1));
  const canvas = el("canvas");
  canvas.style.height = `${PATH_HEIGHT}px`;
  byId("path").before(...strips.map(({ element }) => element));
  fill(byId("path-picture"), canvas);
  followPointer(canvas, (x) => pieceAt(timeline, x));
  byId("hide-path").onclick = () => update({ path: "" });
  /** @type {Timeline["frame"] | null} */
  let drawn = null;
  onFrame(() => {
    const { frame, paths } = timeline;
    if (frame === drawn) return;
    drawn = frame;
    for (const strip of strips) strip.draw();
    byId("path-title").textContent = paths[0]?.route.display
      ? "Path of late frames"
      : "Critical path";
    if (paths.length) drawPathStrip(timeline, canvas);
  });
}
