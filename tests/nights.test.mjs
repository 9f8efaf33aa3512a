// Nights of CI from end to end: the real lit and FileCheck, an Actions download, and a browser.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browserMissing, launch, openReport, ready } from "./browser.mjs";
import { output, run, spawn } from "./support.mjs";
import { folderWith, needsProgram, readJson } from "./support_batch.mjs";
import { llvm } from "./support_loader.mjs";

const skip = (!llvm && "no lit") || needsProgram("zip").skip;

const NIGHTS = [1, 2, 3, 4, 5, 6];
const call = (text) => `echo "[2027-05-0$NIGHT 02:00:01.000] [ze_loader] [trace] ${text}" >&2`;
const lostDevice = call("ERROR (ZE_RESULT_ERROR_DEVICE_LOST) in zeFenceReset(hFence=0x10)");
const onNights = (nights, script) => `case $NIGHT in [${nights}]) ${script};; esac`;

/** Each test is a program that must print "done". lit runs them in the order of their names. */
const programs = {
  a_passes: "",
  b_breaks: onNights("3-6", "echo wrong; exit 0"),
  c_flaky: onNights("135", `${call("zeInit(flags)")}; exit 0`),
  d_crashes: onNights(
    "24",
    `echo "d: /w/$$/d.c:$NIGHT: main: Assertion 'n == $NIGHT' failed." >&2; kill -6 $$`,
  ),
  e_new: onNights("6", "kill -11 $$"),
  f_loses_device: onNights("4", `${call("zeFenceReset(hFence)")}; ${lostDevice}; exit 1`),
  g_victim: onNights("4", `${call("zeFenceReset(hFence)")}; ${lostDevice}; exit 1`),
};

function makeSuite() {
  const files = Object.entries(programs).flatMap(([name, script]) => [
    [`suite/${name}.sh`, `${script}\necho done\n`],
    [`suite/${name}.t`, `RUN: sh %S/${name}.sh | FileCheck --allow-empty %s\nCHECK: done\n`],
  ]);
  const config = `import lit.formats
config.name = "SYCL"
config.suffixes = [".t"]
config.test_format = lit.formats.ShTest()
config.environment["PATH"] += ":${llvm}/bin"
config.environment["NIGHT"] = lit_config.params["night"]\n`;
  return folderWith({ ...Object.fromEntries(files), "suite/lit.cfg": config });
}

/** Runs lit, and packs its output as logs.zip: stamped, and both whole and in steps. */
function runNight(cwd, night, mode) {
  fs.rmSync(join(cwd, "suite/.lit_test_times.txt"), { force: true });
  const lit = [join(llvm, "build/utils/lit/lit.py"), mode, "-j1", `-Dnight=${night}`, "suite"];
  const stamp = (text) => text.replace(/^(?=.*\n)/gm, `2027-05-0${night}T02:00:00.1234567Z `);
  const setUp = stamp("##[group]Operating System\n");
  const tests = stamp(spawn("python3", lit, { cwd }).stdout);
  const download = folderWith({
    "0_e2e.txt": `\ufeff${setUp}${tests}`,
    "e2e/1_Set up job.txt": `\ufeff${setUp}`,
    "e2e/2_Test.txt": `\ufeff${tests}`,
  });
  fs.rmSync(join(cwd, "logs.zip"), { force: true });
  assert.equal(spawn("zip", ["-qr", join(cwd, "logs.zip"), "."], { cwd: download }).status, 0);
}

/** A folder in which each night was added to out/, with the Markdown that the last one gave. */
function runNights(mode) {
  const cwd = makeSuite();
  const [markdown] = NIGHTS.map((night) => {
    runNight(cwd, night, mode);
    fs.copyFileSync(join(cwd, "logs.zip"), join(cwd, `night${night}.zip`));
    return output(["batch", "-f", "markdown", "-o", "out", "logs.zip"], { cwd });
  }).reverse();
  return { cwd, markdown, ...readJson(cwd, "out/index.json") };
}

const nights = skip ? {} : runNights("-v");
const table = (tests) =>
  tests.map((t) => `${t.name} ${t.failures}/${t.runs} ${t.trend} ${t.results}`);

test("each test has its runs, failures and trend", { skip }, () => {
  assert.equal(nights.inputs.length, NIGHTS.length);
  assert.deepEqual(table(nights.tests), [
    "SYCL :: b_breaks.t 4/6 broken ..FFFF",
    "SYCL :: c_flaky.t 3/6 flaky F.F.F.",
    "SYCL :: d_crashes.t 2/6 flaky .F.F..",
    "SYCL :: e_new.t 1/6 new .....F",
    "SYCL :: f_loses_device.t 1/6 flaky ...F..",
    "SYCL :: g_victim.t 0/5 passing ...v..",
    "SYCL :: a_passes.t 0/6 passing null",
  ]);
  const days = ["first_failure", "last_failure"].map(
    (key) => nights.inputs[nights.tests[1][key]].time,
  );
  assert.deepEqual(days, ["2027-05-01T02:00:00", "2027-05-05T02:00:00"]);
});

test("each failure is quoted, and a lost device has its victim under it", { skip }, () => {
  const variants = (i) => nights.tests[i].variants.map((variant) => nights.failures[variant]);
  assert.deepEqual(
    variants(0).map(({ count, expected }) => [count, expected]),
    [[4, "CHECK: done"]],
  );
  assert.deepEqual(
    variants(2).map(({ complaint }) => /Assertion '(.*)' failed/.exec(complaint)[1]),
    ["n == 2", "n == 4"],
  );
  assert.deepEqual(variants(4)[0].victims, { "SYCL :: g_victim.t": 1 });
  const news = nights.markdown.trim().split("\n\n")[1];
  assert.deepEqual(news.match(/SYCL :: \w/g), ["SYCL :: e"]);
});

test("a lit that names no passes gives the same counts", { skip }, () => {
  assert.deepEqual(table(runNights("-sv").tests.slice(0, 4)), [
    "SYCL :: b_breaks.t 4/6 broken ??FFFF",
    "SYCL :: c_flaky.t 3/6 flaky F?F?F?",
    "SYCL :: d_crashes.t 2/6 flaky ?F?F??",
    "SYCL :: e_new.t 1/6 new ?????F",
  ]);
});

test("a night that passes is an input like any other, to the gate and to diff", { skip }, () => {
  const cwd = makeSuite();
  runNight(cwd, 7, "-v");
  const gate = (path) => run(["batch", "--fail-on", "error", "-o", "out", path], { cwd }).status;
  assert.equal(gate("logs.zip"), 0);
  assert.equal(readJson(cwd, "out/index.json").inputs[0].result, "ok");
  const failing = join(nights.cwd, "night6.zip");
  assert.equal(gate(failing), 3);
  output(["diff", "logs.zip", "logs.zip"], { cwd });
  assert.match(output(["diff", "logs.zip", failing], { cwd }), /e_new|failed-test/);
});

test("the page leads from a test to its reports", { skip: skip || browserMissing }, async (t) => {
  fs.writeFileSync(join(nights.cwd, "cut.gz"), Buffer.from("1f8b0800000000000003ffffffff", "hex"));
  assert.equal(run(["batch", "-o", "out", "cut.gz"], { cwd: nights.cwd }).status, 1);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openReport(browser, join(nights.cwd, "out/index.html"));
  const rows = (title) => page.locator(`section:has(h2:text("${title}")) tbody tr`);
  const headings = async (...expected) => {
    await page.getByRole("heading", { name: expected.at(-1) }).waitFor();
    assert.deepEqual(await page.locator("h2").allTextContents(), expected);
  };
  await headings("Tests (7)", "Failures (6)", "Inputs (7)");
  assert.match(await page.textContent("#news"), /^New in the latest runs: SYCL :: e_new\.t$/);
  const bars = (row) =>
    rows("Tests")
      .nth(row)
      .locator(".strip > *")
      .evaluateAll((all) => all.map((bar) => bar.className[0]).join(""));
  assert.deepEqual([await bars(0), await bars(1)], ["ppffff", "fpfpfp"]);
  assert.equal(await rows("Inputs").getByText("has failures").count(), NIGHTS.length);

  const filter = (text) => page.getByRole("searchbox").fill(text);
  await filter("c_flaky");
  await headings("Tests (1 of 7)", "Failures (1 of 6)", "Inputs (3 of 7)");
  await filter("DEVICE_LOST");
  await headings("Tests (1 of 7)", "Failures (1 of 6)", "Inputs (1 of 7)");
  await filter("failed");
  assert.deepEqual(await rows("Inputs").locator("td:first-child").allTextContents(), ["cut.gz"]);

  await rows("Tests").getByRole("link", { name: "SYCL :: d_crashes.t" }).click();
  await headings("Tests (1 of 7)", "Failures (2 of 6)", "Inputs (2 of 7)");
  for (let i = 0; i < 2; i++) await page.getByRole("button", { name: "Time" }).click();
  const order = await rows("Inputs").allTextContents();
  assert.match(order[0], /2027-05-04/);
  assert.deepEqual(page.problems, []);

  await rows("Inputs").first().getByRole("link").first().click();
  await page.waitForURL(/reports/);
  await ready(page);
  const report = page.url();
  assert.match(
    await page.textContent("#failure"),
    /FAIL: SYCL :: d_crashes\.t.*Assertion 'n == 4' failed.*Expected: CHECK: done/,
  );
  await page.goBack();
  await ready(page);
  assert.deepEqual(await rows("Inputs").allTextContents(), order);

  await page.goto(report);
  await page.getByRole("link", { name: "Index" }).click();
  await headings("Tests (1 of 7)", "Failures (1 of 6)", "Inputs (1 of 7)");
  await page.goto(report.replace(/#.*/, ""));
  await ready(page);
  assert.ok(await page.locator("#failure").isHidden());
});
