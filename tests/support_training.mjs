// Modelled training jobs as folders of ranks, and small profiles written event by event.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { train } from "../bench/training.mjs";
import { scratchDir, summaryOf } from "./support.mjs";

/** Writes the job's profiles to a new folder. */
export function jobFolder(changes) {
  const folder = scratchDir();
  for (const [rank, profile] of train(changes).profiles.entries())
    writeFileSync(join(folder, `rank${rank}.json`), profile);
  return folder;
}

export const jobSummary = (changes, args = []) => summaryOf([...args, jobFolder(changes)]);

/** A function of the rank that is `odd` for one rank and `usual` for the others. */
export const onRank = (which, odd, usual) => (rank) => (rank === which ? odd : usual);

export const sumOf = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

export const near = (actual, expected, share = 0.01) =>
  assert.ok(Math.abs(actual - expected) <= expected * share, `${actual} is not ${expected}`);

export const slice = (cat, name, ts, dur, args = {}, pid = 7, tid = 7) => ({
  ph: "X",
  cat,
  name,
  pid,
  tid,
  ts,
  dur,
  args,
});

export const launch = (correlation, ts, name, start, dur, stream = 7) => [
  slice("cuda_runtime", "cudaLaunchKernel", ts, 5, { correlation }),
  slice("kernel", name, start, dur, { correlation, device: 0, stream }, 0, stream),
];

export const profileSummary = (traceEvents) =>
  summaryOf([], { input: JSON.stringify({ schemaVersion: 1, traceEvents }) });
