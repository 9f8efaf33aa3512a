// The titles to the left of the bands, which also open and close them.
import { el, muted } from "./dom.js";
import { counted } from "./format.js";
import { PHASES } from "./phases.js";
import { update } from "./state.js";

/** @typedef {import("./layout.js").Layout} Layout */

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
  const properties = { className: "title", title: part.title, ariaExpanded: String(part.isOpen) };
  return el("button", { ...properties, onclick }, part.title);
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
  label.append(el("button", { className: "link", onclick }, more));
  return label;
}

/**
 * @param {Layout} layout
 * @param {import("./layout.js").Band} band
 */
export function bandLabel(layout, { heading, plot, lane, track, startsLane, height }) {
  const label = el("div", { className: heading ? "band heading" : plot ? "band plot" : "band" });
  const plain = (/** @type {string} */ title) => el("span", { className: "title", title }, title);
  label.classList.toggle("continued", Boolean(lane && !startsLane));
  label.style.height = `${height}px`;
  if (heading) label.append(toggle(layout, heading));
  if (plot) label.append(plain(plot.title), muted(`up to ${plot.format(plot.ceiling)}`));
  if (lane && startsLane)
    label.append(layout.shownTracks(lane).length > 1 ? toggle(layout, lane) : plain(lane.title));
  if (track) label.append(phaseLabel(layout, track));
  return label;
}
