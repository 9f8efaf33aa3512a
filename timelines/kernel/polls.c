#include "timelines/kernel/polls.h"

#include "base/search.h"

/* Its sleep of 100 us, and the time to wake and to poll. */
#define POLL_PERIOD_NS (110 * NS_PER_US)
/* It has looked at the requests this long before it goes back to sleep. */
#define POLL_LENGTH_NS (5 * NS_PER_US)

void polls_watch(struct capture *capture, const struct kernel_event *event)
{
	struct poller *poller = &capture->poller;
	int64_t time_ns = event->time_ns;

	if (!text_equal(event->task.name, TEXT(POLLER_NAME)))
		return;
	if (event->subsystem == SUBSYSTEM_I915 && event->kind == I915_RETIRE) {
		extent_widen(&poller->retires, (struct extent){ time_ns, time_ns });
	} else if (event->subsystem == SUBSYSTEM_CPU && event->kind == CPU_SWITCH) {
		poller->is_unordered |=
			poller->sleeps.count && time_ns < vec_last(&poller->sleeps)->time_ns;
		vec_push(&poller->sleeps)->time_ns = time_ns;
	}
}

void polls_settle(struct capture *capture)
{
	if (capture->poller.is_unordered)
		vec_sort_by(&capture->poller.sleeps, time_ns);
}

/*
 * When the last whole poll before @time_ns began, or 0. A poll that retires nothing leaves no event
 * but the task's sched_switch. Without those, the task is taken to have kept its pace.
 */
static int64_t poll_before_ns(struct poller *poller, int64_t time_ns)
{
	poller->cursor = search_near(i, poller->sleeps.count, poller->cursor,
				     poller->sleeps.at[i].time_ns < time_ns);
	if (poller->sleeps.count)
		return poller->cursor
			       ? poller->sleeps.at[poller->cursor - 1].time_ns - POLL_LENGTH_NS
			       : 0;
	if (time_ns < poller->retires.start_ns)
		return 0;
	return min_i64(time_ns - POLL_PERIOD_NS, poller->retires.end_ns);
}

void polls_raise_earliest_end(struct capture *capture, struct request *request)
{
	/* The retire of a request that has no bound may have been lost. */
	if (request->done_ns == NEVER && request->bound_ns != NEVER)
		request->earliest_end_ns =
			max_i64(request->earliest_end_ns,
				poll_before_ns(&capture->poller, request->bound_ns));
}
