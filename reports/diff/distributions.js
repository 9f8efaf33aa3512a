// A change in a diff: the durations before, above those after, on one logarithmic axis.
import { formatCount, formatDuration } from "../viewer/format.js";
import { WIDTH, card, shape, ticksBetween, tip, verdictOf } from "./card.js";

const LEFT = 52;
const RIGHT = WIDTH - 24;
const ROW_HEIGHT = 46;
const BINS = 64;
/** A summary's buckets are at most this wide, as a logarithm. Narrower bins would show gaps. */
const BUCKET_WIDTH = 1 / 64;

/** With too few durations for a distribution, only their figure is drawn. */
const bucketsOf = (/** @type {string | null} */ text) =>
  (text?.split(" ") ?? []).map((pair) => pair.split(":").map(Number));

const logOf = (/** @type {number} */ ns) => Math.log(Math.max(ns, 1));

/** Round durations between two logarithms. @param {number} low @param {number} high */
function ticksOf(low, high) {
  if (high - low < Math.log(6)) return ticksBetween(Math.exp(low), Math.exp(high), 5);
  const factors = high - low < Math.log(100) ? [1, 2, 5] : [1];
  const ticks = Array.from({ length: 19 }, (_, power) => factors.map((each) => each * 10 ** power))
    .flat()
    .filter((ns) => logOf(ns) >= low && logOf(ns) <= high);
  return ticks.filter((_, i) => i % Math.ceil(ticks.length / 7) === 0);
}

/** @param {Shift} shift */
function draw(shift) {
  const sides = [
    { side: "before", ns: shift.before_ns, buckets: bucketsOf(shift.before_distribution) },
    { side: "after", ns: shift.after_ns, buckets: bucketsOf(shift.after_distribution) },
  ];
  const logs = sides.flatMap(({ ns, buckets }) => [ns, ...buckets.map(([at]) => at)]).map(logOf);
  const [least, most] = [Math.min, Math.max].map((pick) => logs.reduce((a, b) => pick(a, b)));
  const margin = Math.max((most - least) / 20, 4 * BUCKET_WIDTH);
  const [low, high] = [least - margin, most + margin];
  const binWidth = Math.max((high - low) / BINS, BUCKET_WIDTH);
  const xOf = (/** @type {number} */ log) => LEFT + ((log - low) / (high - low)) * (RIGHT - LEFT);

  const rows = sides.flatMap(({ side, ns, buckets }, row) => {
    const base = (row + 1) * ROW_HEIGHT;
    /** @type {Map<number, number>} */
    const bins = new Map();
    for (const [at, count] of buckets) {
      const bin = Math.floor((logOf(at) - low) / binWidth);
      bins.set(bin, (bins.get(bin) ?? 0) + count);
    }
    const tallest = Math.max(...bins.values());
    const bars = [...bins].map(([bin, count]) => {
      const start = low + bin * binWidth;
      const height = Math.max(((ROW_HEIGHT - 8) * count) / tallest, 2);
      const width = xOf(start + binWidth) - xOf(start) - 0.5;
      const near = formatDuration(Math.exp(start + binWidth / 2));
      const place = { class: side, x: xOf(start), y: base - height, width, height };
      return shape("rect", place, tip(`${formatCount(count)} near ${near}`));
    });
    const x = xOf(logOf(ns));
    const marker = { class: "marker", x1: x, x2: x, y1: base - ROW_HEIGHT + 5, y2: base };
    return [
      shape("text", { x: 0, y: base - 4 }, side),
      shape("line", { class: "rule", x1: LEFT, x2: RIGHT, y1: base, y2: base }),
      ...bars,
      shape("line", marker, tip(`${shift.figure} ${formatDuration(ns)}`)),
    ];
  });
  const y = 2 * ROW_HEIGHT;
  const axis = ticksOf(low, high).flatMap((ns) => {
    const x = xOf(logOf(ns));
    return [
      shape("line", { class: "rule", x1: x, x2: x, y1: y, y2: y + 4 }),
      shape("text", { x, y: y + 16, "text-anchor": "middle" }, formatDuration(ns)),
    ];
  });
  const figures = `${formatDuration(shift.before_ns)} → ${formatDuration(shift.after_ns)}`;
  return card(shift, [[verdictOf(shift), ` · ${shift.figure} ${figures}`]], y + 20, [
    ...rows,
    ...axis,
  ]);
}

/** A run has one length, which is no distribution. @param {ChangeReport} report @returns {import("./card.js").Card[]} */
export const distributionCards = ({ pace = [], durations = [] }) =>
  [...pace.filter(({ kind }) => kind !== "run"), ...durations].map((shift) => ({
    text: `${shift.kind} ${shift.name} ${shift.change}`,
    draw: () => draw(shift),
  }));
