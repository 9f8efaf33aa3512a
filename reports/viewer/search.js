// Finds the works that match a query: each of its terms must hold of them.
import { TEXT } from "./arguments.js";
import { BLOCK_SPANS, FIRST_OF_WORK, HAS_ID, ID_IS_NAME } from "./blocks.js";
import { rounded } from "./columns.js";
import { processTitle } from "./format.js";
import { inChunks } from "./jobs.js";

/** Each term has a bit, so a longer query takes several passes. */
const TERMS_PER_PASS = 30;
/** The phases that stand for their work, the best last. */
const STANDING = ["call", "pending", "execute"];

/**
 * A "part" occurs in a text, an "exact" term is all of a text, and an "owner" is a noun and a
 * number, such as "rank 1". All are in lower case.
 * @typedef {{text: string, kind: "part" | "exact" | "owner"}} Term
 */

/**
 * What each place can be found by.
 * @param {Trace} trace
 */
function describePlaces({ lists: { places, tracks } }) {
  return Array.from(places.track, (number, place) => {
    const { title, name, noun, process } = tracks[number];
    const engine = tracks[places.engine[place]];
    const lower = (/** @type {unknown[]} */ ...texts) =>
      texts.filter(Boolean).map((text) => String(text).toLowerCase());
    const titles = lower(
      process && processTitle(process),
      title,
      `${noun} ${name}`,
      engine?.device,
      engine?.title,
    );
    return {
      texts: lower(process?.name, engine?.title, title !== `${noun} ${name}` && title),
      ids: lower(name, process && String(process.pid)),
      owners: titles.join("\n").match(/\b[a-z]+ \d\w*/g) ?? [],
    };
  });
}

/**
 * @param {string} query in lower case
 * @param {string[]} names in lower case
 * @param {Set<string>} owners
 * @returns {Term[]}
 */
function termsOf(query, names, owners) {
  // The words of a pasted C++ name would also match its longer relatives.
  if (/\s/.test(query) && names.includes(query)) return [{ text: query, kind: "exact" }];
  const words = query.match(/"[^"]+"|\S+/g) ?? [];
  /** @type {Term[]} */
  const terms = [];
  for (let i = 0; i < words.length; i++) {
    const pair = `${words[i]} ${words[i + 1]}`;
    const isOwner = owners.has(pair) || /^(rank|pid) \d+$/.test(pair);
    if (/^".+"$/.test(words[i])) terms.push({ text: words[i].slice(1, -1), kind: "exact" });
    else terms.push(isOwner ? { text: pair, kind: "owner" } : { text: words[i], kind: "part" });
    if (isOwner) i++;
  }
  return terms;
}

/**
 * @param {Term[]} terms
 * @param {(term: Term) => boolean} holds
 */
const bitsOf = (terms, holds) =>
  terms.reduce((bits, term, i) => (holds(term) ? bits | (1 << i) : bits), 0);

/**
 * @param {Term} term
 * @param {string} text
 */
const isIn = (term, text) =>
  term.kind === "part" ? text.includes(term.text) : term.kind === "exact" && text === term.text;

/**
 * The terms that each style's texts, shared arguments, quality and finding satisfy.
 * @param {Trace} trace
 * @param {Term[]} terms
 * @param {Int32Array} byName
 */
function bitsByStyle({ lists, summary }, terms, byName) {
  const { styles } = lists;
  const { previous, type, isOwn, values } = lists.arguments;
  const byArguments = new Int32Array(previous.length);
  for (let at = 1; at < previous.length; at++)
    byArguments[at] =
      byArguments[previous[at]] | (type[at] === TEXT && !isOwn[at] ? byName[values.low[at]] : 0);
  const ofWord = (/** @type {string} */ word) => bitsOf(terms, ({ text }) => text === word);
  const byQuality = summary.qualities.map(ofWord);
  const byFinding = new Map(summary.findings.map(({ kind, code }) => [kind, ofWord(code)]));
  return Int32Array.from(
    styles.name,
    (name, style) =>
      byName[name] |
      byName[styles.detail[style]] |
      byArguments[styles.arguments[style]] |
      byQuality[styles.quality[style]] |
      (byFinding.get(styles.finding[style]) ?? 0),
  );
}

/**
 * Returns a function that gives the terms that a work's id and own arguments satisfy.
 * @param {Trace} trace
 * @param {Term[]} terms
 * @param {Int32Array} byName
 */
function ownMatcher({ blocks, lists, style }, terms, byName) {
  // A number with a # before it can be nothing but a work's id.
  const numbers = terms.map(({ text }) =>
    /^#?\d+$/.test(text) ? Number(BigInt.asIntN(64, BigInt(text.replace("#", "")))) : NaN,
  );
  const idBits = numbers.every(Number.isNaN) ? ID_IS_NAME : HAS_ID;
  const { previous, type, isOwn } = lists.arguments;
  const hasOwnTexts = type.some((own, at) => own === TEXT && isOwn[at]);
  /** @type {Float64Array | null} */
  let ids = null;
  /** @type {ReturnType<Trace["blocks"][0]["ownArguments"]> | null} */
  let own = null;
  let decoded = -1;
  return (/** @type {number} */ work) => {
    const has = lists.styles.fields[style[work]];
    if (!(has & idBits || hasOwnTexts)) return 0;
    const block = Math.floor(work / BLOCK_SPANS);
    if (block !== decoded) [decoded, ids, own] = [block, null, null];
    let bits = 0;
    if (has & idBits) {
      const id = (ids ??= rounded(blocks[block].ids()))[work % BLOCK_SPANS];
      if (has & ID_IS_NAME) bits = byName[id];
      else for (let i = 0; i < numbers.length; i++) if (numbers[i] === id) bits |= 1 << i;
    }
    if (!hasOwnTexts) return bits;
    own ??= blocks[block].ownArguments();
    let next = own.firsts[work % BLOCK_SPANS];
    for (let at = lists.styles.arguments[style[work]]; isOwn[at]; at = previous[at], next++)
      if (type[at] === TEXT) bits |= byName[own.values.low[next]];
    return bits;
  };
}

/**
 * Marks in `isRejected` the works of which some term does not hold.
 * @param {Trace} trace
 * @param {Term[]} terms
 * @param {{names: string[], places: ReturnType<typeof describePlaces>}} described
 * @param {Uint8Array} isRejected by first span
 */
function* reject(trace, terms, { names, places }, isRejected) {
  const { count, style, place } = trace;
  const { fields } = trace.lists.styles;
  const byName = Int32Array.from(names, (name) => bitsOf(terms, (term) => isIn(term, name)));
  const byStyle = bitsByStyle(trace, terms, byName);
  const byPlace = Int32Array.from(places, ({ texts, ids, owners }) =>
    bitsOf(terms, (term) =>
      term.kind === "owner"
        ? owners.some((owner) => owner === term.text)
        : ids.includes(term.text) || texts.some((text) => isIn(term, text)),
    ),
  );
  const byOwn = ownMatcher(trace, terms, byName);
  const all = (1 << terms.length) - 1;
  yield* inChunks(count, (first, end) => {
    for (let work = first; work < end; work++) {
      if (!(fields[style[work]] & FIRST_OF_WORK) || isRejected[work]) continue;
      let bits = 0;
      let span = work;
      do bits |= byStyle[style[span]] | byPlace[place[span]];
      while (++span < count && !(fields[style[span]] & FIRST_OF_WORK));
      if (bits !== all && (bits | byOwn(work)) !== all) isRejected[work] = 1;
    }
  });
}

/**
 * One span for each matching work, in the order of the works.
 * @param {Trace} trace
 * @param {string} query
 * @returns {Job<Uint32Array>}
 */
export function* search(trace, query) {
  const { count, style } = trace;
  const { fields, phase } = trace.lists.styles;
  const names = trace.names.map((name) => name.toLowerCase());
  const places = describePlaces(trace);
  const owners = new Set(places.flatMap((place) => place.owners));
  const terms = termsOf(query.toLowerCase(), names, owners);
  const isRejected = new Uint8Array(count);
  while (terms.length)
    yield* reject(trace, terms.splice(0, TERMS_PER_PASS), { names, places }, isRejected);

  const standing = trace.summary.phases.map(({ name }) => STANDING.indexOf(name));
  const found = new Uint32Array(count);
  let total = 0;
  yield* inChunks(count, (first, end) => {
    for (let work = first; work < end; work++) {
      if (!(fields[style[work]] & FIRST_OF_WORK) || isRejected[work]) continue;
      let best = work;
      for (let next = work + 1; next < count && !(fields[style[next]] & FIRST_OF_WORK); next++)
        if (standing[phase[style[next]]] > standing[phase[style[best]]]) best = next;
      found[total++] = best;
    }
  });
  return found.slice(0, total);
}
