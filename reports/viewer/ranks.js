// Picks out the ranks that spend their time unlike the others. Their loads alone would not tell:
// a rank that waits for a straggler is busy in its collective.
import { NAMED_COLOURS, PALETTE } from "./colours.js";
import { inChunks } from "./jobs.js";

/** An odd rank differs from the median rank by this share of its time, and this many times more than is usual. */
const LEAST_DIFFERENCE = 0.03;
const TIMES_USUAL = 4;

/** @param {number[]} values */
const median = (values) => Float64Array.from(values).sort()[values.length >> 1];

/**
 * The time that a layer's spans take, by colour. The colours that many names share count as one.
 * @param {import("./colours.js").Colours} colours
 * @param {import("./layer.js").Layer | undefined} layer
 */
function* timeByColour(colours, layer) {
  const totals = new Float64Array(PALETTE.length);
  if (layer)
    yield* inChunks(layer.spans.length, (first, end) => {
      for (const span of layer.spans.subarray(first, end))
        totals[Math.min(colours.of(span), NAMED_COLOURS)] += layer.durationOf(span);
    });
  yield;
  return totals;
}

/**
 * For each rank that stands out, what it differs in most, and by how much of its time.
 * @param {import("./colours.js").Colours} colours
 * @param {import("./lanes.js").Lane[]} lanes one for each rank
 * @returns {Job<({name: string, excessNs: number, difference: number} | null)[]>}
 */
export function* odditiesOf(colours, lanes) {
  /** @type {Float64Array[]} */
  const profiles = [];
  for (const { layers } of lanes)
    profiles.push(
      yield* timeByColour(
        colours,
        layers.find(({ phase }) => phase.name === "execute"),
      ),
    );
  const usual = PALETTE.map((_, colour) => median(profiles.map((totals) => totals[colour])));
  const usualNs = usual.reduce((sum, ns) => sum + ns, 1);
  const excesses = profiles.map((totals) => usual.map((ns, colour) => totals[colour] - ns));
  const differences = excesses.map(
    (own) => own.reduce((sum, ns) => sum + Math.abs(ns), 0) / usualNs,
  );
  const limit = Math.max(LEAST_DIFFERENCE, TIMES_USUAL * median(differences));
  return excesses.map((own, rank) => {
    if (differences[rank] <= limit) return null;
    // What a rank does more of is the cause, and a shorter wait only the effect.
    const [most, least] = [Math.max(...own), Math.min(...own)];
    const excessNs = most > -least / 4 ? most : least;
    const colour = own.indexOf(excessNs);
    const name =
      colour < NAMED_COLOURS ? colours.titleOfKey(colours.ranking[colour]) : "other commands";
    return { name, excessNs, difference: differences[rank] };
  });
}
