// Reads the lines of numbers that reports/html_data.h describes.

/**
 * Numbers have up to 65 bits, so each is kept as `low + high * HIGH_UNIT`. Sums of thousands of
 * either part are still exact in a double. `high` is null if it would hold only zeros.
 * @typedef {{low: Float64Array, high: Float64Array | null}} Column
 */
const HIGH_UNIT = 2 ** 35;

const FIRST_LOW_DIGIT = 63;
const FIRST_LAST_DIGIT = 36;

/** Digits up to this many bits can be put together with integer operations. */
const INTEGER_BITS = 24;

const encoder = new TextEncoder();
let bytes = new Uint8Array(0);

/**
 * @param {string} line
 * @param {boolean} signed whether it holds steps, whose lowest bit is their sign
 * @param {Float64Array} lows where to put the low parts
 * @returns {Column}
 */
export function readColumn(line, signed, lows = new Float64Array(line.length)) {
  const { length } = line;
  if (length > bytes.length) bytes = new Uint8Array(2 * length);
  const codes = bytes;
  encoder.encodeInto(line, codes);
  const signBit = Number(signed);
  let highs = null;
  let count = 0;
  for (let at = 0; at < length; count++) {
    let code = codes[at++];
    let bits = 0;
    let shift = 0;
    for (; code >= FIRST_LOW_DIGIT && shift < INTEGER_BITS; code = codes[at++], shift += 6)
      bits |= (code - FIRST_LOW_DIGIT) << shift;
    bits |= (code - (code < FIRST_LOW_DIGIT ? FIRST_LAST_DIGIT : FIRST_LOW_DIGIT)) << shift;
    const sign = 1 - 2 * (bits & signBit);
    lows[count] = Math.imul(sign, bits >> signBit);
    for (let weight = 2 ** (INTEGER_BITS + 6 - signBit); code >= FIRST_LOW_DIGIT; weight *= 64) {
      code = codes[at++];
      const part =
        sign * weight * (code - (code < FIRST_LOW_DIGIT ? FIRST_LAST_DIGIT : FIRST_LOW_DIGIT));
      if (weight < HIGH_UNIT) lows[count] += part;
      else (highs ??= new Float64Array(lows.length))[count] += part / HIGH_UNIT;
    }
  }
  return { low: lows.subarray(0, count), high: highs?.subarray(0, count) ?? null };
}

/**
 * @param {Column} column
 * @param {number} index
 */
export function exact({ low, high }, index) {
  return BigInt(low[index]) + BigInt(high?.[index] ?? 0) * BigInt(HIGH_UNIT);
}

/**
 * Works out columns from others, with a function that only adds and copies and so can be applied
 * to the low and the high parts in turn.
 * @param {Column[]} inputs
 * @param {Float64Array[]} lows where to put the low parts of the results
 * @param {(inputs: Float64Array[], outputs: Float64Array[]) => void} linear
 * @returns {Column[]}
 */
export function mapColumns(inputs, lows, linear) {
  const zeros = (/** @type {Float64Array} */ { length }) => new Float64Array(length);
  const highs = inputs.some(({ high }) => high) ? lows.map(zeros) : null;
  linear(
    inputs.map(({ low }) => low),
    lows,
  );
  if (highs)
    linear(
      inputs.map(({ low, high }) => high ?? zeros(low)),
      highs,
    );
  return lows.map((low, i) => ({ low, high: highs?.[i] ?? null }));
}

/**
 * Gives up exactness beyond 2^53: adds the high parts to the low ones, in place.
 * @param {Column} column
 */
export function rounded({ low, high }) {
  if (high) for (let i = 0; i < low.length; i++) low[i] += high[i] * HIGH_UNIT;
  return low;
}

/**
 * Turns steps into what they add up to, in place.
 * @param {Float64Array} steps
 */
export function accumulate(steps) {
  for (let i = 1; i < steps.length; i++) steps[i] += steps[i - 1];
  return steps;
}

/**
 * The columns of a list whose rows are steps from the row above.
 * @param {string} line
 * @param {number} width
 */
export function readList(line, width) {
  const steps = rounded(readColumn(line, true));
  return Array.from({ length: width }, (_, column) => {
    const values = new Float64Array(steps.length / width);
    for (let row = 0; row < values.length; row++) values[row] = steps[row * width + column];
    return accumulate(values);
  });
}
