// Reads the lists that reports/html_lists.c writes: all of the store but its spans and summary.
import { accumulate, readColumn, readList } from "./columns.js";

const DROPPED_FLOAT_BITS = 7;
const [STYLES, PLACES, PROCESSES, TRACKS, MARKS, ARGUMENTS, ARGUMENT_VALUES, OUTLINES] =
  Array(8).keys();

/**
 * @template T
 * @param {string} line
 * @param {number} width
 * @param {(row: number[], number: number) => T} make
 */
function readRows(line, width, make) {
  const columns = readList(line, width);
  return Array.from(columns[0], (_, row) =>
    make(
      columns.map((column) => column[row]),
      row,
    ),
  );
}

/**
 * A bare number or handle says what it is the number of.
 * @param {string} noun
 * @param {string} name
 */
const titleOfTrack = (noun, name) => (/^(-?\d|$)/.test(name) ? `${noun} ${name}`.trim() : name);

/** @param {string[]} lines */
function readArguments(lines) {
  const [previous, key, type, isOwn] = readList(lines[ARGUMENTS], 4);
  return { previous, key, type, isOwn, values: readColumn(lines[ARGUMENT_VALUES], false) };
}

/**
 * @param {string[]} lines
 * @param {string[]} names
 * @param {Summary} summary
 */
export function readLists(lines, names, { trackKinds }) {
  const [name, detail, reason, args, fields, phase, quality, finding] = readList(
    lines[STYLES],
    8,
  ).map((column) => new Uint32Array(column));
  const [track, engine, thread, source] = readList(lines[PLACES], 4).map(
    (column) => new Int32Array(column),
  );
  const processes = readRows(lines[PROCESSES], 3, ([name, pid, rank], number) => ({
    number,
    name: names[name],
    pid,
    rank,
  }));
  const tracks = readRows(lines[TRACKS], 10, (row, number) => {
    const [kindNumber, source, process, parent, device, name, label, order, from, to] = row;
    const kind = trackKinds[kindNumber];
    const noun = kind === "cpu" ? "CPU" : kind[0].toUpperCase() + kind.slice(1);
    return {
      number,
      kind,
      noun,
      source,
      process: process < 0 ? null : processes[process],
      /** Another track, or -1. */
      parent,
      device: names[device],
      name: names[name],
      title: names[label] || titleOfTrack(noun, names[name]),
      /** Among the engines. */
      order,
      /** The part of the trace that its clock covers. */
      axis: { from, to },
    };
  });
  const marks = readRows(lines[MARKS], 4, ([time, track, label, finding]) => ({
    time,
    track,
    label: names[label],
    finding,
  }));
  return {
    /** What many spans have in common. Texts are numbers of names. */
    styles: {
      count: name.length,
      name,
      detail,
      reason,
      arguments: args,
      fields,
      phase,
      quality,
      finding,
    },
    /** Where spans lie and come from. The engine and the submitting thread are tracks, or -1. */
    places: { count: track.length, track, engine, thread, source },
    /** Lists that are linked through `previous`, in which 0 is the end. */
    arguments: readArguments(lines),
    /** Two lines for each engine, if any has bounds on its load; bounds.js reads them. */
    busyOutlines: lines.slice(OUTLINES, -1),
    processes,
    tracks,
    marks: marks.sort((a, b) => a.time - b.time),
  };
}

/** @typedef {ReturnType<typeof readLists>} Lists */
/** @typedef {Lists["tracks"][0]} Track */
/** @typedef {Lists["marks"][0]} Mark */

/** @param {Lists} lists */
export const hasEngines = ({ places }) => places.engine.some((engine) => engine >= 0);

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
