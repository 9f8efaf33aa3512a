/*
 * What i915 logs after a request has ended. With no listener, its fence is signalled only when a
 * client asks about it, or when it is retired.
 */
#include "base/units.h"
#include "bench/gpu.h"
#include "bench/random.h"

/* A sleep of 100 us, and the time to wake and to poll. */
#define POLL_PERIOD_NS (106 * NS_PER_US)
#define LONGEST_RETIRE_DELAY_NS (30 * NS_PER_MS)
#define ASKING_CLIENTS 0.2

/* Logs @event for the request that was added in line @add. */
static void log_after(struct gpu_run *run, struct gpu_line add, int64_t time_ns,
		      enum gpu_event event)
{
	add.time_ns = time_ns;
	add.event = event;
	*vec_push(&run->lines) = add;
}

static void log_late_signal(struct gpu_run *run, uint64_t *random, struct gpu_line add,
			    int64_t retire_ns)
{
	int64_t asked_ns = run->requests.at[add.request].end_ns +
			   random_between(random, 0, LONGEST_RETIRE_DELAY_NS / 2);
	bool is_asked = asked_ns + 2 * NS_PER_US < retire_ns;

	if (is_asked && random_chance(random, run->config.late_listeners)) {
		log_after(run, add, asked_ns, GPU_LISTEN);
		log_after(run, add, asked_ns + 2 * NS_PER_US, GPU_CLIENT_SIGNAL);
	} else if (is_asked && random_chance(random, ASKING_CLIENTS)) {
		log_after(run, add, asked_ns, GPU_CLIENT_SIGNAL);
	} else {
		log_after(run, add, retire_ns + NS_PER_US, GPU_SIGNAL);
	}
}

void gpu_log_lazy_signals(struct gpu_run *run, uint64_t *random)
{
	int64_t *retired_ns = xcalloc(run->config.contexts, sizeof(*retired_ns));

	for (size_t i = 0, count = run->lines.count; i < count; i++) {
		struct gpu_line add = run->lines.at[i];
		const struct gpu_request *request = &run->requests.at[add.request];
		int64_t retire_ns;

		if (add.event != GPU_ADD)
			continue;
		retire_ns = run->config.polling
				    ? (request->end_ns / POLL_PERIOD_NS + 1) * POLL_PERIOD_NS
				    : request->end_ns + random_between(random, 20 * NS_PER_US,
								       LONGEST_RETIRE_DELAY_NS);
		/* A context's requests are retired in order. */
		retire_ns = max_i64(retire_ns, retired_ns[request->context] + 2 * NS_PER_US);
		retired_ns[request->context] = retire_ns;
		log_after(run, add, retire_ns, GPU_RETIRE);
		if (!request->has_listener)
			log_late_signal(run, random, add, retire_ns);
	}
	free(retired_ns);
}
