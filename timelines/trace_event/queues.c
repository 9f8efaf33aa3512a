/*
 * onetrace and cliloader. They have no categories: a queue is known by a tid that no thread could
 * have, and a command finds its call by args.id.
 */
#include "timelines/trace_event/trace.h"
#include "timelines/unitrace/inferred.h"
#include "timelines/unitrace/twins.h"

static const struct {
	const char *suffix;
	enum phase phase;
} stages[] = {
	{ " (Appended)", PHASE_QUEUED },   { " (Queued)", PHASE_QUEUED },
	{ " (Submitted)", PHASE_READY },   { " (Executed)", PHASE_EXECUTE },
	{ " (Execution)", PHASE_EXECUTE },
};

struct early_times {
	int64_t queued_ns;
	int64_t submit_ns;
};

/* Where a command's phases are slices of their own. */
struct staged {
	struct map by_id;
	VEC(struct early_times) times;
};

static bool is_on_queue(const struct trace_record *record)
{
	uint64_t ignored;

	return record_is_whole_slice(record) && record->category == CATEGORY_NONE &&
	       scan_decimal(record->tid.at, &ignored) != text_end(record->tid);
}

const struct dialect *recognise_queues(const struct trace_record *record)
{
	if (record->kind == RECORD_METADATA)
		return text_equal(record->name.text, TEXT("start_time")) ? &onetrace_dialect
		       : text_starts_with(record->name.text, TEXT("clintercept_"))
			       ? &cliloader_dialect
			       : NULL;
	if (!is_on_queue(record) || !(record->flags & RECORD_HAS_ID) || !is_digit(*record->tid.at))
		return NULL;
	return text_starts_with(record->tid, TEXT("0x")) ? &onetrace_dialect : &cliloader_dialect;
}

static struct early_times *times_of(struct trace *trace, uint32_t track, uint64_t id)
{
	struct staged *staged = trace_state(trace, sizeof(*staged));
	uint32_t *index = map_put(&staged->by_id, map_key(track, (uint32_t)id));

	if (*index == NONE) {
		*index = staged->times.count;
		*vec_push(&staged->times) = (struct early_times){ UNKNOWN, UNKNOWN };
	}
	return &staged->times.at[*index];
}

/* A command's stages share its track and id, and the one that executes is written last. */
static bool take(struct trace *trace, const struct trace_record *record)
{
	struct text name = record->name.text;
	struct device_command *command;
	struct early_times *times;
	struct slice slice;
	size_t i = 0;

	if (!is_on_queue(record))
		return false;
	slice = trace_slice(trace, record, trace_track_of(trace, record));
	while (i < ARRAY_SIZE(stages) && !text_ends_with(name, text_of(stages[i].suffix)))
		i++;
	if (i == ARRAY_SIZE(stages))
		return trace_add_command(trace, record, slice);
	times = times_of(trace, slice.lane, record->id);
	if (stages[i].phase != PHASE_EXECUTE) {
		*(stages[i].phase == PHASE_QUEUED ? &times->queued_ns : &times->submit_ns) =
			slice.flags & START_UNSIGNED ? UNKNOWN : slice.start_ns;
		return true;
	}
	name.length -= strlen(stages[i].suffix);
	slice.name = names_add(&trace->store->names, name);
	command = trace_add_command(trace, record, slice);
	command->queued_ns = times->queued_ns;
	command->submit_ns = times->submit_ns;
	return true;
}

/* What is known of all the queues of a file. */
struct queues {
	struct map titles; /* by group and tid */
	name_t device;	   /* for a queue whose title does not say */
};

/* cliloader's title for a queue ends with the type of its device. */
static name_t device_of(struct store *store, name_t title, name_t otherwise)
{
	const char *type = strstr(store_string(store, title), "(CL_DEVICE_TYPE_");

	if (!type)
		return otherwise;
	return store_name(store, strstr(type, "_GPU")	? "GPU"
				 : strstr(type, "_CPU") ? "CPU"
							: "accelerator");
}

/* onetrace does not say what an OpenCL device is, and Level Zero's are GPUs. */
static struct queues survey_queues(struct trace *trace)
{
	struct store *store = trace->store;
	struct queues queues = { .device = store_name(store, "GPU") };
	name_t unknown = store_name(store, OPENCL_DEVICE);
	bool has_opencl = false, has_level_zero = false;
	name_t named = 0;

	vec_for_each(track, &trace->tracks) {
		name_t device = device_of(store, track->name, 0);

		*map_put(&queues.titles, map_key(track->group, track->tid)) = track->name;
		if (device)
			named = named && named != device ? unknown : device;
	}
	vec_for_each(call, &trace->dump.calls) {
		has_opencl |= !strncmp(store_string(store, call->name), "cl", 2);
		has_level_zero |= !strncmp(store_string(store, call->name), "ze", 2);
	}
	if (named || (has_opencl && !has_level_zero))
		queues.device = named ? named : unknown;
	return queues;
}

/*
 * In staged mode a tid is `id.queue`, and onetrace's id may have a dot of its own. cliloader then
 * still gives the title of queue N to the tid `N.1`.
 */
static struct lane queue_lane(struct trace *trace, const struct queues *queues,
			      const struct trace_track *track)
{
	struct store *store = trace->store;
	const char *tid = store_string(store, track->tid), *queue = NULL;
	struct lane lane = { .engine = track->name,
			     .context = is_digit(*tid) ? track->tid : store_name(store, "all"),
			     .process = trace_process_of(trace, track->group) };

	if (trace->state && is_digit(*tid))
		queue = strstr(tid, ".0x") ? strstr(tid, ".0x") : strrchr(tid, '.');
	if (queue) {
		name_t titled = names_printf(&store->names, "%s.1", queue + 1);
		uint32_t title = map_get(&queues->titles, map_key(track->group, titled));

		lane.context = store_name(store, queue + 1);
		lane.engine = title == NONE ? 0 : title;
	}
	lane.device = device_of(store, lane.engine, queues->device);
	lane.is_in_order = !strncmp(store_string(store, lane.engine), "IOQ ", 4);
	if (!lane.engine)
		lane.engine = is_digit(*tid) ? names_printf(&store->names, "queue %s",
							    store_string(store, lane.context))
					     : lane.context;
	return lane;
}

static void link_by_id(struct trace *trace)
{
	vec_for_each(command, &trace->dump.commands) {
		uint32_t group = trace->tracks.at[command->slice.lane].group;
		uint64_t id = command->id;

		if (command->id_kind == ID_NAME)
			scan_decimal(store_string(trace->store, (name_t)command->id), &id);
		if (command->id_kind != ID_NONE)
			command->submitter =
				map_get(&trace->call_by_id, map_key(group, (uint32_t)id));
		if (command->submitter != NONE && command->submit_ns == UNKNOWN &&
		    !trace->dump.calls.at[command->submitter].flags)
			command->submit_ns = trace->dump.calls.at[command->submitter].start_ns;
	}
}

static void prepare(const struct build *build, struct trace *trace)
{
	struct queues queues = survey_queues(trace);
	name_t gpu = store_name(trace->store, "GPU");
	struct source *source;

	if (trace_is_on_epoch(trace))
		trace->dump.clock = CLOCK_KIND_EPOCH;
	source = dump_add_source(build, &trace->dump);
	vec_for_each(track, &trace->tracks) {
		struct lane lane =
			track->is_device
				? queue_lane(trace, &queues, track)
				: trace_thread_lane(track, trace_process_of(trace, track->group));

		source->capabilities.may_be_no_gpu |= track->is_device && lane.device != gpu;
		*vec_push(&trace->dump.lanes) = lane;
	}
	map_free(&queues.titles);
	link_by_id(trace);
}

static void link(struct trace *trace)
{
	infer_order(trace->store, &trace->dump);
	infer_waits(trace->store, &trace->dump);
}

static void release(void *state)
{
	struct staged *staged = state;

	map_free(&staged->by_id);
	vec_free(&staged->times);
}

const struct dialect onetrace_dialect = {
	FORMAT_ONETRACE_JSON, "onetrace", true, take, prepare, link, .release = release,
};

const struct dialect cliloader_dialect = {
	FORMAT_CLILOADER_JSON, "cliloader", false, take, prepare, link, .release = release,
};
