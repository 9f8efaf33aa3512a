// The line under the lanes that says what colours, patterns and signs mean in this trace.
import { PALETTE } from "./colours.js";
import { byId, el, fill, muted } from "./dom.js";
import { abridged, formatCount } from "./format.js";
import { ERROR, QUALITIES, WARNING, alarmsOf } from "./phases.js";
import { PATTERNS, Raster, blend, pixelOf } from "./raster.js";
import { onFrame } from "./state.js";

const [SWATCH_WIDTH, SWATCH_HEIGHT] = [20, 12];
const NAMED_COLOURS = 6;

/**
 * @param {Node} sign
 * @param {string} text
 */
const entry = (sign, text, title = text) =>
  el("span", { className: "entry", title }, sign, el("span", {}, abridged(text)));

/** @param {string} colour */
function swatch(colour) {
  const element = el("i", { className: "swatch" });
  element.style.background = colour;
  return element;
}

/**
 * @param {import("./colours.js").Theme} theme
 * @param {(x: number, y: number) => boolean} pattern
 */
function patternSwatch(theme, pattern) {
  const raster = new Raster(el("canvas"));
  const solid = pixelOf(theme.plot);
  raster.clear(SWATCH_WIDTH, SWATCH_HEIGHT, solid);
  raster.box(0, SWATCH_WIDTH, 0, SWATCH_HEIGHT, blend(solid, pixelOf(theme.page), 0.3), pattern);
  raster.show();
  return raster.canvas;
}

/** @param {import("./timeline.js").Timeline} timeline */
function signs({ trace, theme }) {
  const alarms = alarmsOf(trace);
  const sign = (/** @type {string} */ className) => el("i", { className });
  return [
    ...trace.summary.qualities.map((quality, number) => {
      const pattern = PATTERNS[quality];
      if (!pattern || !trace.lists.styles.quality.includes(number)) return null;
      return entry(patternSwatch(theme, pattern), quality, QUALITIES[quality]);
    }),
    alarms.includes(WARNING) &&
      entry(sign("flag warning"), "flagged", "Repaired, or named in a warning"),
    alarms.includes(ERROR) && entry(sign("flag error"), "error", "Named in an error"),
  ];
}

/** @param {import("./timeline.js").Timeline} timeline */
export function showLegend(timeline) {
  const { colours } = timeline.painter;
  const { ranking } = colours;
  fill(
    byId("legend-colours"),
    ...Array.from(ranking.subarray(0, NAMED_COLOURS), (key, rank) =>
      entry(swatch(PALETTE[rank]), colours.titleOfKey(key)),
    ),
    ranking.length > NAMED_COLOURS && muted(`+${formatCount(ranking.length - NAMED_COLOURS)} more`),
  );
  onFrame((changed) => {
    if (changed("isDark")) fill(byId("legend-signs"), ...signs(timeline));
  });
}
