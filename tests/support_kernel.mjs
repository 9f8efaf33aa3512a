// Judges what gtline makes of a kernel trace against the truth of each request.
import assert from "node:assert/strict";

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The share of the truth's requests whose first start, last end and time run are all that near. */
export function shareRight(spans, truth, toleranceNs = 25000) {
  const slices = new Map(truth.map((row) => [`${row.context}/${row.seqno}`, []]));
  for (const span of spans)
    if (span.phase === "execute") slices.get(`${span.context}/${span.id}`)?.push(span);
  const near = (a, b, count = 1) => Math.abs(Number(a) - Number(b)) <= toleranceNs * count;
  const right = truth.filter((row) => {
    const own = slices.get(`${row.context}/${row.seqno}`);
    const run = sum(own.map((span) => Number(span.end_ns - span.start_ns)));
    return (
      own.length &&
      own.every((span) => span.engine === (row.engine ?? span.engine)) &&
      near(own[0].start_ns, row.start_ns) &&
      near(own.at(-1).end_ns, row.end_ns) &&
      near(run, row.run_ns, own.length)
    );
  });
  return right.length / truth.length;
}

/** The share of the truth's requests whose end is between its earliest and latest, give or take. */
export function shareWithinBounds(spans, truth, toleranceNs = 25000n) {
  const rows = new Map(spans.map((span) => [`${span.context}/${span.id}`, span]));
  const within = truth.filter(({ context, seqno, end_ns }) => {
    const { earliest_end_ns, latest_end_ns } = rows.get(`${context}/${seqno}`);
    return (
      end_ns >= earliest_end_ns - toleranceNs &&
      (latest_end_ns === "" || end_ns <= latest_end_ns + toleranceNs)
    );
  });
  return within.length / truth.length;
}

/**
 * For each engine and context of the summary: its true busy time in the summary's window, and the
 * figures given for it, all as percentages. `busy` is null where none is given.
 */
export function busyFigures(summary, spans, truth) {
  const from = BigInt(summary.origin_ns) + BigInt(summary.from_ns);
  const clip = (ns) => Math.min(Math.max(Number(ns - from), 0), summary.duration_ns);
  const percent = (ns) => (100 * ns) / summary.duration_ns;
  // A preempted request is taken to have run evenly between its start and its end.
  const ran = ({ start_ns, end_ns, run_ns }) =>
    (Number(run_ns) * (clip(end_ns) - clip(start_ns))) / Number(end_ns - start_ns);
  const engineOf = new Map(spans.map((span) => [span.context, span.engine]));
  const figures = (name, row, isOwn) => ({
    name,
    truth: percent(sum(truth.filter(isOwn).map(ran))),
    busy: row.busy_percent,
    min: percent(row.busy_min_ns),
    max: percent(row.busy_max_ns),
  });
  return {
    engines: summary.engines.map((e) =>
      figures(e.name, e, (row) => engineOf.get(row.context) === e.name),
    ),
    contexts: summary.contexts.map((c) => figures(c.id, c, (row) => row.context === c.id)),
  };
}

/** Checks that each truth is within its bounds, and that a figure is given only if they are close. */
export function assertBoundsHold({ engines, contexts }, points) {
  for (const figures of [...engines, ...contexts]) {
    const { truth, min, max } = figures;
    assert.ok(truth >= min - points && truth <= max + points, JSON.stringify(figures));
  }
  for (const figures of engines)
    assert.equal(figures.busy === null, figures.max - figures.min > 5, JSON.stringify(figures));
}

export function assertBusyIsNear({ engines }, points) {
  for (const figures of engines)
    assert.ok(
      figures.busy !== null && Math.abs(figures.busy - figures.truth) <= points,
      JSON.stringify(figures),
    );
}
