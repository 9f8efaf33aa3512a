// A model of a machine, which prints its own kernel trace: CPUs with a priority scheduler, one
// render engine and a 60 Hz display. Times are in microseconds. Programs are generator functions.

export const PERIOD = 1e6 / 60;
const FULL_MHZ = 1200;
const LATENCY = 4;

/**
 * @typedef {"perf" | "trace-cmd" | "tracefs"} Layout
 * @typedef {{compute: number} | {sleep: number} | {block: string}} Action
 * @typedef {Generator<Action, void, void>} Program
 * @typedef {{name: string, tid: number, cpu: number, priority: number, program: Program,
 *   state: string, left: number, context: number, seqno: number, unretired: Request[]}} Thread
 * @typedef {{owner: Thread, seqno: number, us: number, done: boolean, signalled: boolean,
 *   waiter: Thread | null}} Request
 */

export class Machine {
  /**
   * A stock kernel signals only the requests that someone waits for; one with GuC signals all.
   * @param {{layout: Layout, kernel: "stock" | "guc", cpus: number}} options
   */
  constructor({ layout, kernel, cpus }) {
    this.layout = layout;
    this.kernel = kernel;
    this.now = 0;
    /** @type {string[]} */
    this.lines = [];
    /** @type {{at: number, act: () => void}[]} */
    this.agenda = [];
    this.cpus = Array.from({ length: cpus }, () => ({
      current: /** @type {Thread | null} */ (null),
      queue: /** @type {Thread[]} */ ([]),
      since: 0,
      turn: 0,
    }));
    /** @type {Request[]} */
    this.engine = [];
    this.mhz = FULL_MHZ;
    this.threads = 0;
    this.vblank = 1000;
    /** @type {Thread[]} those that the next vblank wakes, if a flip is pending */
    this.flipWaiters = [];
  }

  /** @param {number} us @param {() => void} act */
  after(us, act) {
    const at = this.now + us;
    this.agenda.splice(this.agenda.findLastIndex((item) => item.at > at) + 1, 0, { at, act });
  }

  /** @param {number} cpu @param {string} event with its subsystem @param {string} text */
  print(cpu, event, text, inInterrupt = false) {
    const isPerf = this.layout === "perf";
    const { name, tid } = this.cpus[cpu].current ?? { name: isPerf ? "swapper" : "<idle>", tid: 0 };
    const task = `${name.padStart(16)}${isPerf ? " " : "-"}${tid}`;
    const flags = this.layout === "tracefs" ? (inInterrupt ? " d.h2." : " .....") : "";
    const time = (100 + this.now / 1e6).toFixed(6);
    const shown = isPerf ? event : event.split(":")[1];
    this.lines.push(`${task} [${String(cpu).padStart(3, "0")}]${flags} ${time}: ${shown}: ${text}`);
  }

  /** @param {Thread} thread @param {string} text */
  mark(thread, text) {
    if (this.layout === "tracefs") this.print(thread.cpu, ":tracing_mark_write", text);
    else this.print(thread.cpu, "ftrace:print", `tracing_mark_write: ${text}`);
  }

  /**
   * A thread with a lower `priority` goes first.
   * @param {string} name @param {number} cpu @param {(self: Thread) => Program} main
   */
  spawn(name, cpu, main, priority = 120) {
    const number = ++this.threads;
    /** @type {Thread} */
    const thread = {
      ...{ name, tid: 2000 + number, cpu, priority, state: "S", left: 0 },
      ...{ context: 10 + number, seqno: 0, unretired: [], program: (function* () {})() },
    };
    thread.program = main(thread);
    this.after(number, () => this.wake(thread, cpu, true));
    return thread;
  }

  /** @param {Thread} thread @param {number} cpu where the waking is done */
  wake(thread, cpu, inInterrupt = false) {
    if (thread.state === "R") return;
    const text = `comm=${thread.name} pid=${thread.tid} prio=${thread.priority} target_cpu=00${thread.cpu}`;
    this.print(cpu, "sched:sched_waking", text, inInterrupt);
    thread.state = "R";
    this.cpus[thread.cpu].queue.push(thread);
    this.after(LATENCY, () => this.schedule(thread.cpu));
  }

  /** @param {number} number */
  schedule(number) {
    const cpu = this.cpus[number];
    const previous = cpu.current;
    const next = cpu.queue.sort((a, b) => a.priority - b.priority)[0] ?? null;
    const staysRunnable = previous?.state === "R";
    if (staysRunnable ? !next || next.priority >= previous.priority : !previous && !next) return;

    const idle = { name: `swapper/${number}`, tid: 0, priority: 120, state: "R" };
    const [from, to] = [previous ?? idle, next ?? idle];
    this.print(
      number,
      "sched:sched_switch",
      this.layout === "trace-cmd"
        ? `${from.name}:${from.tid} [${from.priority}] ${from.state} ==> ${to.name}:${to.tid} [${to.priority}]`
        : `prev_comm=${from.name} prev_pid=${from.tid} prev_prio=${from.priority} prev_state=${from.state} ` +
            `==> next_comm=${to.name} next_pid=${to.tid} next_prio=${to.priority}`,
    );
    cpu.queue.shift();
    if (staysRunnable) {
      previous.left = Math.max(previous.left - (this.now - cpu.since), 0);
      cpu.queue.unshift(previous);
    }
    cpu.current = next;
    cpu.turn++;
    if (next) this.compute(next, next.left + LATENCY);
  }

  /** @param {Thread} thread @param {number} us */
  compute(thread, us) {
    const cpu = this.cpus[thread.cpu];
    const { turn } = cpu;
    [thread.left, cpu.since] = [us, this.now];
    this.after(us, () => {
      if (cpu.turn !== turn) return;
      thread.left = 0;
      const action = thread.program.next().value ?? { block: "Z" };
      if ("compute" in action) return this.compute(thread, action.compute);
      thread.state = "block" in action ? action.block : "S";
      if ("sleep" in action) this.after(action.sleep, () => this.wake(thread, thread.cpu, true));
      this.schedule(thread.cpu);
    });
  }

  /** @param {number} cpu @param {string} event @param {Request} request */
  printRequest(cpu, event, { owner, seqno }, inInterrupt = false) {
    const ids = `dev=0, engine=0:0, ctx=${owner.context}, seqno=${seqno}`;
    const fence = `driver=i915 timeline=${owner.name}[${owner.tid}] context=${owner.context} seqno=${seqno}`;
    if (event.startsWith("dma")) this.print(cpu, `dma_fence:${event}`, fence, inInterrupt);
    else this.print(cpu, `i915:${event}`, event.endsWith("_in") ? `${ids}, prio=0, port=0` : ids);
  }

  /** @param {Thread} owner @param {number} us at the full clock */
  submit(owner, us) {
    while (this.kernel === "stock" && owner.unretired[0]?.done) {
      const old = /** @type {Request} */ (owner.unretired.shift());
      this.printRequest(owner.cpu, "i915_request_retire", old);
      if (!old.signalled) this.printRequest(owner.cpu, "dma_fence_signaled", old);
    }
    const seqno = (owner.seqno += 2);
    /** @type {Request} */
    const request = { owner, seqno, us, done: false, signalled: false, waiter: null };
    this.printRequest(owner.cpu, "i915_request_add", request);
    if (this.kernel === "stock") {
      owner.unretired.push(request);
    } else {
      this.printRequest(owner.cpu, "dma_fence_enable_signal", request);
      this.printRequest(owner.cpu, "i915_request_in", request);
    }
    if (this.engine.push(request) === 1) this.execute();
    return request;
  }

  execute() {
    const [request] = this.engine;
    this.after((request.us * FULL_MHZ) / this.mhz, () => {
      request.done = true;
      request.signalled = this.kernel !== "stock" || request.waiter !== null;
      if (request.signalled) this.printRequest(0, "dma_fence_signaled", request, true);
      if (request.waiter) this.wake(request.waiter, 0, true);
      this.engine.shift();
      if (this.engine.length) this.execute();
    });
  }

  /** @param {Thread} thread @param {Request} request @returns {Program} */
  *wait(thread, request) {
    if (request.done) return;
    if (this.kernel === "stock") this.printRequest(thread.cpu, "dma_fence_enable_signal", request);
    request.waiter = thread;
    yield { block: "S" };
  }

  setClock(mhz = FULL_MHZ) {
    this.mhz = mhz;
    this.print(0, "i915:intel_gpu_freq_change", `new_freq=${mhz}`, true);
  }

  blank() {
    const ids = `crtc=0, seq=${++this.vblank}`;
    if (this.flipWaiters.length)
      this.print(0, "drm:drm_vblank_event_delivered", `file=00000000c0ffee00, ${ids}`, true);
    for (const thread of this.flipWaiters.splice(0)) this.wake(thread, 0, true);
    this.print(0, "drm:drm_vblank_event", ids, true);
    this.after(PERIOD, () => this.blank());
  }

  /** @param {number} us */
  run(us) {
    this.setClock();
    this.after(PERIOD, () => this.blank());
    for (let item; (item = this.agenda.pop()) && item.at < us;) {
      this.now = item.at;
      item.act();
    }
    return this.lines;
  }
}
