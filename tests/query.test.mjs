// gtline query, and the sqlite format.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  buildDir,
  output,
  run,
  sample,
  scratchDir,
  sourceDir,
  spawn,
  summaryOf,
} from "./support.mjs";

const dir = scratchDir();
const cuda = sample("trace_event/cuda.json");
const desktop = sample("kernel/desktop.txt");
const dump = join(dir, "dump.json");
fs.writeFileSync(
  dump,
  spawn(join(buildDir, "bench/gen_unitrace"), ["kernel-logging", "1", "torn"]).stdout,
);
const inputs = [
  ...[cuda, desktop, dump],
  ...["xe/jobs.txt", "loader/lit.log", "loader/results.log", "mesa/draws.csv"].map(sample),
  ...["oa/tgl.record", "unitrace/ranks.json", "unitrace/console.txt"].map(sample),
];

const ask = (sql, ...args) => JSON.parse(output(["query", "-f", "json", sql, ...args]));
const scalar = (sql, ...args) => Object.values(ask(sql, ...args)[0])[0];
const traceOf = (...names) =>
  JSON.stringify({
    traceEvents: names.map((name, ts) => ({ ph: "X", cat: "gpu_op", name, ts, dur: 1 })),
  });

/** The path of a new database of an input. */
function databaseOf(...args) {
  const path = join(fs.mkdtempSync(join(dir, "db-")), "run.sqlite");
  output(["-o", path, ...args]);
  return path;
}

function askDatabase(path, sql) {
  const { stdout, stderr } = spawn("sqlite3", ["-json", path, sql]);
  assert.equal(stderr, "");
  return JSON.parse(stdout || "[]");
}

test("spans has the CSV's columns and values, under any selection", () => {
  const selections = [
    ["--raw", dump],
    ["--from", "20ms", "--to", "40ms", "-i", "bcs0", desktop],
  ];
  for (const args of [...inputs.map((input) => [input]), ...selections]) {
    const csv = output(["-f", "csv", ...args]);
    const sql = `select ${csv.slice(0, csv.indexOf("\n"))} from spans`;
    assert.equal(output(["query", "-f", "csv", sql, ...args]), csv, `${args}`);
  }
});

test("every list of a summary is a table with its rows, and the other tables are empty", () => {
  const tables = ask("select name from sqlite_schema", cuda).map((table) => table.name);
  const lists = tables.filter((name) => !["spans", "edges", "args", "summary"].includes(name));
  for (const input of inputs) {
    const summary = summaryOf([input]);
    const counts = `select ${lists.map((name) => `(select count(*) from ${name}) as ${name}`)}`;
    for (const [name, count] of Object.entries(ask(counts, input)[0]))
      assert.equal(count, Object.keys(summary[name] ?? []).length, name);
    for (const [name, rows] of Object.entries(summary))
      if (Array.isArray(rows) && rows.length)
        assert.deepEqual(ask(`select * from ${name}`, input), rows, name);
    for (const [key, value] of Object.entries(ask("select * from summary", input)[0]))
      assert.equal(value, summary[key] === null ? null : Number(summary[key]), key);
  }
});

test("every list in the table of JSON keys is a table", () => {
  const page = fs.readFileSync(join(sourceDir, "docs/outputs.md"), "utf8");
  const names = [...page.matchAll(/`(\w+)\[\]`/g)].map((match) => match[1]);
  assert.ok(names.length > 10);
  ask(`select ${names.map((name) => `(select count(*) from ${name})`)}`, desktop);
});

test("grouping by name agrees with the summary, percentiles too", () => {
  const figures = `count(*) as count, sum(duration_ns) as total_ns, median(duration_ns) as p50_ns,
    percentile(duration_ns, 99) as p99_ns, max(duration_ns) as max_ns`;
  for (const args of [[dump], [cuda], ["--from", "5ms", dump]])
    for (const [table, phase] of Object.entries({ commands: "execute", calls: "call" })) {
      const sql = `select name, ${figures} from spans where phase = '${phase}'
        and role is not 'step' group by name`;
      const rows = ask(sql, ...args);
      const listed = new Map(summaryOf(args)[table].map((row) => [row.name, row]));
      assert.ok(rows.length > 1);
      for (const row of rows)
        assert.deepEqual({ ...listed.get(row.name), ...row }, listed.get(row.name));
    }
});

test("a percentile goes by nearest rank, of integers and of real numbers", () => {
  const upTo1000 = "with n(x) as (select 1 union all select x + 1 from n where x < 1000)";
  const sql = `${upTo1000} select percentile(x, 0), percentile(x, 99.9), percentile(x, 99.91),
    percentile(-x / 2.0, 10), median(iif(x > 2, null, x)), median(null),
    percentile(iif(x % 2, x, x + 0.5), 50) from n`;
  assert.deepEqual(Object.values(ask(sql, cuda)[0]), [1, 999, 1000, -450.5, 1, null, 500.5]);
  assert.equal(
    output(["query", "-f", "csv", "select median(9007199254740993) as m", cuda]),
    "m\n9007199254740993\n",
  );
});

test("a command has its operator, size, arguments and the call that submitted it", () => {
  const sql = `select s.op, s.bytes, s.role, s.at_ns = s.start_ns - origin_ns as is_relative,
      c.op as call_op, a.value = b.value as is_correlated
    from summary, spans s join edges on to_work = s.work and kind = 'submit'
    join spans c on c.work = from_work
    join args a on a.work = s.work and a.key = 'correlation'
    join args b on b.work = c.work and b.key = 'correlation'
    where s.phase = 'execute' and s.op = 'c10d::allreduce_'`;
  assert.deepEqual(ask(sql, cuda), [
    {
      ...{ op: "c10d::allreduce_", bytes: 2048, role: "communication", is_relative: 1 },
      ...{ call_op: "c10d::allreduce_", is_correlated: 1 },
    },
  ]);
  const input = traceOf("gemm[SIMD16 {8; 1; 1} {32; 1; 1}]");
  assert.equal(output(["query", "select kernel from spans"], { input }), "kernel\ngemm\n");
});

test("lookups and sorts give what SQLite gives on ordinary tables", () => {
  const queries = [
    "select op, kernel, count(*) as n from spans group by op, kernel order by op, kernel",
    "select engine, count(*) as n from spans group by engine order by engine desc",
    "select name, bytes, duration_ns from spans order by bytes desc, name, duration_ns desc",
    "select engine from spans order by engine nulls last",
    "select name from spans order by name collate nocase, name",
    "select phase, work from spans where phase in ('ready', 'execute') order by work, phase",
    "select min(bytes) as least from spans",
    "select max(engine) as most from spans",
    "select count(distinct name) as n from spans",
    "select work from spans order by work desc limit 3 offset 2",
    "select distinct process, phase from spans order by 1, 2",
    "select count(*) as n from spans where phase = 'EXECUTE' collate nocase",
    "select count(*) as n from spans where engine is null and phase = 'call'",
    "select count(*) as n from spans where engine = null or work = 3 or work = '4' or work = 5.0",
    "select count(*) as n from spans a join spans b on a.context = b.work",
    "select count(*) as n from spans a left join spans b on a.end_ns = b.start_ns",
    "select count(*) as n from spans join args on value = id and key = 'correlation'",
    `select kind, a.phase, count(b.work) as n from spans a join edges on from_work = a.work
      left join spans b on b.work = to_work and b.phase = a.phase group by 1, 2 order by 1, 2`,
  ];
  for (const input of [cuda, desktop, dump]) {
    const database = databaseOf(input);
    for (const sql of queries) assert.deepEqual(ask(sql, input), askDatabase(database, sql), sql);
  }
});

test("a join looks its rows up, and a grouping needs no sorter", () => {
  const plan = (sql) => `${ask(`explain query plan ${sql}`, cuda).map((row) => row.detail)}`;
  assert.match(plan("select * from spans join args using (work)"), /INDEX 0:=/);
  assert.doesNotMatch(plan("select count(*) from spans group by name, phase"), /B-TREE/);
});

test("each question in the docs has an answer for some input", () => {
  const page = fs.readFileSync(join(sourceDir, "docs/query.md"), "utf8");
  const questions = [...page.matchAll(/```sql\n(.*?)```/gs)].map((match) => match[1]);
  assert.equal(questions.length, 10);
  const small = join(dir, "small-copy.json");
  fs.writeFileSync(small, fs.readFileSync(cuda, "utf8").replace('"bytes": 4096', '"bytes": 64'));
  for (const sql of questions)
    assert.ok([small, desktop, dump].filter((input) => ask(sql, input).length).length, sql);
  for (const table of ["spans", "edges", "args"])
    for (const { name } of ask(`pragma table_info(${table})`, cuda))
      assert.match(page, new RegExp(`[\`, ]${name}[\`,\n]`));
});

test("each format keeps text as text, and loses no value", () => {
  const sql = "select name, -1 as n, 0.25 as n, null as none, char(27) as esc from spans";
  const as = (format) => output(["query", "-f", format, sql], { input: traceOf('=A1,"é|<b>') });
  assert.equal(as("text"), 'name         n   n:1  none  esc\n=A1,"é|<b>  -1  0.25  -     \\x1b\n');
  assert.equal(as("csv"), 'name,n,n:1,none,esc\n"\'=A1,""é|<b>",-1,0.25,,\\x1b\n');
  assert.deepEqual(JSON.parse(as("json")), [
    { name: '=A1,"é|<b>', n: -1, "n:1": 0.25, none: null, esc: "\\x1b" },
  ]);
  assert.equal(
    as("markdown"),
    "| name | n | n:1 | none | esc |\n|---|--:|--:|---|---|\n" +
      '| =A1,"é\\|\\<b\\> | -1 | 0.25 | - | \\\\x1b |\n',
  );
  assert.deepEqual(ask("select * from tests", cuda), []);
  for (const format of ["text", "csv"]) {
    const input = traceOf("::error::a");
    assert.doesNotMatch(
      output(["query", "-f", format, "select name from spans"], { input }),
      /^::/m,
    );
  }
});

test("answers go to files, again and again, and a failed query leaves them alone", () => {
  const names = ["a.txt", "a.csv", "a.json", "a.md"];
  const args = names.flatMap((name) => ["-o", name]);
  const contents = () => names.map((name) => fs.readFileSync(join(dir, name), "utf8"));
  for (const input of [cuda, sample("loader/results.log"), desktop, dump, cuda])
    output(["query", ...args, "select name, * from spans", input], { cwd: dir });
  const before = contents();
  for (const text of before) assert.ok(text.includes("aten::mm"));
  const failed = run(["query", ...args, "select sum(start_ns) from spans", cuda], { cwd: dir });
  assert.deepEqual([failed.status, failed.stderr], [2, "gtline: integer overflow\n"]);
  assert.deepEqual(contents(), before);
});

test("a query can only read", () => {
  const cwd = fs.mkdtempSync(join(dir, "empty-"));
  for (const sql of [
    "attach 'made.db' as made",
    "vacuum into 'made.db'",
    "pragma query_only = off",
    "pragma temp_store_directory = '.'",
    "create temp table made (x)",
    "drop table spans",
    "delete from spans",
    "update sqlite_master set sql = ''",
    "select 1; attach 'made.db' as made",
    "select load_extension('made')",
    "select writefile('made', 'x')",
    "select readfile('made')",
  ]) {
    const { status, stdout } = run(["query", sql, cuda], { cwd });
    assert.deepEqual([status, stdout, fs.readdirSync(cwd)], [2, "", []], sql);
  }
  assert.equal(scalar("select sum(value) from json_each('[1, 2]'); -- a comment", cuda), 3);
});

test("a mistake exits 2 with the nearest names, before the input is opened", () => {
  for (const [args, message] of [
    [["select nmae from spans"], /no such column: nmae; the nearest columns are name,/],
    [["select s.dur from spans s"], /s\.dur; the nearest columns are duration_ns,/],
    [["select p99 from commands"], /the nearest columns are p99_ns,/],
    [["select * from span"], /no such table: span; the nearest tables are spans,/],
    [["selct 1"], /near "selct": syntax error/],
    [["select :rank"], /parameter :rank/],
    [[" -- nothing"], /empty/],
    [[cuda], /SQL before the file/],
    [["-f", "html", "select 1"], /choose text, csv, json or markdown/],
    [["-o", "run.sqlite", "select 1"], /end the name in/],
  ]) {
    const { status, stderr } = run(["query", ...args, "missing.json"], { cwd: dir });
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
  }
  assert.equal(run(["query"]).status, 2);
  assert.equal(run(["query", "select 1", "missing.json"]).status, 1);
  for (const call of ["percentile(name, 50)", "percentile(1, 101)", "percentile(1, work)"])
    assert.equal(run(["query", `select ${call} from spans`, cuda]).status, 2, call);
});

test("damage is said, and --fail-on sees what the analyses find", () => {
  const input = fs.readFileSync(dump).subarray(0, 50000);
  assert.match(run(["query", "select count(*) from spans"], { input }).stderr, /cut-input/);
  const log = sample("loader/lit.log");
  assert.equal(run(["query", "--fail-on", "error", "select 1", log]).status, 3);
});

test("a database has the same tables, the same bytes each time, and exact text", () => {
  const database = databaseOf(dump);
  const bytes = fs.readFileSync(database);
  assert.deepEqual(askDatabase(database, "pragma integrity_check"), [{ integrity_check: "ok" }]);
  for (const table of ["spans", "edges", "args", "commands", "findings", "tests"])
    assert.deepEqual(
      askDatabase(database, `select * from ${table}`),
      ask(`select * from ${table}`, dump),
    );
  const env = { ...process.env, MALLOC_PERTURB_: "90", GITHUB_ACTIONS: "true" };
  output(["-j1", "-o", database, dump], { env });
  assert.ok(fs.readFileSync(database).equals(bytes));

  const name = "'); drop table spans; ##[error]";
  const piped = output(["-f", "sqlite"], {
    input: Buffer.from(traceOf(name)),
    env,
    encoding: "buffer",
  });
  fs.writeFileSync(database, piped);
  assert.deepEqual(askDatabase(database, "select name from spans"), [{ name }]);
});

test("the tables and their columns are listed without an input", () => {
  assert.deepEqual(
    ask("select name from sqlite_schema"),
    ask("select name from sqlite_schema", cuda),
  );
  assert.equal(ask("pragma table_info(edges)")[0].name, "from_work");
  assert.match(run(["query", "select * from edges"]).stderr, /standard input: is empty/);
});
