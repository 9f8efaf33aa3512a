// What the pointer does on the timeline: hovering, selecting, measuring, and the wheel.
import { INSTANT } from "./blocks.js";
import { byId, drag, el, fill, muted } from "./dom.js";
import { formatDuration } from "./format.js";
import { rowHeight, rowTop } from "./layout.js";
import { NO_SUBJECT } from "./guide.js";
import { Samples } from "./row.js";
import { onFrame, state, update } from "./state.js";
import { pan, timeAt, xOf, zoom } from "./view.js";
import { shortTitleOf } from "./works.js";

/** How many pixels a click may miss by. */
const TOLERANCE = 4;
/** How far a sideways drag may stray before it scrolls too. */
const SCROLL_SLACK = 16;
const MAX_STACKED = 1000;
const ZOOM_PER_WHEEL_PIXEL = 1.003;
const WHEEL_LINE_PIXELS = 20;

/** @typedef {import("./timeline.js").Timeline} Timeline */

/** @type {PointerEvent | null} its last move, while it is over the lanes */
let hovering = null;

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 */
function placeOf({ frame }, { clientX, clientY }) {
  const { left, top } = byId("picture").getBoundingClientRect();
  const y = clientY - top + frame.scrollTop;
  const band = frame.bands.find((other) => y >= other.top && y < other.top + other.height);
  return { x: clientX - left, y, band };
}

/**
 * The share of the view's width that lies left of the pointer; null unless it is over the spans.
 * @param {Timeline} timeline
 */
export function pointerAnchor(timeline) {
  const x = hovering ? placeOf(timeline, hovering).x : -1;
  return x < 0 ? null : x / timeline.frame.scale.width;
}

/**
 * The spans under the pointer, the one that is drawn there first.
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 */
function spansAt(timeline, event) {
  const { scale } = timeline.frame;
  const { x, y, band } = placeOf(timeline, event);
  if (!band?.layer || x < 0) return [];
  const { rows } = band.layer;
  const index = Math.floor((y - rowTop(band, 0)) / rowHeight(band));
  const row = rows[Math.max(0, Math.min(index, rows.length - 1))];
  const samples = new Samples(scale.width);
  row.sample(scale, samples);
  const near = Array.from({ length: 2 * TOLERANCE + 1 }, (_, i) =>
    Math.floor(x + (i % 2 ? -(i + 1) / 2 : i / 2)),
  ).filter((column) => samples.count[column]);
  const flagged = near.find((column) => samples.alarm[column]);
  const box = samples.boxes.find(({ left, right }) => left <= x && x <= right);
  if (!box && !near.length) return [];
  const span =
    box?.span ?? (flagged === undefined ? samples.longest[near[0]] : samples.flagged[flagged]);
  const time = box ? timeAt(scale, x) : row.times.start[span];
  const isStacked = band.layer.overflows && row === rows.at(-1);
  return [
    ...new Set([span, ...(isStacked ? row.touching({ from: time, to: time }, MAX_STACKED) : [])]),
  ];
}

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 * @returns {string[]} a title and a remark, or nothing
 */
function describeAt(timeline, event) {
  const { trace, frame } = timeline;
  const { x, band } = placeOf(timeline, event);
  if (x < 0 || !band) return [];
  if (band.plot) {
    const { least, greatest } = band.plot.outline(frame.scale);
    const extremes = [least, greatest].map((values) => values[Math.floor(x)] ?? NaN);
    const values = new Set(extremes.map(band.plot.format));
    const remark = [band.plot.title, band.plot.owner].filter(Boolean).join(" · ");
    return Number.isNaN(extremes[0]) ? [] : [[...values].join(" to "), remark];
  }
  if (!band.layer) {
    const isNear = (/** @type {number} */ time) =>
      Math.abs(xOf(frame.scale, time) - x) <= TOLERANCE;
    const marks = band.lane?.marks.filter(({ time }) => isNear(time)).slice(0, 5) ?? [];
    return marks.length ? [marks.map(({ label }) => label).join("; "), ""] : [];
  }
  const [span, ...beneath] = spansAt(timeline, event);
  if (span === undefined) return [];
  const remarks = [
    band.isRankRow && band.lane?.title,
    trace.phaseOf(span).name,
    !trace.has(span, INSTANT) && formatDuration(trace.durationOf(span)),
    trace.times === trace.repaired && trace.qualityOf(span) !== "measured" && trace.qualityOf(span),
    band.layer.outliers.includes(span) && "unusually long",
    beneath.length && "click again for the spans beneath",
  ];
  return [shortTitleOf(trace, span), remarks.filter(Boolean).join(" · ")];
}

/**
 * @param {MouseEvent | null} event
 * @param {string[]} texts a title and a remark, or nothing to hide the tip
 */
export function showTipAt(event, [title, remark]) {
  const tip = byId("tip");
  tip.hidden = title === undefined;
  if (!event || tip.hidden) return;
  fill(tip, el("b", {}, title), muted(remark));
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

/** @param {Timeline} timeline */
const showTip = (timeline) =>
  showTipAt(hovering, hovering && !hovering.buttons ? describeAt(timeline, hovering) : []);

/**
 * @param {Timeline} timeline
 * @param {PointerEvent} press
 */
function measureFrom(timeline, press) {
  const timeOf = (/** @type {MouseEvent} */ event) =>
    Math.round(timeAt(timeline.frame.scale, placeOf(timeline, event).x));
  if (timeline.trace.summary.durationNs === null) return;
  const first = timeOf(press);
  update({ range: null });
  drag(press, (event) => {
    const [from, to] = [first, timeOf(event)].sort((a, b) => a - b);
    timeline.stage.isDragged = true;
    if (to > from) update({ range: { from, to }, tab: "range" });
  });
}

/**
 * vis-timeline pans sideways. It holds only the bands in view, so it cannot scroll to the others.
 * @param {Timeline} timeline
 * @param {PointerEvent} press
 */
function scrollFrom({ scroller, stage }, press) {
  const { scrollTop } = scroller;
  drag(press, ({ clientY }) => {
    const distance = press.clientY - clientY;
    const beyond = Math.max(0, Math.abs(distance) - SCROLL_SLACK);
    stage.isDragged ||= beyond > 0;
    scroller.scrollTop = scrollTop + Math.sign(distance) * beyond;
  });
}

/**
 * As in Perfetto: the wheel scrolls, zooms with Ctrl and pans with Shift. Above the lanes it zooms.
 * @param {Timeline} timeline
 * @param {WheelEvent} event
 */
function turnWheel(timeline, event) {
  const pixels = event.deltaMode ? WHEEL_LINE_PIXELS : 1;
  const { width } = timeline.frame.scale;
  const isOnLanes = byId("lanes").contains(/** @type {Node} */ (event.target));
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
    pan(((event.deltaX || event.deltaY) * pixels) / width);
  else if (event.ctrlKey || event.metaKey || !isOnLanes)
    zoom(
      ZOOM_PER_WHEEL_PIXEL ** (event.deltaY * pixels),
      Math.max(0, placeOf(timeline, event).x / width),
    );
  else return;
  event.preventDefault();
}

/** @param {Timeline} timeline */
export function followPointer(timeline) {
  const { stage } = timeline;
  const viewport = byId("viewport");
  byId("timeline").addEventListener("wheel", (event) => turnWheel(timeline, event), {
    passive: false,
  });
  byId("axis").onpointerdown = (event) => measureFrom(timeline, event);
  // While capturing, so that vis-timeline does not start to pan as well.
  viewport.addEventListener(
    "pointerdown",
    (event) => {
      stage.isDragged = false;
      byId("lanes").focus({ preventScroll: true });
      if (!event.shiftKey) return scrollFrom(timeline, event);
      event.stopPropagation();
      measureFrom(timeline, event);
    },
    true,
  );
  viewport.onpointermove = viewport.onpointerleave = (event) => {
    hovering = event.type === "pointermove" ? event : null;
    showTip(timeline);
  };
  onFrame(() => hovering && showTip(timeline));
  stage.timeline.on("click", (/** @type {any} */ { item, event }) => {
    if (stage.isDragged || event.detail > 1 || !event.target.closest(".vis-center")) return;
    const stack = spansAt(timeline, event);
    const span = stack[(stack.indexOf(state.span) + 1) % stack.length] ?? item ?? -1;
    update({ ...NO_SUBJECT, ...(span < 0 ? { range: null } : { span, tab: "selection" }) });
  });
  stage.timeline.on("doubleClick", (/** @type {any} */ { item, event }) => {
    const span = spansAt(timeline, event)[0] ?? item ?? -1;
    if (span >= 0) timeline.guide.showSpan(span, true);
  });
}
