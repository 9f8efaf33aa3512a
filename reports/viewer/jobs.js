// Work that goes through every span. It is written as a generator that yields where it can pause,
// so that a trace of millions does not stop the page from responding.
import { hold } from "./state.js";

const SLICE_MS = 30;
/** How many spans a step takes. */
export const CHUNK = 1 << 18;

/**
 * @template Result
 * @typedef {Generator<void, Result, void>} Job
 */

/**
 * @param {number} count
 * @param {(first: number, end: number) => void} step
 * @returns {Job<void>}
 */
export function* inChunks(count, step) {
  for (let first = 0; first < count; first += CHUNK) {
    if (first) yield;
    step(first, Math.min(first + CHUNK, count));
  }
}

/**
 * Runs a job with no pause.
 * @template Result
 * @param {Job<Result>} job
 */
export function finish(job) {
  for (;;) {
    const step = job.next();
    if (step.done) return step.value;
  }
}

/** Runs one job at a time: a new one abandons the last. */
export class Runner {
  constructor() {
    this.timer = 0;
    /** @type {(() => void) | null} */
    this.release = null;
  }

  get isRunning() {
    return this.release !== null;
  }

  /**
   * A short job is done before this returns.
   * @template Result
   * @param {Job<Result>} job
   * @param {(result: Result) => void} onDone
   */
  start(job, onDone, delayMs = 0) {
    const slice = () => {
      for (const deadline = performance.now() + SLICE_MS; performance.now() < deadline;) {
        const step = job.next();
        if (!step.done) continue;
        onDone(step.value);
        return this.stop();
      }
      this.timer = setTimeout(slice);
    };
    clearTimeout(this.timer);
    this.release ??= hold();
    if (delayMs) this.timer = setTimeout(slice, delayMs);
    else slice();
  }

  stop() {
    const { release } = this;
    clearTimeout(this.timer);
    this.release = null;
    release?.();
  }
}
