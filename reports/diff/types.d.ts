// What write.c gives the page. docs/diff.md and docs/trend.md describe the rows.

interface ChangeReport {
  command: "diff" | "trend";
  headline: string;
  inputs: { title: string; name: string; warnings: string[] }[] | null;
  tables: { key: string; title: string; columns: TableColumn[] }[];
  pace?: Shift[];
  durations?: Shift[];
  causes?: CauseChange[];
  changes?: TrendChange[];
  points?: TrendPoint[];
  runs?: { run: number; path: string }[];
}

interface Shift {
  kind: string;
  name: string;
  change: string;
  figure: string;
  before_ns: number;
  after_ns: number;
  change_percent: number;
  before_distribution: string | null;
  after_distribution: string | null;
}

interface CauseChange {
  cause: string;
  subject: string | null;
  rank: number | null;
  change_ns: number;
}

interface TrendChange extends Omit<Shift, "before_distribution" | "after_distribution"> {
  first_run: string;
  run: number;
  cause: string | null;
  subject: string | null;
  rank: number | null;
}

interface TrendPoint {
  kind: string;
  name: string;
  run: number;
  value_ns: number;
  level_ns: number;
}
