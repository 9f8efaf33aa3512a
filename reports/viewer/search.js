// Finds the works that match a query: each of its words must be in a name, or be an id.
import { BLOCK_SPANS, FIRST_OF_WORK, HAS_ID, ID_IS_NAME } from "./blocks.js";
import { rounded } from "./columns.js";

/** Each word has a bit. */
const MAX_WORDS = 8;
/** The phases that stand for their work, the best last. */
const STANDING = ["call", "pending", "execute"];

/**
 * @param {string[]} words
 * @param {(word: string) => boolean} matches
 */
const bitsOf = (words, matches) =>
  words.reduce((bits, word, i) => (matches(word) ? bits | (1 << i) : bits), 0);

/**
 * @param {Trace} trace
 * @param {string[]} words
 */
function bitsByPlace({ lists: { places, contexts, engines } }, words) {
  return Uint8Array.from(places.context, (number, place) => {
    const { title, id, process } = contexts[number];
    const texts = [
      process?.name,
      engines[places.engine[place]]?.name,
      !title.endsWith(id) && title,
    ];
    const text = texts.filter(Boolean).join(" ").toLowerCase();
    const ids = [id.toLowerCase(), String(process?.pid)];
    return bitsOf(words, (word) => text.includes(word) || ids.includes(word));
  });
}

/**
 * Returns a function that gives the bits of the words that a work's id matches.
 * @param {Trace} trace
 * @param {string[]} words
 * @param {Uint8Array} byName
 */
function idMatcher(trace, words, byName) {
  // A number with a # before it can be nothing but a work's id.
  const numbers = words.map((word) =>
    Number(BigInt.asIntN(64, BigInt(/^#?(\d+)$/.exec(word)?.[1] ?? -1))),
  );
  const isNumber = words.map((word) => /^#?\d+$/.test(word));
  const hasNumbers = isNumber.includes(true);
  /** @type {Float64Array} */
  let ids;
  let decoded = -1;
  return (/** @type {number} */ work, /** @type {number} */ has) => {
    if (!(has & (hasNumbers ? HAS_ID : ID_IS_NAME))) return 0;
    const block = Math.floor(work / BLOCK_SPANS);
    if (block !== decoded) ids = rounded(trace.blocks[(decoded = block)].ids());
    const id = ids[work % BLOCK_SPANS];
    if (has & ID_IS_NAME) return byName[id];
    let bits = 0;
    for (let i = 0; i < numbers.length; i++) if (isNumber[i] && numbers[i] === id) bits |= 1 << i;
    return bits;
  };
}

/**
 * One span for each matching work, in the order of the works.
 * @param {Trace} trace
 * @param {string} query
 */
export function search(trace, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MAX_WORDS);
  const { count, style, place } = trace;
  const { name, detail, fields, phase } = trace.lists.styles;
  const byName = Uint8Array.from(trace.names, (text) => {
    const lower = text.toLowerCase();
    return bitsOf(words, (word) => lower.includes(word));
  });
  const byPlace = bitsByPlace(trace, words);
  const byId = idMatcher(trace, words, byName);
  const standing = trace.summary.phases.map((other) => STANDING.indexOf(other));
  const found = new Uint32Array(count);
  let total = 0;
  for (let work = 0, next = 1; work < count; work = next++) {
    let best = work;
    for (; next < count && !(fields[style[next]] & FIRST_OF_WORK); next++)
      if (standing[phase[style[next]]] > standing[phase[style[best]]]) best = next;
    const own = style[work];
    const bits = byName[name[own]] | byName[detail[own]] | byPlace[place[best]];
    if ((bits | byId(work, fields[own])) === (1 << words.length) - 1) found[total++] = best;
  }
  return found.slice(0, total);
}
