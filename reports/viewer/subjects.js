// Reads the summary's tables: their values, and what each row is about.
import { mainSpan } from "./works.js";

/**
 * A span, a track and a process are -1 where there is none.
 * @typedef {{span: number, track: number, process: number, stretch: Stretch | null}} Subject
 */

/**
 * The value in the column named `key`, with a text looked up.
 * @param {Trace} trace
 * @param {Table} table
 * @param {number} row
 * @param {string} key
 */
export function valueOf(trace, { columns, rows }, row, key) {
  const column = columns.findIndex((other) => other.key === key);
  const value = rows[row][column] ?? null;
  return value !== null && columns[column].type === "text" ? trace.names[value] : value;
}

/**
 * A row that has a phase is about that phase of its work.
 * @param {Trace} trace
 * @param {Table} table
 * @param {number} row
 * @returns {Subject}
 */
export function subjectOf(trace, table, row) {
  const [work, track, process, start, end, time] = [
    "span",
    "track",
    "process",
    "start",
    "end",
    "time",
  ].map(
    (wanted) => table.rows[row][table.columns.findIndex(({ type }) => type === wanted)] ?? null,
  );
  const from = start ?? time;
  return {
    span: work === null ? -1 : mainSpan(trace, work, String(valueOf(trace, table, row, "phase"))),
    track: track ?? -1,
    process: process ?? -1,
    stretch: from === null ? null : { from, to: end ?? from },
  };
}

/** @param {Subject} subject */
export const leadsSomewhere = ({ span, track, process, stretch }) =>
  span >= 0 || track >= 0 || process >= 0 || stretch !== null;
