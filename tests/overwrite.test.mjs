// What an output may replace, and that no file is read twice.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { command, sample, scratchDir, spawn } from "./support.mjs";

const trace = sample("kernel/desktop.txt");
const env = { ...process.env, G: command, T: trace, DATA: sample("") };

/** A new folder, in which `setup` has run. */
function folder(setup = "") {
  const cwd = scratchDir();
  const shell = (script) => spawn("timeout", ["120", "bash", "-ec", script], { cwd, env });
  const ok = (script) => {
    const { status, stdout, stderr } = shell(script);
    assert.equal(status, 0, `${script}: ${stderr}`);
    return stdout;
  };
  ok(setup);
  return { cwd, shell, ok, read: (name) => fs.readFileSync(join(cwd, name), "latin1") };
}

const TWO_RUNS = 'mkdir d1 d2; cp "$T" d1/t.txt; cp "$T" d2/t.txt';

for (const [setup, script, victim] of [
  ['cp "$T" a.txt; cp "$T" b.txt', "$G -o *.txt", "a.txt"],
  ['echo "2026-01-05T10:20:30.1234567Z ##[group]Run make" > a.txt', '$G -o a.txt "$T"', "a.txt"],
  ['cp "$T" t.txt', "cat t.txt | $G -o t.txt", "t.txt"],
  ['{ seq 200000; cat "$T"; } > t.txt', '$G -o t.txt "$T"', "t.txt"],
  ['{ $G "$T"; cat "$T"; } > t.txt', '$G -o t.txt "$T"', "t.txt"],
  ['cp "$DATA/unitrace/ranks.json" t.json', '$G -o t.json "$T"', "t.json"],
  ['cp "$DATA/mesa/draws.csv" t.csv', '$G -o t.csv "$T"', "t.csv"],
  ['gzip < "$T" > t.gz', '$G -f text -o t.gz "$T"', "t.gz"],
  ["echo PERFILE2 > perf.data", '$G -f text -o perf.data "$T"', "perf.data"],
  [`echo '{"traceEvents": []}' > t.json`, '$G -o t.json "$T"', "t.json"],
  ['cp "$T" t.txt', "$G t.txt >> t.txt", "t.txt"],
  [TWO_RUNS, "$G diff -o d1/t.txt d1 d2", "d1/t.txt"],
  [`${TWO_RUNS}; echo notes > d2/n.txt`, "$G diff -o d2/n.txt d1 d2", "d2/n.txt"],
  ['mkdir d; $G -o d/s.json "$T"', '$G diff -o d/s.json d "$T"', "d/s.json"],
  ["mkdir o; echo mine > o/index.html", '$G batch -o o "$T"', "o/index.html"],
  ['mkdir -p o/reports; cp "$T" o/index.json', "$G batch -o o o", "o/index.json"],
  [`$G batch -o o "$T"; echo '{"schema": 1}' > o/index.json`, "$G index o", "o/index.json"],
  ['mkdir o; $G -o o/index.json "$T"', "$G index o", "o/index.json"],
])
  test(`${script} is refused after ${setup}`, () => {
    const here = folder(setup);
    const before = here.read(victim);
    const { status, stderr } = here.shell(script);
    assert.match(stderr, /will not be overwritten/);
    assert.equal(status, 2);
    assert.ok(here.read(victim) === before);
  });

test("every command can be run again over its own outputs, even inside an input folder", () => {
  const outputs = (stem, extensions) => extensions.map((e) => `-o ${stem}.${e}`).join(" ");
  const common = ["txt", "md", "json", "html"];
  for (const input of ["kernel/desktop.txt", "loader/lit.log", "unitrace/console.txt"]) {
    const here = folder(`mkdir d e f; for to in d e f; do cp "$DATA/${input}" $to; done`);
    const script = `$G ${outputs("d/r", [...common, "csv", "trace.json"])} d
      $G diff ${outputs("e/diff", common)} e f
      $G -f classic -o classic f
      $G batch -o o f; $G index o`;
    here.ok(script);
    const first = here.read("d/r.json");
    here.ok(script);
    assert.equal(here.read("d/r.json"), first);
  }
});

test("a stream that goes to a log is added to", () => {
  const here = folder('cp "$T" log');
  const summary = here.ok('$G "$T"');
  here.ok(`$G -o /dev/stdout "$T" >> log
    $G -q -f text -o /dev/stderr "$T" 2>> log
    $G -o /dev/fd/5 "$T" 5>> log`);
  assert.ok(here.read("log") === fs.readFileSync(trace, "latin1") + summary.repeat(3));
});

test("a replaced output keeps its mode, and a link stays a link", () => {
  const here = folder("echo old > r.txt; chmod 664 r.txt; ln -s r.txt a.txt; ln -s new.txt b.txt");
  here.ok('umask 077; $G -o a.txt -o b.txt "$T"; test -L a.txt; test -L b.txt');
  assert.equal(fs.statSync(join(here.cwd, "r.txt")).mode & 0o777, 0o664);
  assert.match(here.read("r.txt"), /rcs0/);
  assert.equal(here.read("new.txt"), here.read("r.txt"));
});

test("an output that cannot be written is found before any input is read", () => {
  const here = folder("mkfifo never; mkdir folder.txt");
  for (const script of [
    "$G -o good.txt -o missing/r.txt never",
    "$G -o folder.txt never",
    "$G diff -o missing/r.txt never never",
  ]) {
    const { status, stderr } = here.shell(script);
    assert.match(stderr, /cannot write/);
    assert.equal(status, 1);
  }
  assert.deepEqual(fs.readdirSync(here.cwd), ["folder.txt", "never"]);
});

test("a file that is named twice, or reached through a link, counts once", () => {
  const here = folder('mkdir -p runs/run1; cp "$T" runs/run1/t.txt; ln -s run1 runs/latest');
  const once = here.ok("$G -f json runs/run1/t.txt");
  for (const paths of ["runs", "runs/*/t.txt", "runs/run1/t.txt ./runs/run1/t.txt runs"]) {
    assert.equal(here.ok(`$G -f json ${paths}`), once);
    const { inputs } = JSON.parse(here.ok(`$G batch -f json -o out ${paths}`));
    assert.deepEqual(
      inputs.map((input) => input.path),
      ["runs/run1/t.txt"],
    );
  }
});

test("two hard links are one input to a report, a query and a diff", () => {
  const here = folder('mkdir run; cp "$T" run/a.txt; ln run/a.txt run/b.txt');
  for (const script of ["$G -f json", "$G query 'select count(*) from spans'"])
    for (const paths of ["run", "run/a.txt run/b.txt"])
      assert.equal(here.ok(`${script} ${paths}`), here.ok(`${script} run/a.txt`));
  assert.equal(here.ok("$G diff -f json run run"), here.ok("$G diff -f json run/a.txt run/b.txt"));
});

test("batch reads a user's trace that is named like one of its own files", () => {
  const name = "reports/trace-1750000000000000.json";
  const here = folder(`mkdir reports; cp "$DATA/unitrace/ranks.json" ${name}`);
  for (let run = 0; run < 2; run++) {
    const { inputs } = JSON.parse(here.ok("$G batch -f json -o . ."));
    assert.deepEqual(
      inputs.map((input) => [input.path, input.status]),
      [[name, "ok"]],
    );
  }
});
