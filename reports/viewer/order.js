// Sorts and searches by time. Spans arrive nearly in order, so the sort costs little more than a pass.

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

/**
 * Merges neighbouring runs, moving only the part where they overlap.
 * @param {Float64Array} keys
 * @param {Uint32Array} spans
 */
function mergeRuns(keys, spans) {
  const spareKeys = new Float64Array(keys.length);
  const spareSpans = new Uint32Array(keys.length);
  for (let run = RUN; run < keys.length; run *= 2) {
    for (let middle = run; middle < keys.length; middle += 2 * run) {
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
  }
}

/**
 * Sorts `spans` by start, keeping the order of equals, and returns their starts.
 * @param {Uint32Array} spans
 * @param {Times} times
 */
export function sortByStart(spans, { start }) {
  const keys = new Float64Array(spans.length);
  for (let i = 0; i < spans.length; i++) keys[i] = start[spans[i]];
  sortRuns(keys, spans);
  mergeRuns(keys, spans);
  return keys;
}
