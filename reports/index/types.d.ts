// What index.json holds; docs/batch.md describes it. Numbers that name a row are positions.

interface Index {
  tests: IndexTest[];
  failures: IndexFailure[];
  inputs: IndexInput[];
  jobs: IndexJob[];
}

interface IndexJob {
  name: string;
  ranks: number;
  missing_ranks: number;
  inputs: number[];
}

interface IndexTest {
  name: string;
  runs: number;
  failures: number;
  trend: string;
  first_failure: number | null;
  last_failure: number | null;
  variants: number[];
  results: string | null;
  inputs: number[] | null;
}

interface IndexFailure {
  id: string;
  count: number;
  new: boolean;
  last: number;
  inputs: number[];
  victims: Record<string, number>;
  test: string | null;
  status: string | null;
  complaint: string | null;
  expected: string | null;
  last_calls: string | null;
  error: string | null;
}

interface IndexInput {
  path: string;
  status: string;
  result: string;
  time: string | null;
  latest: boolean;
  report: string | null;
  format?: string;
  notes: string | null;
  job?: number;
  rank?: number | null;
  failures: number[];
}
