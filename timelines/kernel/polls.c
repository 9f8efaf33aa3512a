#include "timelines/kernel/polls.h"

/* Its sleep of 100 us, and the time to wake and to poll. */
#define POLL_PERIOD_NS (110 * NS_PER_US)
/* It has looked at the requests this long before it goes back to sleep. */
#define POLL_LENGTH_NS (5 * NS_PER_US)

void polls_watch(struct capture *capture, const struct kernel_event *event)
{
	if (!text_equal(event->task.name, TEXT(POLLER_NAME)))
		return;
	if (event->subsystem == SUBSYSTEM_I915 && event->kind == I915_RETIRE)
		keyed_add(&capture->poller.retires, event->time_ns, 0);
	else if (event->subsystem == SUBSYSTEM_CPU && event->kind == CPU_SWITCH)
		keyed_add(&capture->poller.sleeps, event->time_ns, 0);
}

void polls_settle(struct capture *capture)
{
	keyed_sort(&capture->poller.retires);
	keyed_sort(&capture->poller.sleeps);
}

/*
 * When the last whole poll before @time_ns began, or 0. A poll that retires nothing leaves no event
 * but the task's sched_switch. Without those, the task is taken to have kept its pace.
 */
static int64_t poll_before_ns(const struct poller *poller, int64_t time_ns)
{
	size_t later = keyed_search(&poller->sleeps, time_ns);

	if (poller->sleeps.count)
		return later ? poller->sleeps.at[later - 1].key - POLL_LENGTH_NS : 0;
	if (!poller->retires.count || time_ns < poller->retires.at[0].key)
		return 0;
	return min_i64(time_ns - POLL_PERIOD_NS, vec_last(&poller->retires)->key);
}

void polls_raise_earliest_end(const struct capture *capture, struct request *request)
{
	/* The retire of a request that has no bound may have been lost. */
	if (request->done_ns == NEVER && request->bound_ns != NEVER)
		request->earliest_end_ns =
			max_i64(request->earliest_end_ns,
				poll_before_ns(&capture->poller, request->bound_ns));
}
