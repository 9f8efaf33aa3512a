/*
 * A modelled GPU under a modelled kernel driver. It gives what the driver would log, and the truth.
 *
 * Clients add bursts of requests, some of which depend on other contexts. Each of four engines has
 * two ports, coalesces a context's requests, and may preempt for priority or at the end of a
 * timeslice.
 */
#pragma once

#include "base/sink.h"

#define GPU_ENGINES 4

enum gpu_kernel {
	GPU_LINUX_4_14,
	GPU_LINUX_4_19,
	GPU_LINUX_5_2,
	GPU_LINUX_5_4,
	GPU_EXECLISTS,
	GPU_GUC,
	GPU_STOCK,
	GPU_XE,
	GPU_KERNEL_COUNT,
};

enum gpu_tool {
	GPU_PERF,
	GPU_TRACE_CMD,
	GPU_TRACEFS,
	GPU_TOOL_COUNT
};

struct gpu_config {
	uint64_t seed;
	enum gpu_kernel kernel;
	enum gpu_tool tool;
	size_t requests;
	size_t contexts;
	double load; /* the share of the time that an average engine is needed; above 1, work piles
			up */
	bool preemption;
	bool timeslicing;
	bool virtual_engines;
	double dependencies; /* the share of requests that wait for another context */
	double stalls; /* the share of wake-ups after which an engine stays idle for a while */
	double missing_signals; /* the share of completions that are not signalled promptly */
	bool in_order;	   /* an engine takes requests in the order in which they became runnable */
	bool lazy_signals; /* as i915 does, only a fence with a listener is signalled promptly */
	double late_listeners; /* with those, the share of the rest that get one after their end */
	bool unseen_dependencies; /* with those, requests also depend on fences that have a listener
				   */
	bool probe;		  /* a stock kernel has the submit probe */
	bool polling;		  /* finished requests are retired every 100 us */
	double lost_lines;
	unsigned int other_events; /* unrelated lines for each related one */
};

enum gpu_idle_cause {
	GPU_NO_WORK,
	GPU_BLOCKED,
	GPU_STALLED,
	GPU_IDLE_CAUSES
};

struct gpu_request {
	uint32_t context;
	uint32_t seqno;
	uint32_t next; /* in its context, or NONE */
	uint32_t dependency;
	uint32_t dependants; /* the first context that waits for it, or NONE */
	uint32_t global;
	bool is_awaited;
	bool has_listener;
	int64_t submit_order;
	int64_t needed_ns;
	int64_t run_ns;
	int64_t start_ns;
	int64_t end_ns;
};

enum gpu_event {
	GPU_ADD,
	GPU_SUBMIT,
	GPU_EXECUTE,
	GPU_IN,
	GPU_OUT,
	GPU_SIGNAL,
	GPU_RETIRE,
	GPU_WAIT_BEGIN,
	GPU_WAIT_END,
	/* Only with lazy signals */
	GPU_INIT,
	GPU_LISTEN,
	GPU_LISTEN_TO_DEPENDENCY,
	GPU_CLIENT_SIGNAL,
};

struct gpu_line {
	int64_t time_ns;
	uint32_t request;
	uint32_t global;
	uint8_t event;
	uint8_t engine; /* GPU_ENGINES for the virtual video engine */
	uint8_t value;	/* the port, or whether it completed */
};

struct gpu_run {
	struct gpu_config config;
	VEC(struct gpu_request) requests;
	VEC(struct gpu_line) lines; /* not in time order */
	int64_t idle_ns[GPU_ENGINES][GPU_IDLE_CAUSES];
};

/* A kind workload for @kernel: nothing is preempted, missing or lost. */
struct gpu_config gpu_default_config(enum gpu_kernel kernel);

/* The same for a stock i915, with its lazy and late signals. */
struct gpu_config gpu_lazy_config(void);

struct gpu_run gpu_simulate(const struct gpu_config *config);
void gpu_run_free(struct gpu_run *run);

/* The last step of gpu_simulate() with lazy signals: logs when each fence was signalled and
 * retired. */
void gpu_log_lazy_signals(struct gpu_run *run, uint64_t *random);

/* Writes the run as the configured kernel and tool would have logged it. */
void gpu_print(struct sink *out, const struct gpu_run *run);

/* The fence context of the modelled context number @context. */
static inline uint32_t gpu_fence_context(uint32_t context)
{
	return 1000 + context;
}

static inline bool gpu_has_in_for_last_only(const struct gpu_config *config)
{
	return config->kernel >= GPU_LINUX_5_4;
}
