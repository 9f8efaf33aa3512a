/* What can be said of xe's jobs only once all events are in: where they ran, and how they ended. */
#include "timelines/kernel/xe.h"

#define MOST_ENGINES_WIDE 8

static void apply_endings(const struct xe *xe, struct capture *capture)
{
	/* An error signals the fence of a job that may never have run. */
	vec_for_each(ending, &xe->endings) {
		struct request *request = &capture->requests.at[ending->request];

		if (ending->kind == ENDING_TIMEOUT || request->signal_ns < ending->time_ns)
			continue;
		request->is_long_running = ending->kind == ENDING_LONG_RUNNING;
		request->bound_ns = request->is_long_running
					    ? NEVER
					    : min_i64(request->bound_ns, ending->time_ns);
		request->signal_ns = NEVER;
	}
	/* A job that hung, or that its owner abandoned, held the engine until the driver took it
	 * off. */
	vec_for_each(ending, &xe->endings) {
		struct request *request = &capture->requests.at[ending->request];

		if (ending->kind == ENDING_TIMEOUT && request->signal_ns > ending->time_ns) {
			request->signal_ns = ending->time_ns;
			request->bound_ns = NEVER;
		}
	}
}

/* For a queue with no events of its own. @gts_by_class has those of the queues that have some. */
static struct engine_id engine_by_fence_name(const struct xe *xe, const struct map *gts_by_class,
					     const struct timeline *timeline, uint32_t index)
{
	uint32_t named = map_get(&xe->engines_by_context, (uint32_t)timeline->id);
	struct engine_id id = { .device = timeline->device,
				.class = named == NONE ? CLASS_OTHER : named >> 16,
				.instance = named == NONE ? VIRTUAL_INSTANCE : (uint16_t)named,
				.gt = map_get(&xe->gts_by_timeline, index),
				.is_xe = true };

	if (id.gt == NONE)
		id.gt = map_get(gts_by_class, map_key(id.device, id.class));
	if (id.gt == NONE)
		id.gt = 0;
	return id;
}

/*
 * A fence is named after the first engine that its queue may use, and media drivers let theirs use
 * any. So where queues with one video engine's name were in flight together, that engine is no more
 * than a guess. Adds such engines to @contested.
 */
static void find_contested(const struct capture *capture, const bool *is_by_name,
			   struct map *contested)
{
	struct in_flight {
		int64_t until_ns;
		uint32_t timeline;
	} *engines = xcalloc(capture->engines.count, sizeof(*engines));
	keyed_vec order = { 0 };

	vec_for_each(request, &capture->requests)
		if (is_by_name[request->timeline] && request->handed_ns != NEVER &&
		    request->signal_ns != NEVER)
			keyed_add(&order, request->handed_ns, request - capture->requests.at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		const struct request *request = &capture->requests.at[item->index];
		uint32_t engine = capture->timelines.at[request->timeline].engine;

		if (item->key < engines[engine].until_ns &&
		    request->timeline != engines[engine].timeline)
			*map_put(contested, engine) = true;
		if (request->signal_ns > engines[engine].until_ns)
			engines[engine] =
				(struct in_flight){ request->signal_ns, request->timeline };
	}
	vec_free(&order);
	free(engines);
}

static void name_engines(struct xe *xe, struct capture *capture)
{
	bool *is_by_name = xcalloc(capture->timelines.count, sizeof(*is_by_name));
	struct map gts_by_class = { 0 }, contested = { 0 };

	vec_for_each(engine, &capture->engines)
		if (engine->id.is_xe)
			*map_put(&gts_by_class, map_key(engine->id.device, engine->id.class)) =
				engine->id.gt;
	for (uint32_t i = 0; i < capture->timelines.count; i++) {
		struct timeline *timeline = &capture->timelines.at[i];
		struct engine_id id;

		if (!timeline->is_xe || timeline->engine != NONE)
			continue;
		id = engine_by_fence_name(xe, &gts_by_class, timeline, i);
		timeline->engine = capture_engine(capture, id);
		is_by_name[i] = id.class == CLASS_VIDEO || id.class == CLASS_ENHANCE;
		xe->doubts_engines |= id.class == CLASS_OTHER;
	}
	find_contested(capture, is_by_name, &contested);
	for (uint32_t i = 0; i < capture->timelines.count; i++) {
		struct timeline *timeline = &capture->timelines.at[i];
		struct engine_id id;

		if (!is_by_name[i] || map_get(&contested, timeline->engine) == NONE)
			continue;
		id = capture->engines.at[timeline->engine].id;
		id.instance = VIRTUAL_INSTANCE;
		timeline->engine = capture_engine(capture, id);
		xe->doubts_engines = true;
	}
	map_free(&gts_by_class);
	map_free(&contested);
	free(is_by_name);
}

static uint32_t engine_after(struct capture *capture, uint32_t engine, uint32_t distance)
{
	struct engine_id id = capture->engines.at[engine].id;

	if (id.instance != VIRTUAL_INSTANCE)
		id.instance += distance;
	return capture_engine(capture, id);
}

/* Makes a timeline with @id and copies of the requests of timeline @index. Returns the new one. */
static uint32_t copy_timeline(struct capture *capture, uint32_t index, uint64_t id)
{
	uint32_t copy = capture_timeline(capture, capture->timelines.at[index].device, id);
	const struct timeline *original = &capture->timelines.at[index];

	capture->timelines.at[copy].is_xe = true;
	capture->timelines.at[copy].guc_id = original->guc_id;
	capture->timelines.at[copy].owner = original->owner;
	vec_for_each(member, &original->members) {
		uint32_t request = capture_request(capture, copy, (uint32_t)member->key);

		capture->requests.at[request] = capture->requests.at[member->index];
		capture->requests.at[request].timeline = copy;
	}
	return copy;
}

/*
 * A job of a wide queue has a batch and a fence on each of several neighbouring engines, which the
 * firmware schedules as one. It becomes a request on each, as on i915. The fences' contexts are
 * consecutive, and the timeline so far is named by the last.
 */
static void widen(struct jobs *jobs, struct capture *capture, uint32_t index, uint32_t width)
{
	uint32_t first_engine = capture->timelines.at[index].engine;

	for (uint32_t i = 0; i + 1 < width; i++) {
		uint64_t id = capture->timelines.at[index].id - (width - 1 - i);
		uint32_t copy;

		if (timeline_is_unnamed(&capture->timelines.at[index]) ||
		    map_get(&capture->timeline_index, (uint32_t)id) != NONE)
			id = jobs_unnamed_context(jobs);
		copy = copy_timeline(capture, index, id);
		capture->timelines.at[copy].engine = engine_after(capture, first_engine, i);
	}
	capture->timelines.at[index].engine = engine_after(capture, first_engine, width - 1);
}

void xe_settle(struct xe *xe, struct jobs *jobs, struct capture *capture)
{
	apply_endings(xe, capture);
	if (jobs->has_xe_events)
		name_engines(xe, capture);
	for (uint32_t i = 0, count = capture->timelines.count; i < count; i++) {
		uint32_t width = map_get(&xe->widths_by_timeline, i);

		if (width > 1 && width <= MOST_ENGINES_WIDE)
			widen(jobs, capture, i, width);
	}
	vec_for_each(timeline, &capture->timelines) {
		if (!timeline->is_xe)
			continue;
		vec_for_each(member, &timeline->members)
			capture->requests.at[member->index].engine = timeline->engine;
	}
}

void xe_report(const struct xe *xe, const struct jobs *jobs, const struct capture *capture)
{
	const struct {
		bool is_missing;
		const char *event;
		const char *loss;
	} events[] = {
		{ !has_kind(capture->seen, REQUEST_ADD), "xe_sched_job_exec", "whose each job is" },
		{ !has_kind(capture->seen, REQUEST_SUBMIT), "xe_sched_job_run",
		  "when a job could start" },
		{ !has_kind(capture->seen, REQUEST_FENCE_SIGNAL), "xe_hw_fence_signal",
		  "when a job ends" },
		{ xe->doubts_engines && !xe->has_queue_events, "xe_exec_queue_submit",
		  "which engines a job may run on" },
	};
	struct names *names = &capture->store->names;
	name_t list = 0;

	/* One job may lack any event, and so may the tail of a trace that shows a failure. */
	if (!jobs->has_xe_events || capture->requests.count < 2 || xe->endings.count)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].is_missing)
			list = names_printf(names, "%s%sxe:%s (%s)", names_string(names, list),
					    list ? ", " : "", events[i].event, events[i].loss);
	if (list)
		finding_state(capture->store, FINDING_MISSING_EVENTS, 1, NONE,
			      "The capture lacks %s.", names_string(names, list));
}
