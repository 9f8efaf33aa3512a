#include "timelines/kernel/lanes.h"

#include <inttypes.h>

#include "timelines/kernel/engines.h"
#include "timelines/kernel/passes.h"

/* The owner_rank of a shared timeline, above that of any evidence for one owner. */
#define OWNER_SHARED UINT8_MAX

/* Most layouts give only a thread id. */
static uint32_t process_of(struct store *store, const struct track *context,
			   const struct task *task)
{
	uint32_t id = task->pid != NONE ? task->pid : task->tid;

	return store_process(store, context->source,
			     (struct process){ task->name, id == NONE ? UNKNOWN : id, UNKNOWN,
					       .pid_is_thread_id = task->pid == NONE,
					       .is_private = context->is_private });
}

/*
 * Captures that cover the same time are of different machines or boots, whatever their names. Those
 * that --offset lays over each other cannot share an engine either.
 */
static bool overlaps_another(const struct store *store, uint32_t index)
{
	const struct source *source = &store->sources.at[index];

	for (const struct source *other = store->sources.at; other < source; other++)
		if (other->timebase == source->timebase &&
		    other->capabilities.has_exclusive_engines &&
		    extent_length_ns(
			    extent_overlap(extent_moved(other->recorded, other->offset_ns),
					   extent_moved(source->recorded, source->offset_ns))))
			return true;
	return false;
}

static uint32_t add_thread(struct store *store, struct task *task, uint32_t source,
			   uint32_t process)
{
	struct track thread = track_named(TRACK_THREAD, source, process, task->name);

	thread.label = task->name;
	if (task->tid != NONE) {
		thread.name = names_printf(&store->names, "%u", task->tid);
		thread.label = names_printf(&store->names, "%s[%u]",
					    store_string(store, task->name), task->tid);
	}
	task->track = store_track(store, thread);
	return task->track;
}

uint32_t lanes_thread(struct capture *capture, uint32_t index, const struct timeline *timeline,
		      bool submits)
{
	struct store *store = capture->store;
	struct task *task = &capture->tasks.at[index];
	const struct track *context = &store->tracks.at[timeline->store_index];
	uint32_t process = context->process;

	if (task->track != NONE)
		return task->track;
	if (submits ? timeline->owner_rank == OWNER_SHARED
		    : task->name != track_process_name(store, context))
		process = process_of(store, context, task);
	return add_thread(store, task, context->source, process);
}

static bool has_private_names(const struct capture *capture)
{
	return capture->store->tracks.at[capture->timelines.at[0].store_index].is_private;
}

uint32_t lanes_track(struct capture *capture, struct track track)
{
	track.is_private = has_private_names(capture);
	return store_track(capture->store, track);
}

uint32_t lanes_task(struct capture *capture, uint32_t index, uint32_t source)
{
	struct task *task = &capture->tasks.at[index];
	const struct track owner = { .source = source, .is_private = has_private_names(capture) };

	if (task->track != NONE)
		return task->track;
	return add_thread(capture->store, task, source, process_of(capture->store, &owner, task));
}

void lanes_series(struct store *store, uint32_t source, name_t name, const char *unit,
		  const struct point *points, size_t count)
{
	keyed_vec order = { 0 };

	store_add_series(store, source, name, unit);
	for (size_t i = 0; i < count; i++)
		keyed_add(&order, points[i].time_ns, i);
	keyed_sort(&order);
	vec_for_each(item, &order)
		*vec_push(&vec_last(&store->series)->points) = points[item->index];
	vec_free(&order);
}

void pass_emit_lanes(struct capture *capture, uint32_t source)
{
	struct store *store = capture->store;
	bool is_private = overlaps_another(store, source);

	engines_emit(capture, source, is_private);
	vec_for_each(timeline, &capture->timelines) {
		struct track context =
			track_named(TRACK_CONTEXT, source, NONE,
				    names_printf(&store->names, "%" PRIu64, timeline->id));

		context.is_private = is_private;
		if (timeline_is_unnamed(timeline))
			context.name = names_printf(&store->names, "guc%u", timeline->guc_id);
		if (timeline->owner != NONE)
			context.process =
				process_of(store, &context, &capture->tasks.at[timeline->owner]);
		/* A guc_id, or an id that is in use already, does not identify a context. */
		timeline->store_index = timeline_is_unnamed(timeline) || timeline->same_id != NONE
						? store_add_track(store, context)
						: store_track(store, context);
	}
}

void lanes_share(struct capture *capture, uint32_t index)
{
	struct timeline *timeline = &capture->timelines.at[index];

	if (timeline->owner_rank != OWNER_SHARED)
		timeline->owner =
			capture_task(capture, &(struct kernel_task){ TEXT("[xe]"), NONE, NONE });
	timeline->owner_rank = OWNER_SHARED;
}

void lanes_give_shared(struct capture *capture, uint32_t first_work)
{
	struct store *store = capture->store;

	vec_for_each(timeline, &capture->timelines) {
		for (uint32_t i = 0; timeline->owner_rank == OWNER_SHARED && i < timeline->count;
		     i++) {
			uint32_t request = capture->sequence[timeline->first + i];
			uint32_t task = capture->requests.at[request].submitter;
			struct track context = store->tracks.at[timeline->store_index];

			if (task == NONE)
				continue;
			context.process = process_of(store, &context, &capture->tasks.at[task]);
			store->works.at[first_work + request].track = store_track(store, context);
		}
	}
}
