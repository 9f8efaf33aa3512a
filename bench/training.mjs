// A modelled data-parallel training job, written as PyTorch's profiler would on XPU. Times are in us.
//
// A step loads a batch, copies it to the device, launches its layers, all-reduces, and ends in an
// optimizer of many small kernels. The host waits for the copy, the all-reduce and the optimizer.

/**
 * @typedef {object} Job
 * @property {number} ranks
 * @property {number} steps
 * @property {number} seed
 * @property {number} noise Each kernel's time varies by up to this share
 * @property {(rank: number, step: number) => number} loadUs
 * @property {number} copyUs
 * @property {number} layers
 * @property {(rank: number, step: number) => number} gemmUs
 * @property {number} transferUs
 * @property {number} updates The optimizer's kernels
 * @property {number} launchUs What launching one of those costs the host
 * @property {number} frames Python frames around each operator
 * @property {"profiler" | "range" | "none"} marks How steps are marked
 */

/** @type {Job} */
const usual = {
  ranks: 4,
  steps: 6,
  seed: 1,
  noise: 0.002,
  loadUs: () => 3000,
  copyUs: 500,
  layers: 10,
  gemmUs: () => 4000,
  transferUs: 6000,
  updates: 50,
  launchUs: 70,
  frames: 0,
  marks: "profiler",
};

const START_LATENCY_US = 8;
const WAKE_LATENCY_US = 10;

/** One rank's host thread and its queue. */
class Rank {
  /** @param {Job} job @param {number} rank */
  constructor(job, rank) {
    this.job = job;
    this.rank = rank;
    this.now = 1000;
    this.queueFree = 0;
    this.launches = 0;
    /** @type {string[]} */
    this.events = [];
  }

  /** @param {string} cat @param {string} name @param {number} start @param {number} end */
  emit(cat, name, start, end, args = {}, pid = 9000 + this.rank, tid = pid) {
    const [ts, dur] = [start, end - start].map((us) => Number(us.toFixed(3)));
    this.events.push(JSON.stringify({ ph: "X", cat, name, pid, tid, ts, dur, args }));
  }

  /** @param {string} cat @param {string} name @param {() => void} body */
  within(cat, name, body) {
    const start = this.now;
    body();
    this.emit(cat, name, start, this.now);
  }

  /** Returns the launch's correlation id. @param {string} operator @param {number} hostUs */
  launch(operator, hostUs) {
    const correlation = ++this.launches;
    const start = this.now;
    this.now += hostUs;
    for (let depth = 0; depth < this.job.frames; depth++)
      this.emit("python_function", `model.py(${depth}): forward`, start, this.now);
    this.emit("cpu_op", operator, start, this.now);
    this.emit("xpu_runtime", "urEnqueueKernelLaunch", this.now - 6, this.now - 1, { correlation });
    return correlation;
  }

  /** When a command that has just been launched can start. */
  get turn() {
    return Math.max(this.now + START_LATENCY_US, this.queueFree + 1);
  }

  /** @param {string} cat @param {string} name @param {number} correlation @param {number} us */
  execute(cat, name, correlation, us, args = {}) {
    const start = this.turn;
    this.queueFree = start + us;
    this.emit(
      cat,
      name,
      start,
      start + us,
      { correlation, device: 0, "sycl queue": 1, ...args },
      0,
      1,
    );
  }

  synchronize() {
    const start = this.now;
    this.now = Math.max(this.now, this.queueFree) + WAKE_LATENCY_US;
    this.emit("xpu_driver", "zeEventHostSynchronize", start, this.now);
  }
}

/**
 * Each rank's profile, and how long the job took.
 * @param {Partial<Job>} changes
 * @returns {{profiles: string[], durationNs: number}}
 */
export function train(changes = {}) {
  const job = { ...usual, ...changes };
  const ranks = Array.from({ length: job.ranks }, (_, rank) => new Rank(job, rank));
  let state = job.seed;
  const about = (/** @type {number} */ us) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return us * (1 + job.noise * (state / 2 ** 31 - 1));
  };

  for (let step = 0; step < job.steps; step++) {
    const starts = ranks.map((rank) => rank.now);
    const reduces = ranks.map((rank) => {
      if (job.marks === "none") rank.now += job.loadUs(rank.rank, step);
      else
        rank.within(
          "user_annotation",
          "load_batch",
          () => (rank.now += job.loadUs(rank.rank, step)),
        );
      const copy = rank.launch("aten::copy_", 12);
      rank.execute("gpu_memcpy", "Memcpy H2D (HOST -> DEVICE)", copy, job.copyUs, {
        bytes: 1 << 20,
      });
      for (let layer = 0; layer < job.layers; layer++)
        rank.execute(
          "kernel",
          "gemm",
          rank.launch("aten::mm", 12),
          about(job.gemmUs(rank.rank, step)),
        );
      return rank.launch("c10d::allreduce_", 12);
    });
    const end = Math.max(...ranks.map((rank) => rank.turn)) + job.transferUs;

    for (const rank of ranks) {
      const update = () => {
        for (let i = 0; i < job.updates; i++)
          rank.execute("kernel", "update", rank.launch("aten::mul_", job.launchUs), 6);
      };
      rank.execute("kernel", "oneccl_allreduce", reduces[rank.rank], end - rank.turn);
      rank.synchronize();
      if (job.marks === "none") update();
      else rank.within("user_annotation", "Optimizer.step", update);
      rank.synchronize();
      const name = job.marks === "profiler" ? `ProfilerStep#${step + 2}` : "iteration";
      if (job.marks !== "none") rank.emit("user_annotation", name, starts[rank.rank], rank.now);
    }
  }

  const profiles = ranks.map(
    ({ rank, events }) =>
      `{"schemaVersion":1,"distributedInfo":{"backend":"xccl","rank":${rank},"world_size":${job.ranks}},\n` +
      `"baseTimeNanoseconds":1759300074000000000,"traceEvents":[\n${events.join(",\n")}\n]}\n`,
  );
  return {
    profiles,
    durationNs: Math.round((Math.max(...ranks.map((rank) => rank.now)) - 1000) * 1000),
  };
}
