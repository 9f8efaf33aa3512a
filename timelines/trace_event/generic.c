/* Any other tool's trace-event file: threads, and engines where a track is named as a GPU's. */
#include <ctype.h>

#include "timelines/trace_event/trace.h"

/* Chrome's `GPU Process` and its threads run on the CPU. */
static const char *const host_words[] = { "process", "thread", "main", "watchdog" };

static bool has_word(const char *name, const char *word, char *find(const char *, const char *))
{
	for (const char *at = name; (at = find(at, word)); at++)
		if ((at == name || !isalpha((unsigned char)at[-1])) &&
		    !isalpha((unsigned char)at[strlen(word)]))
			return true;
	return false;
}

static bool names_gpu(const struct trace *trace, name_t name)
{
	const char *string = store_string(trace->store, name);

	for (size_t i = 0; i < ARRAY_SIZE(host_words); i++)
		if (has_word(string, host_words[i], strcasestr))
			return false;
	return has_word(string, "GPU", strstr) || has_word(string, "XPU", strstr);
}

/* The name that says that all the tracks of @group are a GPU's, or 0. */
static name_t gpu_of(const struct trace *trace, const struct track_group *group)
{
	name_t name = group->name ? group->name : group->pid;

	return names_gpu(trace, name) ? name : names_gpu(trace, group->labels) ? group->labels : 0;
}

static struct lane lane_of(struct trace *trace, struct trace_track *track)
{
	name_t gpu = gpu_of(trace, &trace->groups.at[track->group]);
	name_t title = track->name ? track->name : track->tid;
	struct lane lane = trace_thread_lane(track, trace_process_of(trace, track->group));

	track->is_device = gpu || names_gpu(trace, title);
	if (track->is_device) {
		lane.device = gpu ? gpu : store_name(trace->store, "GPU");
		lane.engine = title ? title : lane.device;
	}
	return lane;
}

/* Names may come last, so the slices of engines were collected as calls. */
static void move_commands(struct trace *trace)
{
	struct dump *dump = &trace->dump;
	size_t kept = 0;

	while (dump->arguments[0].count < dump->calls.count)
		*vec_push(&dump->arguments[0]) = NONE;
	vec_for_each(slice, &dump->calls) {
		uint32_t arguments = dump->arguments[0].at[slice - dump->calls.at];

		if (trace->tracks.at[slice->lane].is_device) {
			dump_add_command(dump, *slice);
			*vec_push(&dump->arguments[1]) = arguments;
		} else {
			dump->arguments[0].at[kept] = arguments;
			dump->calls.at[kept++] = *slice;
		}
	}
	dump->calls.count = kept;
}

static void prepare(const struct build *build, struct trace *trace)
{
	struct dump *dump = &trace->dump;

	/* Chrome and systrace stamp their own events with the clock that they give ftrace. */
	if (trace_is_on_epoch(trace))
		dump->clock = CLOCK_KIND_EPOCH;
	else if (trace->counts[RECORD_SYSTEM_TRACE])
		dump->clock = CLOCK_KIND_KERNEL;
	dump_add_source(build, dump);
	vec_for_each(track, &trace->tracks)
		*vec_push(&dump->lanes) = lane_of(trace, track);
	move_commands(trace);
	dump->is_trusted = dump->commands.count;
}

const struct dialect generic_dialect = { "trace-event", "", .prepare = prepare };
