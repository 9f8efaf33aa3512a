// gtline index: grouping failures, reading old and damaged folders, and the page.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { corpusDir, output, run, sample } from "./support.mjs";
import { folderWith, readJson } from "./support_batch.mjs";

const summary = (path, more) => JSON.stringify({ schema: 1, sources: [{ path }], ...more });
const failing = (more) => ({ name: "SYCL :: a.cpp", status: "FAIL", ...more });

/** A folder with a summary for each of these tests. */
const folderOfTests = (tests) =>
  folderWith(
    Object.fromEntries(tests.map((t, i) => [`${i}.json`, summary(`${i}`, { tests: [t] })])),
  );
const indexOf = (folder) => JSON.parse(output(["index", "-f", "json", folder]));

test("one flake is one row, whatever differs between its runs", () => {
  const sameFlake = [
    ["complaint", "/w/1/a.cpp:14:13: no match", "D:\\_work\\2\\a.cpp:14:13: no match"],
    ["complaint", "run1/a.cpp:14: no match", "run2/src/a.cpp:14: no match"],
    ["complaint", "stopped at <stdin>:153:37", "stopped at <stdin>:9:1"],
    ["complaint", "stopped at input line 153", "stopped at input line 9"],
    ["complaint", "pid 4711 died at 2026-01-05 10:20:30.1", "pid 9 died at 2026-02-06 01:02:03.45"],
    ["error", "zeMemFree(0x7f3a00001000)", "zeMemFree(0000022860618D58)"],
    ["last_calls", "zeInit, zeEventQueryStatus, zeEventQueryStatus", "zeInit, zeEventQueryStatus"],
  ];
  for (const [key, ...texts] of sameFlake) {
    const { failures } = indexOf(folderOfTests(texts.map((text) => failing({ [key]: text }))));
    assert.deepEqual(
      failures.map((f) => [f.count, f.inputs]),
      [[2, [0, 1]]],
      texts[0],
    );
  }
});

test("different failures stay apart", () => {
  const different = [
    ["name", "SYCL :: Basic/a.cpp", "SYCL :: Graph/a.cpp"],
    ["status", "FAIL", "TIMEOUT"],
    ["complaint", "a.cpp:14: no match", "a.cpp:20: no match"],
    ["error", "zeInit: 0x78000001", "zeInit: 0x70000001"],
    ["last_calls", "zeInit, zeEventCreate", "zeInit, zeEventCreate, zeEventCreateExt"],
  ];
  for (const [key, ...texts] of different) {
    const { failures } = indexOf(folderOfTests(texts.map((text) => failing({ [key]: text }))));
    assert.equal(failures.length, 2, texts[0]);
  }
});

test("the commonest failure is first, and expected failures are none", () => {
  const statuses = ["XPASS", "PASS", "FAIL", "XFAIL", "UNSUPPORTED", "FAIL"];
  const { failures, inputs } = indexOf(
    folderOfTests(statuses.map((status) => failing({ status }))),
  );
  assert.deepEqual(
    failures.map((f) => `${f.count} ${f.status}`),
    ["2 FAIL", "1 XPASS"],
  );
  assert.deepEqual(
    inputs.map((input) => input.failures),
    [[1], [], [0], [], [], [0]],
  );
});

test("a folder of layout 1 still opens", () => {
  const folder = folderWith({});
  cpSync(sample("batch/layout-1"), folder, { recursive: true });
  const { inputs, failures } = indexOf(folder);
  assert.deepEqual(
    inputs.map(({ path, status, report }) => [path, status, report]),
    [
      ["broken.gz", "failed", null],
      ["run.zip/0_build.txt", "empty", null],
      ["run.zip/1_e2e.txt", "ok", "reports/1_e2e_txt-00000000000000e2.html"],
    ],
  );
  assert.equal(failures[0].test, "SYCL :: queue.cpp");
});

/** The index of one job's nights. Each is a string with a result for each test, as "results" has. */
function indexOfNights(nights, pathOf = (night) => `2027-02-${10 + night}/e2e.log`) {
  const statuses = { F: "FAIL", ".": "PASS", r: "FLAKYPASS", u: "UNSUPPORTED" };
  const files = nights.map((letters, night) => {
    const tests = [...letters].map((letter, i) => ({
      name: `S :: ${i}`,
      status: statuses[letter],
    }));
    const test_runs = [{ unnamed_passes: tests.filter(({ status }) => !status).length }];
    const named = tests.filter(({ status }) => status);
    return [`${night}.json`, summary(pathOf(night), { tests: named, test_runs })];
  });
  const folder = folderWith(Object.fromEntries(files));
  return { folder, ...indexOf(folder) };
}

test("a test's trend tells a flake from a test that broke, and from one that was fixed", () => {
  const trends = {
    "..FFFFFF": "broken",
    "......FF": "broken",
    "F..FFFFF": "broken",
    ".F..F..F": "flaky",
    "..F.....": "flaky",
    "...r....": "flaky",
    ".FFFF...": "fixed",
    ".......F": "new",
    "........": "passing",
    "?F??F???": "flaky",
    uuuuuFuu: "failing",
  };
  for (const [results, trend] of Object.entries(trends)) {
    const [found] = indexOfNights([...results]).tests;
    const run = results.replaceAll("u", "");
    assert.deepEqual(
      [found.trend, found.results, found.runs, found.failures],
      [trend, trend === "passing" ? null : run, run.length, run.split("F").length - 1],
    );
  }
});

test("a test that is broken in one job and passes in another is no flake", () => {
  const path = (i) => `2027-02-1${i >> 1}/${i * 7}_${i % 2 ? "windows" : "linux"}.txt`;
  assert.equal(indexOfNights([..."...F.F.F"], path).tests[0].trend, "broken");
});

test("a pass is presumed only in the test's own job, and only where lit left tests unnamed", () => {
  const shard = (i) => `2027-02-1${i >> 1}/shard${i % 2}.log`;
  assert.equal(indexOfNights([..."F???"], shard).tests[0].results, "F?");
  assert.equal(indexOfNights(["F", "", ""]).tests[0].results, "F");
  assert.equal(indexOfNights([..."F?"], (i) => ["a.log", "b.log"][i]).tests[0].results, "F");
});

test("one test's timeouts are variants of it, with or without its suite's name", () => {
  const timeouts = Array.from({ length: 8 }, (_, i) =>
    failing({ name: i ? "SYCL :: a.cpp" : "a.cpp", status: "TIMEOUT", last_calls: `ze${i % 7}` }),
  );
  const { tests, failures } = indexOf(folderOfTests(timeouts));
  assert.deepEqual(
    tests.map(({ name, runs, failures, variants }) => [name, runs, failures, variants.length]),
    [["SYCL :: a.cpp", 8, 8, 7]],
  );
  assert.equal(failures[0].count, 2);
  const suites = ["A :: a.cpp", "B :: a.cpp", "a.cpp"].map((name) => failing({ name }));
  assert.equal(indexOf(folderOfTests(suites)).tests.length, 3);
});

test("a failed test without a name is a failure all the same", () => {
  const { tests, failures } = indexOf(folderOfTests([failing({ name: null })]));
  assert.deepEqual([tests.length, failures.length], [0, 1]);
});

test("a failure keeps its id when others overtake it", () => {
  const idOfFirstTest = (nights) =>
    indexOfNights(nights).failures.find((f) => f.test === "S :: 0").id;
  assert.equal(idOfFirstTest(["F."]), idOfFirstTest(["F.", ".F", ".F"]));
});

test("the Markdown leads with what is new", () => {
  const markdown = (nights) => output(["index", "-f", "markdown", indexOfNights(nights).folder]);
  const [title, table] = markdown(["F.", "F.", "FF"]).trim().split("\n\n");
  assert.equal(title, "### New in the latest runs");
  assert.deepEqual(table.match(/S :: \d/g), ["S :: 1"]);
  assert.match(markdown(["F.", "F."]), /^Nothing fails in the latest runs that has not/);
  assert.match(markdown(["F."]), /^1 input: 1 with failures\. 1 of 2 tests failed\./);
});

test("without dates, what the last batch added is the latest", () => {
  const log = (name) => `FAIL: S :: ${name} (1 of 1)\n`;
  const cwd = folderWith({ "1.log": log("old"), "2.log": log("old"), "3.log": log("young") });
  output(["batch", "-o", "out", "1.log"], { cwd });
  const { tests } = JSON.parse(output(["batch", "-f", "json", "-o", "out", "."], { cwd }));
  assert.deepEqual(
    tests.map(({ name, trend }) => `${name} ${trend}`),
    ["S :: old broken", "S :: young new"],
  );
});

test("a failed call or a hang outside the tests is a failure, but a log that stops is not", () => {
  const line = (text) => `[2027-01-04 02:00:01.000] [ze_loader] [trace] ${text}\n`;
  const init = line("zeInit(flags)") + line("SUCCESS (ZE_RESULT_SUCCESS) in zeInit(flags=0)");
  const wait = line("zeEventHostSynchronize(hEvent, timeout)");
  const lost = line("ERROR (ZE_RESULT_ERROR_DEVICE_LOST) in zeEventHostSynchronize(hEvent=0x10)");
  const passed =
    "-- Testing: 1 tests, 1 workers --\nPASS: S :: a (1 of 1)\n\nTesting Time: 1.00s\n";
  const cwd = folderWith({ after: passed + init + wait + lost, hang: init + wait, stops: wait });
  const { inputs, failures } = JSON.parse(
    output(["batch", "-f", "json", "-o", "out", "."], { cwd }),
  );
  assert.deepEqual(
    inputs.map((input) => [input.result, ...input.failures.map((i) => failures[i].error)]),
    [
      ["has failures", "zeEventHostSynchronize: ZE_RESULT_ERROR_DEVICE_LOST"],
      ["has failures", "zeEventHostSynchronize: never-returned"],
      ["ok"],
    ],
  );
  assert.equal(inputs[2].notes, "ends in zeEventHostSynchronize");
});

const cases = join(corpusDir, "../cases/ci");

test("the CI cases give their right answers", { skip: !existsSync(cases) && "no cases" }, () => {
  const of = (...names) =>
    JSON.parse(output(["batch", "-f", "json", "-o", folderWith({}), ...names], { cwd: cases }));
  assert.deepEqual(
    of("flake").tests.map(({ name, failures, runs }) => `${basename(name)} ${failures}/${runs}`),
    ["buffer.cpp 6/7", "queue_profiling.cpp 3/7", "SYCL :: passing.test 0/7"],
  );
  assert.match(of("lit-crash.log").failures[0].complaint, /0xc0000409/);
  assert.match(of("error-after-pass.log").failures[0].error, /zeFenceReset/);
  assert.match(of("unitrace-c-failed.txt").failures[0].complaint, /failed-call/);
  assert.deepEqual(
    of("assert1.log", "assert2.log").failures.map((f) => /`(.*)'/.exec(f.complaint)[1]),
    ["x == 1", "ptr != nullptr"],
  );
  assert.deepEqual(of("query-false.log").failures, []);
  assert.match(of("loader-stall.log").inputs[0].notes, /ends in zeCommandListHostSynchronize/);
});

test("a damaged or later summary is listed as failed, and other JSON is passed over", () => {
  const folder = folderWith({
    "cut.json": summary("a").slice(0, -3),
    "later.json": summary("b", { schema: 2 }),
    "layout.json": summary("c", { batch: { layout: 2 } }),
    "odd.json": summary(7, { tests: [3, null], findings: {}, calls: [{ count: "many" }] }),
    "package.json": '{ "name": "other" }',
  });
  const { status, stderr } = run(["index", folder]);
  assert.equal(status, 1);
  assert.match(stderr, /cut\.json: is a damaged summary/);
  assert.match(stderr, /later\.json: is a summary from a later gtline/);
  assert.deepEqual(
    readJson(folder, "index.json").inputs.map((input) => `${input.summary} ${input.status}`),
    ["odd.json ok", "cut.json failed", "later.json failed", "layout.json failed"],
  );
  assert.match(run(["index", folderWith({})]).stderr, /holds no summaries/);
});

test("a summary that a shell on Windows saved is listed like any other", () => {
  const folder = folderWith({
    "bom.json": `\ufeff${summary("a")}\r\n`,
    "wide.json": Buffer.from(`\ufeff${summary("é")}\r\n`, "utf16le"),
  });
  assert.deepEqual(
    indexOf(folder).inputs.map((input) => `${input.path} ${input.status}`),
    ["a ok", "é ok"],
  );
});

test("the text says why if no input holds a trace", () => {
  const cwd = folderWith({ "a.json": summary("a"), "b.txt": "" });
  assert.match(
    output(["batch", "-o", "out", "a.json", "b.txt"], { cwd }),
    /^2 inputs: 2 empty\.\n {2}a\.json: is a gtline summary\n {2}b\.txt: is empty\n$/,
  );
});

const hostile = "</script><img src=x onerror=alert(1)>|[a](b)\u001b[2J";

test("text from a log stays text in Markdown and on a terminal", () => {
  const folder = folderOfTests([failing({ complaint: hostile })]);
  const markdown = output(["index", "-f", "markdown", folder]);
  assert.ok(markdown.includes("\\<img src=x onerror=alert(1)\\>\\|\\[a\\](b)\\\\x1b"), markdown);
  assert.ok(output(["index", folder]).includes("\\x1b[2J"));
});

test("the page sorts, filters and links", { skip: browserMissing }, async (t) => {
  const input = (path, count, tests) => summary(path, { calls: [{ count }], tests });
  const folder = folderWith({
    "a #1.json": input("a", 9, [failing({ complaint: hostile })]),
    "a #1.html": "<title>the report</title>",
    "b.json": input("b", 1000, [failing({ status: "PASS" })]),
    "c.json": input("c", 80, [failing({ complaint: hostile })]),
  });
  output(["index", folder]);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openReport(browser, join(folder, "index.html"));
  const paths = () => page.locator("section:last-child td:first-child").allTextContents();
  assert.deepEqual(await paths(), ["a", "c", "b"]);
  assert.equal(await page.locator("td", { hasText: "</script><img" }).count(), 2);

  await page.getByRole("button", { name: "Calls" }).click();
  assert.deepEqual(await paths(), ["b", "c", "a"]);
  await page.getByRole("button", { name: "Calls" }).click();
  assert.deepEqual(await paths(), ["a", "c", "b"]);

  await page.getByRole("searchbox").fill("OK 1,000");
  assert.deepEqual(await paths(), ["b"]);
  await page.getByRole("searchbox").fill("");
  await page.getByRole("link", { name: "2×" }).click();
  await page.getByText("Inputs (2 of 3)").waitFor();
  assert.deepEqual(await paths(), ["a", "c"]);

  assert.deepEqual(page.problems, []);
  await page.getByRole("link", { name: "a", exact: true }).click();
  await page.waitForFunction(() => document.title === "the report");
});

test("a flake in the logs of several runs is one row with their count", () => {
  const log = readFileSync(sample("loader/lit.log"), "utf8");
  const rerun = log.replace(/<stdin>:| (?=\d+: )/g, "$&1").replace(/\b20\d\d-/g, "2031-");
  assert.notEqual(rerun, log);
  const cwd = folderWith({ "1.log": log, "2.log": rerun, "3.log": log.replaceAll("\n", "\r\n") });
  const { failures, inputs } = JSON.parse(
    output(["batch", "-f", "json", "-o", "out", "."], { cwd }),
  );
  assert.ok(failures.some((failure) => failure.complaint && failure.last_calls));
  const victims = failures.flatMap((failure) => Object.keys(failure.victims));
  assert.equal(failures.length + victims.length, inputs[0].failed_tests);
  for (const failure of failures) assert.deepEqual(failure.inputs, [0, 1, 2]);
});
