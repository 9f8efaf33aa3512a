#include "analysis/path/walker.h"

#include "base/search.h"

/* Edges that are inferred, or damaged, can go round in a circle in which no time passes. */
#define MOST_STILL_MOVES 256

static const struct {
	const char *name;
	const char *advice;
} lacks[LACK_COUNT] = {
	[LACK_TIME] = { SUBJECT_OUTSIDE_WORK,
			"Record the program's host side too, or leave that time out with --from "
			"and --to." },
	[LACK_HOST_CALLS] = { "host calls, which were not recorded",
			      "Record the host too: unitrace --chrome-call-logging, PyTorch's CPU "
			      "activity, or gtline record." },
	[LACK_SCHEDULER] = { "scheduler events, which were not recorded",
			     "Record with gtline record, or add sched:sched_switch and "
			     "sched:sched_waking." },
	[LACK_DEPENDENCY] = { "a dependency that was not recorded",
			      "Record fences with gtline record, or in PyTorch set "
			      "enable_cuda_sync_events." },
	[LACK_LATENCY] = { "delays before ready work started",
			   "The driver and the device take microseconds to start each command, so "
			   "launch fewer. A longer delay may be a dependency that was not "
			   "recorded." },
	[LACK_BACKLOG] = { "a delay before the engine's first recorded work",
			   "The engine may have been busy with work that was launched earlier. "
			   "Wait "
			   "for the device before starting to record." },
	[LACK_AWAITED] = { "a wait for work that was not recorded",
			   "Record the device too, from before that work is launched." },
	[LACK_COMPLETION] = { "completions, which were not recorded",
			      "Record with gtline record, without --passive." },
	[LACK_WAKER] = { "sleep, until a timer or an event that was not recorded",
			 "The program may be pacing itself, or waiting for input." },
	[LACK_EVENTS] = { "a stretch in which events were lost",
			  "Record with a larger buffer, or record less." },
	[LACK_OWNER] = { "several processes' work, which gtline record would tell apart",
			 "Record without --passive." },
	[LACK_STALL] = { "an uninterruptible sleep, as for a disk",
			 "Look at the program's reads, writes and page faults." },
	[LACK_IDLE_CPU] = { "an idle CPU that was slow to wake",
			    "Look at the CPU's idle states, or at the hypervisor." },
};

const char *walker_advice(const struct walker *walker, name_t subject)
{
	for (size_t i = 0; i < LACK_COUNT; i++)
		if (walker->lacks[i] == subject)
			return lacks[i].advice;
	return "";
}

bool walker_is_latency(const struct walker *walker, enum cause cause, name_t subject)
{
	return cause == CAUSE_UNKNOWN && subject == walker->lacks[LACK_LATENCY];
}

struct walker *walker_new(const struct view *view)
{
	const struct store *store = view->store;
	struct walker *walker = xmalloc(sizeof(*walker));

	*walker = (struct walker){
		.store = store,
		.copy = view_name(view, "copy"),
		.vblank = view_name(view, "vblank"),
		.cursors = xcalloc(2 * store->tracks.count + store->processes.count + 1,
				   sizeof(uint32_t)),
		.first_threads = xreallocarray(NULL, store->processes.count, sizeof(uint32_t)),
		.next_threads = xreallocarray(NULL, store->tracks.count, sizeof(uint32_t)),
	};
	for (size_t i = 0; i < LACK_COUNT; i++)
		walker->lacks[i] = view_name(view, lacks[i].name);
	sharing_init(&walker->sharing, store);
	memset(walker->first_threads, 0xff, store->processes.count * sizeof(uint32_t));
	for (uint32_t i = store->tracks.count; i--;) {
		const struct track *track = &store->tracks.at[i];

		if (track->kind == TRACK_THREAD && track->process != NONE) {
			walker->next_threads[i] = walker->first_threads[track->process];
			walker->first_threads[track->process] = i;
		}
	}
	return walker;
}

void walker_free(struct walker *walker)
{
	sharing_free(&walker->sharing);
	free(walker->launched);
	free(walker->cursors);
	free(walker->first_threads);
	free(walker->next_threads);
	vec_free(&walker->held);
	free(walker);
}

struct place place_of_work(const struct store *store, uint32_t work)
{
	const struct track *track = &store->tracks.at[store->works.at[work].track];

	if (track->kind == TRACK_THREAD)
		return (struct place){ NONE, store->works.at[work].track, track->process };
	return (struct place){ work, NONE, track->process };
}

static void release(struct walker *walker)
{
	vec_for_each(segment, &walker->held)
		walker->take(segment, walker->data);
	walker->held.count = 0;
	walker->launch = NONE;
}

void walker_hold(struct walker *walker, uint32_t call)
{
	release(walker);
	walker->launch = call;
	walker->launch_ns = walker->now_ns;
}

void walker_release_as(struct walker *walker, enum cause cause, name_t subject, uint32_t work)
{
	if (walker->held.count) {
		*walker->held.at = (struct segment){
			{ walker->now_ns, walker->launch_ns },
			cause,
			subject,
			work,
			walker->place.process,
			NONE,
		};
		walker->held.count = 1;
	}
	release(walker);
}

static bool is_pause(const struct walker *walker, enum cause cause, name_t subject)
{
	for (size_t lack = 0; cause == CAUSE_UNKNOWN && lack < LACK_DEPENDENCY; lack++)
		if (subject == walker->lacks[lack])
			return true;
	return cause == CAUSE_SYNC && subject == walker->vblank;
}

void walker_pass(struct walker *walker, int64_t start_ns, enum cause cause, name_t subject,
		 uint32_t work)
{
	struct segment segment = {
		{ max_i64(start_ns, walker->start_ns), walker->now_ns },
		cause,
		subject,
		work,
		walker->place.process,
		cause == CAUSE_GPU_WORK ? walker->store->works.at[work].engine : NONE,
		is_pause(walker, cause, subject),
	};
	bool is_host = cause == CAUSE_CPU_WORK || cause == CAUSE_SYNC ||
		       walker_is_latency(walker, cause, subject) ||
		       (cause == CAUSE_COMMUNICATION && walker->place.work == NONE);

	if (segment.extent.start_ns >= walker->now_ns)
		return;
	walker->now_ns = segment.extent.start_ns;
	if (walker->launch != NONE && is_host &&
	    sub_saturating(walker->launch_ns, walker->now_ns) < MOST_LATENCY_NS) {
		*vec_push(&walker->held) = segment;
		return;
	}
	release(walker);
	walker->take(&segment, walker->data);
}

/* The last of the source's blind spots to begin before now, or NULL. */
static const struct blind_spot *last_blind_spot(const struct walker *walker)
{
	const struct blind_spot *spots = walker->store->blind_spots.at;
	size_t count = search_near(
		i, walker->store->blind_spots.count, 0,
		spots[i].source < walker->source ||
			(spots[i].source == walker->source && spots[i].start_ns < walker->now_ns));

	return count && spots[count - 1].source == walker->source ? &spots[count - 1] : NULL;
}

void walker_pass_lack(struct walker *walker, int64_t start_ns, enum lack lack, uint32_t work)
{
	const struct blind_spot *spot;

	start_ns = max_i64(start_ns, walker->start_ns);
	/* A source is also blind before its first event, where nothing was lost. */
	while (lack != LACK_TIME && start_ns < walker->now_ns && (spot = last_blind_spot(walker)) &&
	       spot->end_ns > start_ns) {
		walker_pass(walker, spot->end_ns, CAUSE_UNKNOWN, walker->lacks[lack], work);
		walker_pass(walker, max_i64(start_ns, spot->start_ns), CAUSE_UNKNOWN,
			    walker->lacks[LACK_EVENTS], NONE);
	}
	walker_pass(walker, start_ns, CAUSE_UNKNOWN, walker->lacks[lack], work);
}

size_t walker_count_begun(struct walker *walker, struct span_order timeline, uint32_t cursor)
{
	walker->cursors[cursor] = timeline_count_before(walker->store, timeline, walker->now_ns,
							walker->cursors[cursor]);
	return walker->cursors[cursor];
}

const struct span *walker_last_begun(struct walker *walker, struct span_order timeline,
				     uint32_t cursor)
{
	size_t count = walker_count_begun(walker, timeline, cursor);

	return count ? &walker->store->spans.at[timeline.at[count - 1]] : NULL;
}

bool walk_collective(struct walker *walker, uint32_t part)
{
	const struct store *store = walker->store;
	uint32_t last = store_origin_of(store, part, EDGE_COLLECTIVE);

	if (last == NONE || !store_spans_of(store, last).count)
		return false;
	walker_pass(walker, store_work_extent(store, last).start_ns, CAUSE_COMMUNICATION,
		    work_collective_name(store, &store->works.at[part]), part);
	release(walker);
	walker->place = place_of_work(store, last);
	return true;
}

/* This is left to the first walk, which may be on a thread of its own. */
static void study_store(struct walker *walker)
{
	const struct store *store = walker->store;

	sharing_study(&walker->sharing);
	walker->launched = xcalloc(store->works.count, sizeof(*walker->launched));
	vec_for_each(edge, &store->edges)
		if (edge->kind == EDGE_SUBMIT)
			walker->launched[edge->from] = edge->to + 1;
}

struct segment walker_gap(const struct walker *walker, struct extent gap)
{
	return (struct segment){ gap,  CAUSE_UNKNOWN, walker->lacks[LACK_TIME], NONE, NONE,
				 NONE, true };
}

void walk_path(struct walker *walker, struct place place, struct extent stretch, segment_fn *take,
	       void *data)
{
	size_t still_moves = 0;

	if (!walker->launched)
		study_store(walker);
	walker->place = place;
	walker->source = NONE;
	walker->now_ns = stretch.end_ns;
	walker->start_ns = stretch.start_ns;
	walker->take = take;
	walker->data = data;
	walker->launch = NONE;
	walker->woken_count = 0;
	while (walker->now_ns > walker->start_ns) {
		int64_t before_ns = walker->now_ns;

		if (still_moves > MOST_STILL_MOVES)
			walker_pass_unknown(walker, INT64_MIN, LACK_DEPENDENCY);
		else if (walker->place.work != NONE)
			walk_work(walker);
		else if (walker->place.thread != NONE)
			walk_thread(walker);
		else
			walk_process(walker);
		still_moves = walker->now_ns < before_ns ? 0 : still_moves + 1;
	}
	release(walker);
}
