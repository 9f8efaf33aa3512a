// Reads the lines of numbers that reports/html_data.h describes.

/**
 * Numbers have up to 65 bits, so each is kept as `low + high * HIGH_UNIT`. Sums of thousands of
 * either part are still exact in a double. `high` is null if it would hold only zeros.
 * @typedef {{low: Float64Array, high: Float64Array | null}} Column
 */
export const HIGH_UNIT = 2 ** 35;

const FIRST_LOW_DIGIT = 63;
const FIRST_LAST_DIGIT = 32;
const LOW_WEIGHTS = 2 * HIGH_UNIT;

const encoder = new TextEncoder();
let bytes = new Uint8Array(0);
let lows = new Float64Array(0);

/**
 * @param {string} line
 * @param {boolean} signed whether it holds steps, whose lowest bit is their sign
 * @returns {Column}
 */
export function readColumn(line, signed) {
  const length = line.length;
  if (length > bytes.length) {
    bytes = new Uint8Array(2 * length);
    lows = new Float64Array(2 * length);
  }
  const [codes, values] = [bytes, lows];
  encoder.encodeInto(line, codes);
  let highs = null;
  let count = 0;
  for (let at = 0; at < length; count++) {
    const down = signed ? (codes[at] - (codes[at] < FIRST_LOW_DIGIT ? 0 : 1)) & 1 : 0;
    let low = 0;
    let high = 0;
    for (let weight = 1, more = true; more; weight *= 64) {
      const code = codes[at++];
      more = code >= FIRST_LOW_DIGIT;
      const part = (code - (more ? FIRST_LOW_DIGIT : FIRST_LAST_DIGIT)) * weight;
      if (weight < LOW_WEIGHTS) low += part;
      else high += part / HIGH_UNIT;
    }
    const factor = signed ? 0.5 - down : 1;
    values[count] = (low - down) * factor + 0;
    if (high) (highs ??= new Float64Array(length))[count] = high * factor;
  }
  return { low: values.slice(0, count), high: highs?.slice(0, count) ?? null };
}

/**
 * @param {Column} column
 * @param {number} index
 */
export function nearest({ low, high }, index) {
  return high ? low[index] + high[index] * HIGH_UNIT : low[index];
}

/**
 * @param {Column} column
 * @param {number} index
 */
export function exact({ low, high }, index) {
  return BigInt(low[index]) + BigInt(high?.[index] ?? 0) * BigInt(HIGH_UNIT);
}

/**
 * Applies a function that only adds and copies to both parts of some columns.
 * @param {Column[]} columns
 * @param {(parts: Float64Array[]) => Float64Array[]} linear
 * @returns {Column[]}
 */
export function mapColumns(columns, linear) {
  const highs = columns.some(({ high }) => high)
    ? linear(columns.map(({ low, high }) => high ?? new Float64Array(low.length)))
    : null;
  return linear(columns.map(({ low }) => low)).map((low, i) => ({ low, high: highs?.[i] ?? null }));
}

/**
 * The columns of a list whose rows are steps from the row above.
 * @param {string} line
 * @param {number} width
 */
export function readList(line, width) {
  const steps = readColumn(line, true);
  return Array.from({ length: width }, (_, column) => {
    const values = new Float64Array(steps.low.length / width);
    for (let row = 0, value = 0; row < values.length; row++)
      values[row] = value += nearest(steps, row * width + column);
    return values;
  });
}
