// How each phase is shown and explained, and what the qualities mean.

/**
 * In the order of a lane's tracks. A main phase is the work itself; the others are drawn paler.
 * Where a phase has instants, its spans of no length are records of a log: they are stacked if
 * they coincide, and labelled.
 * @type {Record<string, {isMain?: boolean, hasInstants?: boolean, meaning: string}>}
 */
export const PHASES = {
  execute: { isMain: true, meaning: "On the engine" },
  call: { isMain: true, hasInstants: true, meaning: "A host API call" },
  append: {
    isMain: true,
    hasInstants: true,
    meaning: "A host call that added work to this object",
  },
  pending: { meaning: "Outstanding, with no evidence of when it ran" },
  ready: { meaning: "Runnable, waiting for the engine" },
  queued: { meaning: "Added, waiting for its dependencies" },
  wait: { meaning: "A thread was blocked on it" },
  ctxsave: { meaning: "From completion until the context left the engine" },
  lifetime: { hasInstants: true, meaning: "The object existed" },
};

/** @type {Record<string, string>} */
export const QUALITIES = {
  measured: "Both bounds were recorded",
  split: "Its start was moved to the recorded end of the work ahead of it",
  estimated: "A bound is a best guess",
  recovered: "A corrupt value was decoded to the true one",
  clamped: "An impossible value was cut to a named bound",
  incomplete: "The capture lacks its start or its end",
};

/** How much a span deserves to be noticed. */
export const WARNING = 1;
export const ERROR = 2;

/**
 * The alarm of each style: spans are flagged if they were repaired or a grave finding leads to them.
 * @param {Trace} trace
 */
export function alarmsOf({ summary, lists }) {
  const byFinding = new Map(
    summary.findings.map(({ kind, severity }) => [
      kind,
      { info: 0, warning: WARNING, error: ERROR }[severity],
    ]),
  );
  const repaired = summary.qualities.map((name) => name === "recovered" || name === "clamped");
  return Uint8Array.from(lists.styles.finding, (finding, style) =>
    Math.max(byFinding.get(finding) ?? 0, repaired[lists.styles.quality[style]] ? WARNING : 0),
  );
}
