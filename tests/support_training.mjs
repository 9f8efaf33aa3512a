// Modelled training jobs as folders of ranks.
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
