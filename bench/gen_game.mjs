// A modelled game under a compositor, with stutters planted in it, and the frames that they made late.
//
//   node bench/gen_game.mjs '{"frames": 600, "noise": 50, "layout": "perf"}' >game.txt
//   node bench/gen_game.mjs sample >test-data/kernel/game.txt
import { fileURLToPath } from "node:url";

import { Machine, PERIOD } from "./machine.mjs";

/** @typedef {import("./machine.mjs").Thread} Thread */

export const CAUSES = ["cpu-held", "cpu-work", "engine-held", "gpu-work", "low-frequency"];

const DEFAULTS = {
  seed: 1,
  frames: 200,
  layout: /** @type {import("./machine.mjs").Layout} */ ("tracefs"),
  kernel: /** @type {"stock" | "guc"} */ ("guc"),
  /** The cause to plant, by frame. */
  stutters: /** @type {Record<number, string>} */ ({}),
  /** A worker waits for the compositor's request and updates the pipe, as on i915 and xe. */
  updatesPipe: false,
  hasMarkers: true,
  /** How long the compositor sleeps before each frame: the least and the most microseconds. */
  pause: [0, 0],
  /** Threads that have nothing to do with the GPU: some that wake often, and one that never sleeps. */
  noise: 0,
  hasHog: false,
};

export const SAMPLE = {
  frames: 45,
  layout: /** @type {const} */ ("trace-cmd"),
  updatesPipe: true,
  stutters: { 6: "cpu-held", 14: "engine-held", 22: "cpu-held", 29: "cpu-work" },
};

/** @param {number} seed */
const randomFrom = (seed) => () => (seed = (seed * 48271 + 11) % 2147483647) / 2147483647;

/** @param {Partial<typeof DEFAULTS>} given */
export function modelGame(given) {
  const options = { ...DEFAULTS, ...given };
  const machine = new Machine({ ...options, cpus: 4 });
  const random = randomFrom(options.seed * 7919);
  const about = (/** @type {number} */ us) => us * (0.85 + 0.3 * random());
  const asleep = { block: "S" };
  /** @type {{sequence: number, missed: number, cause: string | undefined}[]} */
  const shown = [];
  const planted = () => options.stutters[shown.length];
  /** @type {import("./machine.mjs").Request} */
  let composited;

  const compiler = machine.spawn("cc1plus", 1, compile, 100);
  const recorder = machine.spawn("recorder", 2, record);
  const worker = machine.spawn("kworker/u8:1", 3, commit, 100);
  const game = machine.spawn("game", 1, draw);
  const compositor = machine.spawn("compositor", 0, composite);

  function* compile() {
    for (;;) {
      yield asleep;
      yield { compute: about(30000) };
    }
  }

  /** @param {Thread} self */
  function* record(self) {
    for (;;) {
      yield asleep;
      yield* machine.wait(self, machine.submit(self, about(20000)));
    }
  }

  /** @param {Thread} self */
  function* commit(self) {
    for (;;) {
      yield { block: "I" };
      yield* machine.wait(self, composited);
      const text = `dev 0000:00:02.0, pipe A, frame=${machine.vblank + 77}, scanline=400`;
      if (options.updatesPipe) machine.print(self.cpu, "i915:intel_pipe_update_end", text);
      machine.flipWaiters.push(self, compositor);
      yield { block: "D" };
    }
  }

  /** @param {Thread} self @param {string} name @param {number} us */
  function* inRange(self, name, us) {
    if (options.hasMarkers) machine.mark(self, `B|${self.tid}|${name}`);
    yield { compute: us };
    if (options.hasMarkers) machine.mark(self, `E|${self.tid}`);
  }

  /** @param {Thread} self */
  function* draw(self) {
    for (;;) {
      yield asleep;
      yield* inRange(self, "physics", about(planted() === "cpu-work" ? 20000 : 1500));
      machine.submit(self, about(planted() === "gpu-work" ? 20000 : 3000));
      yield { compute: about(1500) };
      machine.submit(self, about(2500));
      machine.wake(compositor, self.cpu);
    }
  }

  function disturb() {
    const victim = { "cpu-held": compiler, "engine-held": recorder }[planted()];
    if (victim) machine.after(about(700), () => machine.wake(victim, victim.cpu, true));
    if (planted() === "low-frequency") machine.setClock(300);
  }

  /** @param {Thread} self */
  function* composite(self) {
    const [least, most] = options.pause;
    yield { sleep: 100 };
    for (;;) {
      const before = machine.vblank;
      if (most) yield { sleep: least + (most - least) * random() };
      disturb();
      machine.wake(game, self.cpu);
      yield asleep;
      yield { compute: about(300) };
      composited = machine.submit(self, about(600));
      if (!options.updatesPipe) yield* machine.wait(self, composited);
      machine.wake(worker, self.cpu);
      yield asleep;
      if (planted() === "low-frequency") machine.setClock();
      shown.push({
        sequence: machine.vblank,
        missed: machine.vblank - before - 1,
        cause: planted(),
      });
    }
  }

  for (let i = 0; i < options.noise; i++)
    machine.spawn(`noise ${i}`, i % 4, function* () {
      for (;;) {
        yield { sleep: about(3000) };
        yield { compute: about(20) };
      }
    });
  function* hog() {
    for (;;) yield { compute: 1e6 };
  }
  if (options.hasHog) machine.spawn("hog", 0, hog, 139);

  const lines = machine.run((options.frames + 0.5) * PERIOD);
  return { lines, shown, late: shown.filter(({ missed }) => missed) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [, , text = "{}"] = process.argv;
  for (const line of modelGame(text === "sample" ? SAMPLE : JSON.parse(text)).lines)
    console.log(line);
}
