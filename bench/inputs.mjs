// The benchmark's inputs. Each is a shell command that writes about `mb` megabytes, all modelled.
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { buildDir } from "../tests/support.mjs";

const gen = (/** @type {string} */ name) => `'${join(buildDir, "bench", `gen_${name}`)}'`;

/** @param {number} mb @param {number} bytesEach @param {string} options */
export const kernel = (mb, bytesEach, options) =>
  `${gen("kernel")} -n ${Math.ceil((mb * 1e6) / bytesEach)} ${options}`;

/** @param {string} name @param {number} mb */
const long = (name, mb) =>
  `node '${fileURLToPath(new URL("gen_long.mjs", import.meta.url))}' ${name} ${mb}`;

/** @typedef {Record<string, (mb: number) => string>} Inputs */

/** @type {Inputs} */
export const formats = {
  // trace.pl cannot read a task name that has a blank.
  i915: (mb) => `${kernel(mb, 1060, "4.19")} | sed 's/Web Content/Web-Content/'`,
  xe: (mb) => kernel(mb, 1330, "xe"),
  "unitrace JSON": (mb) => `${gen("unitrace")} kernel-logging ${mb} torn`,
  "unitrace text": (mb) => `${gen("unitrace")} device-timeline ${mb}`,
  PyTorch: (mb) => long("training", mb),
  loader: (mb) => `${gen("loader")} -m ${mb} results`,
  OA: (mb) => `${gen("oa")} -p ${mb > 100 ? 25 : 250} tgl ${mb}`,
  Mesa: (mb) => `${gen("mesa")} ${mb}`,
};

/** What the benchmark asks of the unitrace JSON. @type {Record<string, string>} */
export const queries = {
  "Group commands by name":
    "select name, count(*), sum(duration_ns) from spans where phase = 'execute' group by name",
  "Group all spans by name, with p99":
    "select name, count(*), percentile(duration_ns, 99) from spans group by name",
  "Join commands to their calls": `select call.name, avg(command.start_ns - call.start_ns) from edges
    join spans command on command.work = to_work and command.phase = 'execute'
    join spans call on call.work = from_work where kind = 'submit' group by 1`,
};

/** Gives every rank a copy of one dump, under its own ids and names. */
const RANKS = `awk 'NR > 1 && /"ph"/ { sub(/,$/, ""); lines[n++] = $0 }
  END { printf "[{}"; for (r = 100; r < 612; r++) for (i = 0; i < n; i++) {
    line = lines[i]; gsub(/"pid": /, "&" r, line); sub(/HOST<|DEVICE</, "RANK " r " &", line)
    sub(/Flow_..._[0-9]+_/, "&" r, line); printf ",\\n%s", line }
    print "]" }'`;

/** @type {Inputs} */
export const shapes = {
  "10,000 contexts": (mb) => kernel(mb, 1060, "-c 10000 -P execlists"),
  "one endless run": (mb) => kernel(mb, 870, "-c 1 -l 2 -d 0 -m 1 5.2"),
  "99% other events": (mb) => kernel(mb, 93000, "-o 99 execlists"),
  "stock i915": (mb) => kernel(mb, 770, "lazy"),
  "95% scheduler events": (mb) => long("scheduler", mb),
  // A frame is 3.4 KB, so ten times the usual size is 100,000 of them.
  "10,000 frames": (mb) => long("frames", 0.34 * mb),
  "Python stacks 100 deep": (mb) => long("stacks", mb),
  "512 ranks": (mb) => `${gen("unitrace")} kernel-logging ${mb / 512} | ${RANKS}`,
  "all names distinct": (mb) => `${gen("unitrace")} device-logging ${mb} none 100000000`,
  "names of 4 KB": (mb) =>
    `${gen("unitrace")} device-logging ${mb / 7} | sed 's/\\[SIMD/${"x".repeat(4000)}&/'`,
  "JSON on one line": (mb) => `${gen("unitrace")} kernel-logging ${mb} | tr -d '\\n'`,
};
