// The titles to the left of the bands, which also open and close them.
import { el, link, muted } from "./dom.js";
import { keyOfBreakdown, toggleFold } from "./folds.js";
import { counted, formatDuration, formatPercent, processTitle } from "./format.js";
import { lengthOf } from "./loads.js";
import { cuttable, shortNames } from "./names.js";

/**
 * @typedef {import("./layout.js").Layout} Layout
 * @typedef {import("./layout.js").Band} Band
 * @typedef {import("./lanes.js").Lane} Lane
 * @typedef {import("./guide.js").Guide} Guide
 */

/** Rows of ranks that are lower than a line of text have a title only now and then. */
const LINE_HEIGHT = 12;
const NAMED_ODD_RANKS = 3;
/** In characters. */
const ODD_NAME_WIDTH = 32;
const HEADING_FITS = 100;

/**
 * @param {Layout} layout
 * @param {{key: string, title: string}} part a lane or a group
 */
function toggle(layout, part) {
  const button = el(
    "button",
    { className: "title", ariaLabel: part.title, ariaExpanded: String(layout.isOpen(part)) },
    cuttable(part.title, undefined, "lanes" in part ? HEADING_FITS : undefined),
  );
  button.onclick = () => toggleFold(part.key);
  button.dataset.key = part.key;
  return button;
}

/** @param {string} title */
const plain = (title) => el("span", { className: "title" }, cuttable(title));

/**
 * @param {Guide} guide
 * @param {Lane[]} lanes
 */
function oddRanks(guide, lanes) {
  const odd = lanes.flatMap(({ oddity, title, key }) => (oddity ? { ...oddity, title, key } : []));
  const named = odd.sort((a, b) => b.difference - a.difference).slice(0, NAMED_ODD_RANKS);
  const short = shortNames(
    named.map(({ name }) => name),
    ODD_NAME_WIDTH,
  );
  return named.map(({ title, key, name, excessNs }, i) => {
    const amount = `${formatDuration(Math.abs(excessNs))} ${excessNs > 0 ? "more" : "less"}`;
    const how = i ? "" : `: ${amount} in ${short.get(name)?.join("") ?? name} than the median`;
    const button = link(
      `${title}${how}`,
      () => guide.showProcess(Number(key.slice(1))),
      `odd-${key}`,
    );
    button.classList.add("odd");
    return button;
  });
}

/**
 * @param {Guide} guide
 * @param {import("./lanes.js").Group} group
 */
function headingLine(guide, group) {
  const { layout } = guide.timeline;
  const { lanes, key } = group;
  const canZoom = lanes.length > 0 && layout.lanes.groups.length > 1;
  return el(
    "span",
    { className: "line" },
    toggle(layout, group),
    !layout.isOpen(group) && lanes.length > 0 && muted(counted(lanes.length, "lane")),
    ...oddRanks(guide, lanes),
    canZoom && link("zoom to it", () => guide.frameLanes(lanes), `zoom-${key}`),
  );
}

/**
 * An engine's load opens its breakdown by process.
 * @param {Layout} layout
 * @param {Lane} lane
 */
function loadLabel(layout, lane) {
  const title = "Busy, in the whole trace";
  if (!lane.track || lane.layers[0]?.phase.name !== "execute")
    return el("span", { className: "load", title }, lane.load);
  const key = keyOfBreakdown(lane);
  const button = link(lane.load, () => toggleFold(key), key);
  button.classList.add("load");
  return Object.assign(button, {
    title: `${title}. Click to break it down by process`,
    ariaLabel: `${lane.load} busy, by process`,
    ariaExpanded: String(layout.folds.has(key)),
  });
}

/**
 * @param {Layout} layout
 * @param {import("./layer.js").Layer} layer
 */
function phaseLabel(layout, { key, phase, spans, overflows, share }) {
  const title = `${phase.meaning || phase.name}: ${counted(spans.length, "span")}`;
  const isTall = layout.folds.has(key);
  return el(
    "span",
    { className: "phase", title },
    !share && phase.name,
    (overflows || isTall) && link(isTall ? "fewer rows" : "more rows", () => toggleFold(key), key),
  );
}

/**
 * @param {Lane} lane
 * @param {NonNullable<import("./layer.js").Layer["share"]>} share
 */
function shareLabel({ track, load }, { process, busyNs }) {
  const name = el(
    "span",
    { className: "title share" },
    cuttable(process?.name || "Unknown process"),
  );
  if (process) name.firstElementChild?.setAttribute("title", processTitle(process));
  const percent = (100 * busyNs) / ((track && lengthOf(track.axis)) || 1);
  // Where the engine's load is only known within bounds, its spans are guesses.
  return load.includes("–")
    ? [name]
    : [name, el("span", { className: "load" }, formatPercent(percent))];
}

/**
 * Whether there is room for the title of a rank's row. The chosen and the odd ones come first.
 * @param {Lane} lane
 * @param {number} height
 * @param {Lane[]} chosen
 */
function hasRoomForTitle(lane, height, chosen) {
  const { lanes } = lane.group;
  const [at, reach] = [lanes.indexOf(lane), Math.ceil(LINE_HEIGHT / height)];
  const weight = (/** @type {Lane} */ other) =>
    chosen.includes(other) ? Infinity : (other.oddity?.difference ?? 0);
  const near = lanes.slice(Math.max(0, at - reach + 1), at + reach);
  if (near.some((other) => weight(other) > weight(lane))) return false;
  return weight(lane) > 0 || at % 2 ** Math.ceil(Math.log2(reach)) === 0;
}

/**
 * @param {Guide} guide
 * @param {Band} band
 * @param {Lane[]} chosen the lanes that state.lane names
 * @returns {HTMLElement | null} null for a row that is too low for a title, and so for labels
 */
export function bandLabel(guide, band, chosen) {
  const { heading, plot, lane, layer, startsLane, height, isRankRow } = band;
  const { layout } = guide.timeline;
  if (lane && isRankRow && !hasRoomForTitle(lane, height, chosen)) return null;
  const label = el("div", { className: heading ? "band heading" : plot ? "band plot" : "band" });
  label.style.height = `${height}px`;
  if (heading) label.append(headingLine(guide, heading));
  if (plot)
    label.append(
      plain(plot.title),
      muted(
        plot.owner && cuttable(plot.owner),
        el("span", {}, plot.isBounded ? "hatched: possibly" : `up to ${plot.format(plot.ceiling)}`),
      ),
    );
  if (!lane) return label;
  label.classList.toggle("continued", !startsLane);
  label.classList.toggle("rank", Boolean(isRankRow));
  label.classList.toggle("odd", Boolean(lane.oddity));
  label.classList.toggle("current", chosen.includes(lane));
  label.style.setProperty("--indent", String(lane.indent));
  if (startsLane)
    label.append(
      !lane.track || layout.shownLayers(lane).length > 1 ? toggle(layout, lane) : plain(lane.title),
    );
  if (startsLane && lane.load) label.append(loadLabel(layout, lane));
  if (layer?.share) label.append(...shareLabel(lane, layer.share));
  if (layer && !isRankRow) label.append(phaseLabel(layout, layer));
  return label;
}
