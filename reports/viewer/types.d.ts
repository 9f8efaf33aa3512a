// What the page is given: the summary that reports/html_summary.c writes, and what the build adds.
// Times are nanoseconds from the start of the trace. A span is known by its index.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.html" {
  const text: string;
  export default text;
}

interface Summary {
  originNs: string;
  lengthNs: number;
  /** The length, unless no source has times. */
  durationNs: number | null;
  busyNs: number | null;
  busyMinNs: number | null;
  busyMaxNs: number | null;
  busyIsEstimate: boolean;
  hasUnrelatedClocks: boolean;
  zoomWidthNs: number;
  spanCount: number;
  phases: Phase[];
  trackKinds: string[];
  edgeKinds: string[];
  qualities: string[];
  sources: {
    path: string;
    format: string;
    variant: string;
    mayBeNoGpu: boolean;
    untimed: boolean;
    shiftNs: string;
  }[];
  series: { name: string; unit: string; source: number }[];
  /** The verdict in words. Its failures and then its costs are the rows of that table. */
  answer: {
    headline: string;
    failures: number;
    costs: { ns: number; text: string }[];
    caveat: string;
  };
  tables: Table[];
  findings: Finding[];
  /** C++ names, by their numbers, without what says least. */
  shortNames: [number, string][];
}

interface Phase {
  name: string;
  meaning: string;
  /** 0 for the work itself. The others are drawn paler, below it and in this order. */
  depth: number;
  /** Whether its spans of no length are records of a log, which are stacked and labelled. */
  hasInstants: boolean;
}

interface Table {
  key: string;
  title: string;
  /** How many rows the table has, of which `rows` are the first. */
  rowCount: number;
  columns: TableColumn[];
  /** A text is the number of a name. */
  rows: (number | null)[][];
}

type Value = string | number | null;

interface TableColumn {
  key: string;
  title: string;
  type: string;
  isProse?: boolean;
}

interface Finding {
  kind: number;
  code: string;
  severity: "info" | "warning" | "error";
  advice: string;
  count: number;
  statementCount: number;
  statements: { text: string; count: number; span: number | null }[];
}

/** The bounds of every span. */
interface Times {
  start: Float64Array;
  end: Float64Array;
}

interface Stretch {
  from: number;
  to: number;
}

/** A stretch of time, spread over `width` pixels. */
interface Scale extends Stretch {
  width: number;
}

type Job<Result> = import("./jobs.js").Job<Result>;
type Trace = import("./trace.js").Trace;
