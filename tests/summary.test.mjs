// The summary for people: its order, its length, its names, and where its findings go.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  command,
  corpusDir,
  needsCorpus,
  output,
  parseCsv,
  run,
  sample,
  scratchDir,
  spawn,
  summaryOf,
} from "./support.mjs";

const dir = scratchDir();
const desktop = sample("kernel/desktop.txt");
const lines = (text) => text.trimEnd().split("\n");
const shell = (script, ...args) => spawn("bash", ["-c", script, command, ...args], { cwd: dir });

function save(name, text) {
  fs.writeFileSync(join(dir, name), text);
  return join(dir, name);
}

/** What a terminal of so many columns shows. */
function onTerminal(columns, ...args) {
  const line = `stty cols ${columns}; ${[command, ...args].map((a) => `'${a}'`).join(" ")}`;
  return spawn("script", ["-qec", line, "/dev/null"], { input: "" }).stdout.replaceAll("\r", "");
}

/** The lines under a table's header. */
const rowsOf = (text, title) =>
  lines(text.split("\n\n").find((part) => part.startsWith(title))).slice(2);

/** A PyTorch profile in which each kernel runs once, the first for longest. */
const profileOf = (names, rank) =>
  JSON.stringify({
    schemaVersion: 1,
    ...(rank === undefined ? {} : { distributedInfo: { rank } }),
    traceEvents: names.map((name, i) => ({
      ...{ ph: "X", cat: "kernel", name, pid: 0, tid: 7, ts: 1000 * i },
      ...{ dur: 900 - i - (rank === 700 ? 0 : 400), args: { device: 0, stream: 7 } },
    })),
  });

const shortNames = (names, show = (file) => output([file])) =>
  rowsOf(show(save("names.json", profileOf(names))), "Kernels").map((row) =>
    row.trim().replace(/ {2}.*/, ""),
  );

const elementwise = (functor) =>
  `void at::native::vectorized_elementwise_kernel<4, at::native::${functor}, ` +
  `at::detail::Array<char*, 3> >(int, at::native::${functor}, at::detail::Array<char*, 3>)`;
const submitted = (scope, number) =>
  `${scope}(sycl::_V1::queue*)::{lambda(sycl::_V1::handler&)#${number}}::operator()` +
  `(sycl::_V1::handler&) const::{lambda(sycl::_V1::nd_item<1>)#1}`;

test("C++ names lose what says least", () => {
  const expected = {
    [submitted("lib::ops::Net<float>::encode", 1)]: "Net<float>::encode::lambda#1",
    [submitted("solve", 2)]: "solve::lambda#2",
    "lib::detail::scan(sycl::_V1::queue&, float*)::'lambda0'(sycl::_V1::nd_item<1>)":
      "scan::lambda0",
    [elementwise("(anonymous namespace)::SoftplusBackwardFunctor<float>")]:
      "vectorized_elementwise_kernel<SoftplusBackwardFunctor>",
    [`${submitted("main", 2)}::operator()(sycl::_V1::nd_item<1>) const::Stencil`]: "Stencil",
    "std::enable_if<!(false), void>::type blas::gemv<int, float, 7>(int, float const*)":
      "gemv<int, float, 7>",
  };
  assert.deepEqual(shortNames(Object.keys(expected)), Object.values(expected));
  const shaped = `${submitted("blur", 1)}[SIMD16 {256; 16; 1} {32; 4; 1}]`;
  const all = output(["--all", save("shaped.json", profileOf([shaped]))]);
  assert.match(rowsOf(all, "Device commands")[0], /^ {2}blur::lambda#1\[SIMD16 \{256.*1\}\] /);
});

test("names keep just what tells them apart", () => {
  const padding = "const float*, const float*, unsigned long, unsigned long";
  const names = [
    elementwise("CUDAFunctorOnSelf_add<float>"),
    elementwise("CUDAFunctorOnSelf_add<double>"),
    `first::copy(${padding})`,
    `second::copy(${padding})`,
    `fill(int, ${padding})`,
    `fill(long, ${padding})`,
    `void sum(${padding})`,
    "sum",
  ];
  assert.deepEqual(shortNames(names), [
    "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add<float>>",
    "vectorized_elementwise_kernel<CUDAFunctorOnSelf_add<double>>",
    ...["first::copy", "second::copy", "fill(int)", "fill(long)", names[6], "sum"],
  ]);
});

test("different names never look the same, however they are damaged", () => {
  let state = 1;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  const pieces = [
    "<",
    ">",
    "(",
    ")",
    "::",
    ", ",
    "{lambda(",
    "'lambda",
    "[",
    "]",
    "int",
    "Op",
    "é",
  ];
  const seeds = [elementwise("AddFunctor<float>"), submitted("lib::Net<float>::encode", 1)];
  const names = new Set();
  while (names.size < 400) {
    const seed = seeds[below(2)];
    const at = 1 + below(seed.length - 2);
    names.add(seed.slice(0, at) + pieces[below(pieces.length)] + seed.slice(at + below(2)));
  }
  const text = onTerminal(
    150,
    "-q",
    "--table",
    "commands",
    save("many.json", profileOf([...names])),
  );
  const cells = lines(text)
    .slice(2)
    .map((row) => row.replace(/(\S) {2}.*/, "$1"));
  const shown = cells
    .join("\n")
    .replaceAll(/\n {4}/g, "")
    .split("\n");
  assert.equal(shown.length, names.size);
  assert.equal(new Set(shown).size, names.size);
  assert.ok(shown.filter((name) => name.length < 90).length > 20);
});

test("what is no C++ name stays whole, and a terminal folds it between words", () => {
  const names = [
    "Upload HtoD (Pageable -> Device), for a batch of 1,024 images that took 58 us to decode",
    "autograd::engine::evaluate_function: torch::autograd::AccumulateGrad<float>",
    "The second of the compute engines on this tile, Compute Engine<0,1>",
    `${"f<".repeat(60)}${">".repeat(60)}`,
  ];
  assert.deepEqual(shortNames(names), names);
  for (const columns of [60, 70, 80]) {
    const text = onTerminal(columns, save("prose.json", profileOf(names)));
    const cells = rowsOf(text, "Kernels").map((row) => row.trim().replace(/ {2}.*/, ""));
    assert.equal(cells.join("").replaceAll(" ", ""), names.join("").replaceAll(" ", ""));
    assert.ok(text.includes("1,024") && text.includes("58 us"), text);
    assert.ok(Math.max(...lines(text).map((line) => line.length)) <= columns, text);
  }
});

test("a name is shortened inside the verdict's sentence, and whole in JSON", () => {
  const name = submitted("app::pipeline::Loader<float>::decode_batch", 1);
  const { traceEvents } = JSON.parse(profileOf(["a", "b"]));
  const host = { ph: "X", pid: 9, tid: 9 };
  traceEvents.forEach((kernel, i) => {
    Object.assign(kernel, { ts: 9000 * i + 10, args: { ...kernel.args, correlation: i + 1 } });
    const launch = { name: "cudaLaunchKernel", ts: 9000 * i, dur: 5, args: { correlation: i + 1 } };
    traceEvents.push({ ...host, cat: "cuda_runtime", ...launch });
  });
  traceEvents.push({ ...host, cat: "user_annotation", name, ts: 6, dur: 8990 });
  const file = save("host.json", JSON.stringify({ schemaVersion: 1, traceEvents }));
  const [first, second] = lines(output([file]));
  assert.match(first, /^9\.\d\d ms traced\. One thing would make it faster:$/);
  assert.match(second, /^ {2}8\.\d\d ms {2}.* Loader<float>::decode_batch::lambda#1\.$/);
  assert.ok(summaryOf([file]).verdict[0].message.includes(name));
});

test("the engines of 1,024 ranks take one row, which names the busiest", () => {
  fs.mkdirSync(join(dir, "job"));
  for (let rank = 0; rank < 1024; rank++) save(`job/${rank}.json`, profileOf(["a", "b"], rank));
  const text = output([join(dir, "job")]);
  assert.match(rowsOf(text, "Engine load").join("\n"), /^ {2}stream 7 +1,024 .*% +rank 700 .*$/);
  assert.ok(lines(text).length <= 50);
});

test("a long device name is written once, above its engines", () => {
  const name = "A device whose maker gave it a very long name indeed, with 128 GB";
  const traceEvents = [7, 8].map((stream) => ({
    ...{ ph: "X", cat: "kernel", name: "k", pid: 0, tid: stream, ts: 0, dur: 5 },
    args: { device: 0, stream },
  }));
  const profile = { schemaVersion: 1, deviceProperties: [{ id: 0, name }], traceEvents };
  const text = onTerminal(
    80,
    "-q",
    "--table",
    "engines",
    save("long.json", JSON.stringify(profile)),
  );
  assert.deepEqual(
    lines(text)
      .slice(2)
      .map((row) => row.replace(/(\S) {2}.*/, "$1")),
    [` GPU 0 ${name}`, "  stream 7", "  stream 8"],
  );
});

const damaged = save("damaged.txt", `CPU:0 [3 EVENTS DROPPED]\n${fs.readFileSync(desktop)}`);

test("warnings come first, then the answer, engine load and two tables", () => {
  const parts = output([damaged]).split("\n\n");
  assert.match(parts[0], /^warning: lost-events \(3\): /);
  assert.match(parts[1], /^\d.* ms /);
  const titles = parts.filter((part) => /^\w.*\n {2}[A-Z]\w+ {2}/.test(part));
  assert.equal(titles.length, 3);
  assert.match(titles[0], /^Engine load/);
});

test("a finding is printed once, wherever the two streams go", () => {
  for (const format of ["text", "markdown"])
    for (const script of [
      '$0 "$@" 2>&1 | cat',
      '$0 "$@" &> log.txt; cat log.txt',
      '$0 "$@" > log.txt 2>> log.txt; cat log.txt',
      '{ $0 "$@" 2>&3 | cat; } 3> >(cat)',
      '$0 "$@" -o /dev/stdout 2>&1',
      '$0 "$@" 2>&1 > log.txt',
      '$0 "$@" --table engines 2>&1',
    ])
      assert.equal(shell(script, "-f", format, damaged).stdout.match(/lost-events/g)?.length, 1);
  assert.equal(onTerminal(80, damaged).match(/lost-events/g).length, 1);
  assert.match(run(["-f", "json", damaged]).stderr, /warning: lost-events/);
});

test("--all has every table, under the key that --table takes", () => {
  const summary = summaryOf([desktop]);
  const keys = [...output(["--all", desktop]).matchAll(/^[A-Z].* \[(\w+)\]/gm)].map((m) => m[1]);
  const filled = Object.keys(summary).filter(
    (key) => Array.isArray(summary[key]) && summary[key][0],
  );
  const inProse = ["verdict", "findings"];
  assert.deepEqual(keys.sort(), filled.filter((key) => !inProse.includes(key)).sort());
  for (const key of filled)
    assert.deepEqual(summaryOf(["--table", key, desktop]), summary[key], key);
});

test("--table writes one table whole", () => {
  const gaps = summaryOf([desktop]).idle_gaps;
  const table = (...args) => output(["--table", "idle_gaps", desktop, ...args]);
  assert.ok(gaps.length > 50);
  assert.equal(lines(table()).length, gaps.length + 2);
  assert.equal(table("-f", "markdown").match(/^\| [a-z]/gm).length, gaps.length);
  table("-o", join(dir, "gaps.csv"));
  assert.deepEqual(
    parseCsv(fs.readFileSync(join(dir, "gaps.csv"), "utf8")).map((row) => Number(row.at_ns)),
    gaps.map((gap) => gap.at_ns),
  );
  assert.equal(output(["--table", "errors", "-f", "csv", desktop]), "call,result,count\n");
  const name = submitted("solve", 1);
  assert.ok(output(["--table", "commands", save("one.json", profileOf([name]))]).includes(name));
});

for (const [args, message] of [
  [["--table", "engine"], /no table "engine"; choose from .*\bengines, .*\bverdict\b/],
  [["--table", "engines", "-f", "html"], /text, markdown, csv or json, not html/],
  [["--table", "engines", "--all"], /not both/],
])
  test(`${args.join(" ")} is wrong usage`, () => {
    const { status, stderr } = run([desktop, ...args]);
    assert.match(stderr, message);
    assert.equal(status, 2);
  });

test("a summary among the inputs is known for gtline's own, whatever it begins with", () => {
  fs.mkdirSync(join(dir, "again"));
  fs.copyFileSync(damaged, join(dir, "again/trace.txt"));
  for (const args of [
    ["-o", "again/s.txt"],
    ["--all", "-o", "again/all.txt"],
    ["-o", "again/s.md"],
  ])
    for (let i = 0; i < 2; i++) {
      output([...args, "again"], { cwd: dir });
      assert.doesNotMatch(fs.readFileSync(join(dir, args.at(-1)), "utf8"), /2 inputs/);
    }
});

test(
  "real and modelled inputs fit 50 lines of 80 columns, and name every finding",
  needsCorpus,
  () => {
    for (const path of [
      "training/straggler.tar.xz",
      "pytorch/v100-ns.json.gz",
      "pytorch/two-ranks",
      "unitrace/modelled/mixed-faults.json",
      "ze",
      "../cases/ci",
      "../cases/kernel",
    ].map((name) => join(corpusDir, name))) {
      const text = onTerminal(80, "-q", path);
      assert.ok(lines(text).length <= 50, `${path}\n${text}`);
      for (const { code } of summaryOf([path]).findings) assert.ok(text.includes(code), code);
    }
  },
);
