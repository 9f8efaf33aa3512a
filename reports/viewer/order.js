// Sorts and searches by time. Spans arrive nearly in order, so the sort costs little more than a pass.
import { CHUNK, inChunks } from "./jobs.js";

const RUN = 32;

/**
 * The first index from `low` up to `high` for which `isBefore` is false.
 * @param {number} low
 * @param {number} high
 * @param {(index: number) => boolean} isBefore
 */
export function bisect(low, high, isBefore) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Float64Array} keys
 * @param {Uint32Array} spans
 */
function sortRuns(keys, spans) {
  for (let i = 1; i < keys.length; i++) {
    const key = keys[i];
    const span = spans[i];
    let at = i;
    for (; at % RUN && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      spans[at] = spans[at - 1];
    }
    keys[at] = key;
    spans[at] = span;
  }
}

/** @typedef {{keys: Float64Array, spans: Uint32Array}} Keyed */

/**
 * Merges two neighbouring runs, moving only the part where they overlap.
 * @param {Keyed} all
 * @param {Keyed} spare
 * @param {number} middle where the second begins
 * @param {number} run the length of each, but for the end of `all`
 */
function merge({ keys, spans }, { keys: spareKeys, spans: spareSpans }, middle, run) {
  const end = Math.min(middle + run, keys.length);
  let out = middle;
  while (out > middle - run && keys[out - 1] > keys[middle]) out--;
  const count = middle - out;
  for (let i = 0; i < count; i++) {
    spareKeys[i] = keys[out + i];
    spareSpans[i] = spans[out + i];
  }
  for (let left = 0, right = middle; left < count; out++) {
    if (right < end && keys[right] < spareKeys[left]) {
      keys[out] = keys[right];
      spans[out] = spans[right++];
    } else {
      keys[out] = spareKeys[left];
      spans[out] = spareSpans[left++];
    }
  }
}

/**
 * Sorts `spans` by start, keeping the order of equals, and returns their starts.
 * @param {Uint32Array} spans
 * @param {Times} times
 * @returns {Job<Float64Array>}
 */
export function* sortByStart(spans, { start }) {
  const { length } = spans;
  const keys = new Float64Array(length);
  const all = { keys, spans };
  const spare = { keys: new Float64Array(length), spans: new Uint32Array(length) };
  yield* inChunks(length, (first, end) => {
    for (let i = first; i < end; i++) keys[i] = start[spans[i]];
    sortRuns(keys.subarray(first, end), spans.subarray(first, end));
    for (let run = RUN; run < CHUNK; run *= 2)
      for (let middle = first + run; middle < end; middle += 2 * run)
        merge(all, spare, middle, run);
  });
  for (let run = CHUNK; run < length; run *= 2)
    for (let middle = run; middle < length; middle += 2 * run) yield merge(all, spare, middle, run);
  return keys;
}
