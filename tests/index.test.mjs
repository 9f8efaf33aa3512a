// gtline index: grouping failures, reading old and damaged folders, and the page.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { output, run, sample } from "./support.mjs";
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
  assert.equal(await page.locator("td", { hasText: "</script><img" }).count(), 1);

  await page.getByRole("button", { name: "Calls" }).click();
  assert.deepEqual(await paths(), ["b", "c", "a"]);
  await page.getByRole("button", { name: "Calls" }).click();
  assert.deepEqual(await paths(), ["a", "c", "b"]);

  await page.getByRole("searchbox").fill("OK 1,000");
  assert.deepEqual(await paths(), ["b"]);
  await page.getByRole("searchbox").fill("");
  await page.getByRole("link", { name: "[1]" }).click();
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
  assert.equal(failures.length, inputs[0].failed_tests);
  for (const failure of failures) assert.deepEqual(failure.inputs, [0, 1, 2]);
});
