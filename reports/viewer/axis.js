// The time axis: round steps in one unit, counted from a round base once the times grow long.
import { byId, el, fill } from "./dom.js";
import { formatDuration, formatTime } from "./format.js";
import { state } from "./state.js";
import { xOf } from "./view.js";

const TICK_SPACING = 110;
const LABEL_WIDTH = 64;

/** @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {string} className
 * @param {number} left
 * @param {string} text
 */
function placed(className, left, text) {
  const element = el("span", { className }, text);
  element.style.left = `${left}px`;
  return element;
}

/**
 * Returns where the grid lines are.
 * @param {Scale} scale
 * @param {boolean} isTimed
 */
export function drawAxis(scale, isTimed) {
  const { from, to, width } = scale;
  const step = roundStep(((to - from) * TICK_SPACING) / width);
  const baseStep = 1000 ** Math.ceil(Math.log10(Math.max(to - from, 2)) / 3);
  const base = from / step > 1000 ? Math.floor(from / baseStep) * baseStep : 0;
  const ticks = [];
  for (let i = 0; isTimed && i <= width / TICK_SPACING; i++) {
    const time = (Math.ceil(from / step) + i) * step;
    const x = Math.round(xOf(scale, time));
    const text = formatTime(time - base, step, Math.max(step, (to - base) / 2));
    if (x >= 0 && x < width - LABEL_WIDTH)
      ticks.push({ x, text: base ? `+${text}` : time ? text : "0" });
  }
  const { range } = state;
  const middle = range && xOf(scale, (Math.max(range.from, from) + Math.min(range.to, to)) / 2);
  fill(
    byId("axis"),
    ...ticks.map(({ x, text }) => placed("tick", x, text)),
    range && isTimed && placed("measure", middle ?? 0, formatDuration(range.to - range.from)),
    !isTimed && placed("tick", 0, "The input has no timestamps: records are shown in their order"),
  );
  byId("axis-base").textContent = base && isTimed ? formatTime(base, baseStep) : "";
  return ticks.map(({ x }) => x);
}
