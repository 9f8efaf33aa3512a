// A work's arguments. Its style names a list of keys, with the values that it shares with others.
import { BLOCK_SPANS } from "./blocks.js";
import { exact } from "./columns.js";

/** The types, as in store/arguments.h. */
const [INTEGER, ADDRESS, REAL] = Array(3).keys();
export const TEXT = 3;

/**
 * @param {Trace} trace
 * @param {number} type
 * @param {bigint} bits
 */
function textOfValue(trace, type, bits) {
  if (type === INTEGER) return String(BigInt.asIntN(64, bits));
  if (type === ADDRESS) return `0x${BigInt.asUintN(64, bits).toString(16)}`;
  if (type === REAL) return String(new Float64Array(BigInt64Array.of(bits).buffer)[0]);
  return trace.names[Number(bits)];
}

/**
 * Keys and values, in the order of the input.
 * @param {Trace} trace
 * @param {number} work its first span
 * @returns {[string, string][]}
 */
export function argumentsOf(trace, work) {
  const { previous, key, type, isOwn, values } = trace.lists.arguments;
  const head = trace.lists.styles.arguments[trace.style[work]];
  if (!head) return [];
  const own = trace.blocks[Math.floor(work / BLOCK_SPANS)].ownArguments();
  /** @type {[string, string][]} */
  const found = [];
  for (let at = head, next = own.firsts[work % BLOCK_SPANS]; at; at = previous[at]) {
    const bits = isOwn[at] ? exact(own.values, next++) : exact(values, at);
    found.push([trace.names[key[at]], textOfValue(trace, type[at], bits)]);
  }
  return found.reverse();
}
