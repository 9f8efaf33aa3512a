/*
 * Follows the handles in result lines, and gives each Level Zero context its lanes: one for each
 * command list and queue, and one for the lives of each kind of object. Drivers reuse addresses,
 * so a handle stands for the newest object that was given it.
 */
#include <inttypes.h>

#include "base/units.h"
#include "timelines/loader/memory.h"

struct object {
	uint64_t size;
	name_t id;	  /* the handle in hexadecimal */
	name_t kernel;	  /* its name, if it is one */
	uint32_t owner;	  /* its context, among the owners */
	uint32_t lane;	  /* for the work that is added to it, or NONE */
	uint32_t made;	  /* the call; NONE if that is not in the log, or if its life is over */
	uint32_t span;	  /* of its life */
	uint32_t awaited; /* the latest work that was added to it or that signals it, or NONE */
	uint8_t kind;
};

struct owner {
	name_t id;    /* its handle */
	name_t title; /* short, since lanes have little room */
	uint32_t lanes[OBJECT_KIND_COUNT];
};

struct tracker {
	struct log *log;
	struct store *store;
	struct run *run;
	VEC(struct object) objects;
	VEC(struct owner) owners;
	struct memory memory;
	struct map object_by_handle[OBJECT_KIND_COUNT];
	struct map owner_by_handle;
	struct map size_names;
	uint32_t named_owners;
	keyed_vec lane_order;
	name_t nouns[OBJECT_KIND_COUNT];
};

static name_t hexadecimal(struct tracker *tracker, uint64_t handle)
{
	return names_printf(&tracker->store->names, "0x%" PRIx64, handle);
}

/* Handle 0 stands for the contexts that the log does not name. */
static uint32_t owner_of_handle(struct tracker *tracker, uint64_t handle)
{
	uint32_t *index = map_put(&tracker->owner_by_handle, handle);
	struct owner *owner;

	if (*index != NONE)
		return *index;
	*index = tracker->owners.count;
	owner = vec_push(&tracker->owners);
	owner->id = handle ? hexadecimal(tracker, handle) : store_name(tracker->store, "unknown");
	owner->title =
		handle ? names_printf(&tracker->store->names, "ctx %u", ++tracker->named_owners)
		       : store_name(tracker->store, "ctx ?");
	for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		owner->lanes[kind] = NONE;
	return *index;
}

/* The address holds until the next call. */
static struct object *object_at(struct tracker *tracker, enum object_kind kind, uint64_t handle)
{
	uint32_t *index = map_put(&tracker->object_by_handle[kind], handle);

	if (*index == NONE) {
		*index = tracker->objects.count;
		*vec_push(&tracker->objects) = (struct object){
			.id = hexadecimal(tracker, handle),
			.owner = owner_of_handle(tracker, 0),
			.lane = NONE,
			.made = NONE,
			.awaited = NONE,
			.kind = kind,
		};
	}
	return &tracker->objects.at[*index];
}

static const struct object *find_object(const struct tracker *tracker, enum object_kind kind,
					uint64_t handle)
{
	uint32_t index = map_get(&tracker->object_by_handle[kind], handle);

	return index == NONE ? NULL : &tracker->objects.at[index];
}

static uint32_t owner_of_new(struct tracker *tracker, const struct api *api,
			     const struct arguments *arguments)
{
	enum object_kind parent_kind = api->parent ? api->parent : OBJECT_CONTEXT;
	const struct object *parent = find_object(tracker, parent_kind, arguments->subject);

	if (api->kind == OBJECT_CONTEXT)
		return owner_of_handle(tracker, arguments->object);
	if (parent)
		return parent->owner;
	return owner_of_handle(tracker, parent_kind == OBJECT_CONTEXT ? arguments->subject : 0);
}

/* A context's lanes go together: its own life, its lists and queues, then its other objects. */
static uint32_t add_lane(struct tracker *tracker, uint32_t owner, unsigned int rank, name_t id,
			 name_t label)
{
	struct track track =
		track_named(TRACK_OBJECT, tracker->log->source, tracker->run->process, id);

	track.label = label;
	keyed_add(&tracker->lane_order, (int64_t)map_key(owner, rank), tracker->lane_order.count);
	return store_add_track(tracker->store, track);
}

static uint32_t lane_of_lives(struct tracker *tracker, const struct object *object)
{
	struct owner *owner = &tracker->owners.at[object->owner];
	struct store *store = tracker->store;

	if (owner->lanes[object->kind] == NONE) {
		name_t title = object->kind == OBJECT_CONTEXT
				       ? owner->title
				       : names_printf(&store->names, "%s: %s",
						      store_string(store, owner->title),
						      object_table[object->kind].plural);

		owner->lanes[object->kind] =
			add_lane(tracker, object->owner, 2 * object->kind, owner->id, title);
	}
	return owner->lanes[object->kind];
}

static name_t size_name(struct tracker *tracker, uint64_t size)
{
	uint32_t *name;

	if (!size)
		return 0;
	name = map_put(&tracker->size_names, size);
	if (*name == NONE)
		*name = store_name(tracker->store, units_bytes((double)size).text);
	return *name;
}

static void change_memory(struct tracker *tracker, const struct object *object, int64_t time_ns,
			  int sign)
{
	memory_change(&tracker->memory, tracker->run->calls.at[object->made].api,
		      tracker->owners.at[object->owner].title, time_ns,
		      sign * (double)object->size);
}

/* @quality says whether @end_ns is when the object was destroyed, or only a bound. */
static void end_life(struct tracker *tracker, struct object *object, int64_t end_ns,
		     enum quality quality)
{
	struct span *span = &tracker->store->spans.at[object->span];

	if (tracker->run->calls.at[object->made].flags & CALL_UNTIMED)
		return;
	span->end_ns = max_i64(span->start_ns, end_ns);
	span->quality = quality;
	span->flags = 0;
}

static void destroy(struct tracker *tracker, struct object *object, int64_t time_ns,
		    enum quality quality)
{
	if (object->made == NONE)
		return;
	time_ns = max_i64(time_ns, tracker->store->spans.at[object->span].start_ns);
	end_life(tracker, object, time_ns, quality);
	change_memory(tracker, object, time_ns, -1);
	object->made = NONE;
}

/* Those of the call's own work, which have its place in the log too. */
static uint32_t arguments_of(const struct store *store, const struct call *call,
			     const struct arguments *arguments)
{
	return call_is_counted(call) ? store->works.at[call->work].arguments : arguments->list;
}

/* The newest work needs @object, so could not begin before the call that made it. */
static void link_to_creation(struct tracker *tracker, const struct object *object)
{
	if (object && object->made != NONE)
		store_add_edge(tracker->store, EDGE_DEPENDENCY,
			       tracker->run->calls.at[object->made].work,
			       tracker->store->works.count - 1, QUALITY_MEASURED);
}

static void create(struct tracker *tracker, const struct arguments *arguments,
		   const struct call *call)
{
	const struct api *api = &api_table[call->api];
	struct store *store = tracker->store;
	uint32_t owner = owner_of_new(tracker, api, arguments);
	struct object *object = object_at(tracker, api->kind, arguments->object);
	int64_t time_ns = max_i64(call->start_ns, call->end_ns);
	struct work *work;
	struct span *span;

	/* An address that is handed out again was freed, whether or not the log shows how. */
	destroy(tracker, object, time_ns, QUALITY_INCOMPLETE);
	if (object->owner != owner)
		object->lane = NONE;
	object->owner = owner;
	object->size = arguments->size;
	object->kernel = arguments->kernel;
	object->made = call - tracker->run->calls.at;
	object->awaited = NONE;
	object->span = store->spans.count;
	change_memory(tracker, object, time_ns, 1);

	work = store_add_work(store, WORK_OTHER,
			      arguments->kernel ? arguments->kernel : tracker->nouns[api->kind],
			      lane_of_lives(tracker, object), NONE);
	work->id_kind = ID_NAME;
	work->id = object->id;
	work->detail = size_name(tracker, arguments->size);
	work->arguments = arguments_of(store, call, arguments);
	store_add_edge(store, EDGE_SUBMIT, call->work, store->works.count - 1, QUALITY_MEASURED);
	if (api->parent)
		link_to_creation(tracker, find_object(tracker, api->parent, arguments->subject));
	span = store_add_span(store, PHASE_LIFETIME, time_ns, time_ns);
	span->quality = QUALITY_INCOMPLETE;
	span->flags = SPAN_INSTANT;
}

static void submit(struct tracker *tracker, const struct arguments *arguments,
		   const struct call *call)
{
	enum object_kind kind = api_table[call->api].kind;
	struct object *target = object_at(tracker, kind, arguments->subject);
	const struct object *kernel = find_object(tracker, OBJECT_KERNEL, arguments->object);
	struct store *store = tracker->store;
	struct work *work;

	if (target->lane == NONE)
		target->lane = add_lane(
			tracker, target->owner, 2 * OBJECT_CONTEXT + 1, target->id,
			names_printf(&store->names, "%s: %s %s",
				     store_string(store, tracker->owners.at[target->owner].title),
				     kind == OBJECT_COMMAND_LIST ? "list" : "queue",
				     store_string(store, target->id)));
	work = store_add_work(store, WORK_OTHER,
			      kernel && kernel->kernel ? kernel->kernel : call->name, target->lane,
			      NONE);
	work->detail = size_name(tracker, arguments->size);
	work->arguments = arguments_of(store, call, arguments);
	store_add_edge(store, EDGE_SUBMIT, call->work, store->works.count - 1, QUALITY_MEASURED);
	link_to_creation(tracker, kernel);
	calls_add_span(store, call, PHASE_APPEND);
	target->awaited = store->works.count - 1;
	if (arguments->signal)
		object_at(tracker, kind == OBJECT_COMMAND_LIST ? OBJECT_EVENT : OBJECT_FENCE,
			  arguments->signal)
			->awaited = store->works.count - 1;
}

static void act_on_subject(struct tracker *tracker, const struct arguments *arguments,
			   const struct call *call)
{
	const struct api *api = &api_table[call->api];
	uint32_t index = map_get(&tracker->object_by_handle[api->kind], arguments->subject);

	if (api->role == API_SUBMIT)
		submit(tracker, arguments, call);
	else if (index != NONE && api->role == API_RESET)
		tracker->objects.at[index].awaited = NONE;
	else if (index != NONE)
		store_add_edge(tracker->store, EDGE_WAIT, tracker->objects.at[index].awaited,
			       call->work, QUALITY_MEASURED);
}

/* Returns whether the line had the handle that it should. */
static bool apply(struct tracker *tracker, const struct use *use)
{
	const struct call *call = &tracker->run->calls.at[use->call];
	const struct arguments *arguments = call_arguments(tracker->log, call);
	const struct api *api = &api_table[call->api];

	if (!run_uses_style(tracker->run, call->style))
		return true;
	if (api->role != API_CREATE && api->role != API_DESTROY) {
		if (arguments->subject)
			act_on_subject(tracker, arguments, call);
		return true;
	}
	if (!arguments->object)
		return false;
	if (api->role == API_CREATE)
		create(tracker, arguments, call);
	else
		destroy(tracker, object_at(tracker, api->kind, arguments->object), call->start_ns,
			QUALITY_MEASURED);
	return true;
}

static void note_survivor(struct tracker *tracker, struct object *object)
{
	struct run *run = tracker->run;
	struct balance *balance = &run->balances[object->kind];
	const struct call *call = &run->calls.at[object->made];

	end_life(tracker, object, run->end_ns, QUALITY_INCOMPLETE);
	*vec_push(&run->survivors) = (struct survivor){ object->span, object->made };
	balance->creator = !balance->alive++ || balance->creator == call->name ? call->name : 0;
}

/* The lanes are the store's newest tracks, and hold its works from @first_work on. */
static void sort_lanes(struct tracker *tracker, size_t first_work)
{
	struct store *store = tracker->store;
	size_t count = tracker->lane_order.count, first = store->tracks.count - count;
	struct track *unsorted = xcalloc(count, sizeof(*unsorted));
	uint32_t *places = xcalloc(count, sizeof(*places));

	for (size_t i = 0; i < count; i++)
		unsorted[i] = store->tracks.at[first + i];
	keyed_sort(&tracker->lane_order);
	vec_for_each(lane, &tracker->lane_order) {
		places[lane->index] = first + (size_t)(lane - tracker->lane_order.at);
		store->tracks.at[places[lane->index]] = unsorted[lane->index];
	}
	for (size_t i = first_work; i < store->works.count; i++)
		store->works.at[i].track = places[store->works.at[i].track - first];
	free(unsorted);
	free(places);
}

static void tracker_free(struct tracker *tracker)
{
	for (size_t kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		map_free(&tracker->object_by_handle[kind]);
	vec_free(&tracker->objects);
	vec_free(&tracker->owners);
	vec_free(&tracker->lane_order);
	map_free(&tracker->owner_by_handle);
	map_free(&tracker->size_names);
}

bool objects_place(struct log *log, struct run *run)
{
	struct tracker tracker = { log, log->store, run };
	size_t first_work = log->store->works.count;
	keyed_vec order = { 0 };
	bool complete = run->has_successes[run->style];

	if (!run->uses.count)
		return false;
	for (size_t kind = OBJECT_NONE + 1; kind < OBJECT_KIND_COUNT; kind++)
		tracker.nouns[kind] = store_name(log->store, object_table[kind].noun);
	vec_for_each(use, &run->uses) {
		bool destroys = api_table[run->calls.at[use->call].api].role == API_DESTROY;

		keyed_add(&order, 2 * (int64_t)use->position - destroys, use - run->uses.at);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		complete &= apply(&tracker, &run->uses.at[item->index]);
	vec_free(&order);
	sort_lanes(&tracker, first_work);

	vec_for_each(object, &tracker.objects)
		if (object->made != NONE)
			note_survivor(&tracker, object);
	memory_finish(&tracker.memory, log, run);
	tracker_free(&tracker);
	return complete;
}
