// Reads the lists that reports/html_lists.c writes: all of the model but its spans and summary.
import { accumulate, readList } from "./columns.js";

const DROPPED_FLOAT_BITS = 7;
const CONTEXT_KINDS = ["Context", "Thread", "Object"];

/**
 * @template T
 * @param {string} line
 * @param {number} width
 * @param {(row: number[]) => T} make
 */
function readRows(line, width, make) {
  const columns = readList(line, width);
  return Array.from(columns[0], (_, row) => make(columns.map((column) => column[row])));
}

/**
 * @param {string[]} lines
 * @param {string[]} names
 */
export function readLists(lines, names) {
  const [name, detail, reason, fields, kind, phase, quality, finding] = readList(lines[0], 8).map(
    (column) => new Uint32Array(column),
  );
  const [context, engine] = readList(lines[1], 2).map((column) => new Int32Array(column));
  const processes = readRows(lines[3], 3, ([name, pid, rank]) => ({
    name: names[name],
    pid,
    rank,
  }));
  return {
    /** What many spans have in common. Texts are numbers of names. */
    styles: { count: name.length, name, detail, reason, fields, kind, phase, quality, finding },
    /** The pairs of timelines that spans lie on. The engine is -1 for none. */
    places: { count: context.length, context, engine },
    engines: readRows(lines[2], 3, ([source, device, name]) => ({
      source,
      device: names[device],
      name: names[name],
    })),
    contexts: readRows(lines[4], 5, ([source, process, id, label, kind]) => ({
      source,
      process: process < 0 ? null : processes[process],
      processNumber: process,
      id: names[id],
      title:
        names[label] ||
        (/^\w+ /.test(names[id]) ? names[id] : `${CONTEXT_KINDS[kind]} ${names[id]}`),
      kind: CONTEXT_KINDS[kind],
    })),
    marks: readRows(lines[5], 4, ([time, context, label, finding]) => ({
      time,
      context,
      label: names[label],
      finding,
    })).sort((a, b) => a.time - b.time),
  };
}

/** @typedef {ReturnType<typeof readLists>} Lists */
/** @typedef {Lists["marks"][0]} Mark */

/**
 * @param {string[]} lines
 * @param {Summary["series"]} described
 */
export function readSeries(lines, described) {
  /** @type {Float64Array} */
  let times = new Float64Array(0);
  return described.map((series, number) => {
    const [intervals] = readList(lines[2 * number], 1);
    const bits = new Uint32Array(readList(lines[2 * number + 1], 1)[0]);
    if (intervals.length === bits.length) times = accumulate(intervals);
    for (let i = 0; i < bits.length; i++) bits[i] <<= DROPPED_FLOAT_BITS;
    return { ...series, times, values: new Float32Array(bits.buffer) };
  });
}
