// The sections for jobs of many ranks. Each table has the rows of all the jobs.
import { counted, formatCount } from "../viewer/format.js";
import { reportLink, timeOf } from "./links.js";
import { plainSection } from "./plain.js";

/** @typedef {import("./plain.js").KeyedTable & {key: string, total: number}} JobTable */

const FIRST_ROWS = 8;

/** @type {TableColumn} */
const JOB_COLUMN = { key: "job_name", title: "Job", type: "text" };

/**
 * The runs of one job share a name, and are told apart by their times.
 * @param {Index} index
 */
function namesOf({ jobs, inputs }) {
  const counts = new Map();
  for (const { name } of jobs) counts.set(name, (counts.get(name) ?? 0) + 1);
  return jobs.map(({ name, inputs: [first] }) =>
    counts.get(name) > 1 ? `${name} ${timeOf(inputs[first]) ?? ""}` : name,
  );
}

/**
 * @param {Index} index
 * @param {JobTable[]} tables
 * @returns {import("./section.js").SectionData[]}
 */
export function jobSections(index, tables) {
  const names = namesOf(index);
  const inputs = new Map(index.inputs.map((input) => [`${input.job} ${input.rank}`, input]));
  return tables.map(({ key, title, columns, rows, total }) => {
    const plain = plainSection({
      title: total > rows.length ? `${title}, of ${formatCount(total)} in index.json` : title,
      columns: [
        ...(names.length > 1 ? [JOB_COLUMN] : []),
        // A verdict's sentence names its subject.
        ...columns.filter((column) => key !== "verdict" || column.key !== "subject"),
      ],
      rows: rows.map((row) => ({ ...row, job_name: names[Number(row.job)] })),
    });
    return {
      ...plain,
      firstRows: key === "verdict" ? FIRST_ROWS * Math.min(names.length, 3) : FIRST_ROWS,
      cellOf(row, column, position) {
        const cell = plain.cellOf?.(row, column, position);
        const rank = ["rank", "last_rank"].includes(column.key) ? rows[row][column.key] : null;
        const input = rank !== null && inputs.get(`${rows[row].job} ${rank}`);
        return input ? reportLink(input, {}, cell) : cell;
      },
      isKept: (row, query) => !query.test && !query.failure && plain.isKept(row, query),
    };
  });
}

/**
 * A sentence for each job that lacks ranks.
 * @param {Index} index
 */
export const missingRanks = ({ jobs }) =>
  jobs
    .filter((job) => job.missing_ranks)
    .map(
      (job) =>
        ` ${job.name} lacks at least ${counted(job.missing_ranks, "rank")}, so its verdict may be incomplete.`,
    );
