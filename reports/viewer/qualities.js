// What the qualities mean, and which spans are flagged.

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
