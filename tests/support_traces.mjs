// Makers of small kernel traces, in the layout of perf script.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { corpusDir, scratchDir, summaryOf } from "./support.mjs";

const dir = scratchDir();

/** Writes `lines`, which may be nested, and returns the file's path. */
export function file(name, lines) {
  writeFileSync(join(dir, name), `${lines.flat(Infinity).join("\n")}\n`);
  return join(dir, name);
}

export const summarise = (lines) => summaryOf([file("trace.txt", lines)]);
export const casePath = (name) => join(corpusDir, "../cases", name);

/** The findings of `severity`, as "code (count): first sentence". */
export const findingsOf = (summary, severity) =>
  summary.findings
    .filter((f) => f.severity === severity)
    .map((f) => `${f.code} (${f.count}): ${f.message.split(/(?<=\.) /)[0]}`);

/** A line `us` microseconds after 100 s. */
export const line = (us, event, task = "kworker/0:1 70") =>
  `${task.padStart(22)} [001] ${(100 + us / 1e6).toFixed(6)}: ${event}`;

const DEVICE = "dev=0000:03:00.0";
const hex = (value) => `0x${value.toString(16)}`;

/** The events of one xe queue. `gt: null` prints jobs as Linux 6.12 does, with no GT. */
export function xeQueue({ id, context, engines = "0:0x1", gt = 0, width = 1, flags = 0, name }) {
  const pointer = (seqno, batch) => hex(context * 0x10000 + seqno * 0x100 + batch);
  const batches = [...Array(width).keys()];
  const fence = (event, seqno, batch) =>
    `xe:xe_hw_fence_${event}: ${DEVICE}, ctx=${hex(context + batch)}, ` +
    `fence=${pointer(seqno, batch)}, seqno=${seqno}`;
  const job = (us, event, seqno, { state = 3, error = 0, task } = {}) =>
    line(
      us,
      `xe:xe_sched_job_${event}: ${DEVICE}, fence=${pointer(seqno, width > 1 ? 0x80 : 0)}, ` +
        `seqno=${width > 1 ? width - 2 : seqno}, lrc_seqno=${seqno}, ` +
        `${gt === null ? "" : `gt=${gt}, `}guc_id=${id}, batch_addr=0x1000, ` +
        `guc_state=${hex(state)}, flags=${hex(flags)}, error=${error}`,
      task,
    );
  const queue = (us, event, state = 3) =>
    line(
      us,
      `xe:xe_exec_queue_${event}: ${DEVICE}, ${engines}, gt=${gt ?? 0}, width=${width}, ` +
        `guc_id=${id}, guc_state=${hex(state)}, flags=${hex(flags)}`,
    );
  const init = (seqno, batch) =>
    `dma_fence:dma_fence_init: driver=0000:03:00.0 timeline=${name} ` +
    `context=${context + batch} seqno=${seqno}`;
  return {
    job,
    queue,
    start: (us, seqno, task = "game 900") => [
      batches.map((batch) => [
        name ? line(us, init(seqno, batch), task) : [],
        line(us, fence("create", seqno, batch), task),
      ]),
      job(us, "exec", seqno, { task }),
      job(us, "run", seqno),
      queue(us, "submit"),
    ],
    end: (us, seqno) => batches.map((batch) => line(us, fence("signal", seqno, batch))),
  };
}

export const without = (pattern, lines) => lines.flat(Infinity).filter((l) => !pattern.test(l));
