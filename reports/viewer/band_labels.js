// The titles to the left of the bands, which also open and close them.
import { el, link, muted } from "./dom.js";
import { counted } from "./format.js";
import { extentOf } from "./lanes.js";
import { PHASES } from "./phases.js";
import { update } from "./state.js";
import { frame } from "./view.js";

/** @typedef {import("./layout.js").Layout} Layout */

/** What is kept of a title that is cut: its last part, or else its last few characters. */
const ENDING = /: [^:]{1,16}$|.{0,6}$/u;

/**
 * A title that is cut in its middle if it must be, since ids and handles differ at their ends.
 * @param {string} title
 */
function cuttable(title) {
  const cut = title.search(ENDING);
  return [el("span", {}, title.slice(0, cut)), el("span", {}, title.slice(cut))];
}

/**
 * @param {Layout} layout
 * @param {{title: string, isOpen: boolean}} part a lane or a group
 */
function toggle(layout, part) {
  const onclick = () => {
    part.isOpen = !part.isOpen;
    layout.stack();
    update();
  };
  const properties = {
    className: "title",
    title: part.title,
    ariaLabel: part.title,
    ariaExpanded: String(part.isOpen),
  };
  return el("button", { ...properties, onclick }, ...cuttable(part.title));
}

/**
 * @param {Layout} layout
 * @param {import("./lanes.js").Group} group
 */
function headingLine(layout, group) {
  function zoomTo() {
    const extent = extentOf(group);
    if (extent) frame(extent, 0.1);
  }
  const canZoom = group.lanes.length > 0 && layout.lanes.groups.size > 1;
  return el(
    "span",
    { className: "line" },
    toggle(layout, group),
    !group.isOpen && group.lanes.length > 0 && muted(counted(group.lanes.length, "lane")),
    canZoom && link("zoom to it", zoomTo),
  );
}

/**
 * @param {Layout} layout
 * @param {import("./track.js").Track} track
 */
function phaseLabel(layout, track) {
  const title = `${PHASES[track.phase].meaning}: ${counted(track.spans.length, "span")}`;
  const label = el("span", { className: "phase", title }, track.phase);
  if (!track.overflows && !track.isTall) return label;
  const onclick = () => {
    layout.toggleTall(track);
    update();
  };
  const more = track.isTall ? "fewer rows" : "more rows";
  label.append(link(more, onclick));
  return label;
}

/**
 * @param {Layout} layout
 * @param {import("./layout.js").Band} band
 */
export function bandLabel(layout, { heading, plot, lane, track, startsLane, height }) {
  const label = el("div", { className: heading ? "band heading" : plot ? "band plot" : "band" });
  const plain = (/** @type {string} */ title) =>
    el("span", { className: "title", title }, ...cuttable(title));
  label.classList.toggle("continued", Boolean(lane && !startsLane));
  label.style.height = `${height}px`;
  if (heading) label.append(headingLine(layout, heading));
  if (plot) label.append(plain(plot.title), muted(`up to ${plot.format(plot.ceiling)}`));
  if (lane && startsLane)
    label.append(layout.shownTracks(lane).length > 1 ? toggle(layout, lane) : plain(lane.title));
  if (track) label.append(phaseLabel(layout, track));
  return label;
}
