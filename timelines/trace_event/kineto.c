/* PyTorch's profiles. Each is one process, with its devices and their streams or queues. */
#include "timelines/trace_event/kineto.h"

#include <inttypes.h>

#include "timelines/unitrace/inferred.h"

/* Adds the base to every time. XPU's older `appended` and `submitted` have it already. */
static void add_base(struct trace *trace, int64_t base_ns)
{
	struct dump *dump = &trace->dump;

	vec_for_each(call, &dump->calls)
		call->start_ns = add_saturating(call->start_ns, base_ns);
	vec_for_each(mark, &dump->marks)
		mark->time_ns = add_saturating(mark->time_ns, base_ns);
	vec_for_each(flow, &trace->flows)
		flow->time_ns = add_saturating(flow->time_ns, base_ns);
	vec_for_each(command, &dump->commands) {
		int64_t *times_ns[] = { &command->queued_ns, &command->submit_ns };

		command->slice.start_ns = add_saturating(command->slice.start_ns, base_ns);
		for (size_t i = 0; i < ARRAY_SIZE(times_ns); i++) {
			if (*times_ns[i] > 0 && *times_ns[i] < base_ns)
				*times_ns[i] = add_saturating(*times_ns[i], base_ns);
			/* A cut file may have lost its base, and a time before the base is 0. */
			if (*times_ns[i] <= 0 || *times_ns[i] / 2 > command->slice.start_ns)
				*times_ns[i] = UNKNOWN;
		}
	}
}

/* Commands have their device's index for a pid, so only calls can tell the process's. */
static uint32_t add_process(struct trace *trace)
{
	const struct kineto *kineto = trace->state;
	int64_t pid = UNKNOWN;
	struct process process;

	for (size_t i = 0; i < trace->dump.calls.count && pid == UNKNOWN; i++) {
		const struct trace_track *track = &trace->tracks.at[trace->dump.calls.at[i].lane];

		pid = trace_number(trace, trace->groups.at[track->group].pid);
	}
	if (pid == UNKNOWN && kineto->rank == UNKNOWN)
		return NONE;
	process = dump_name_process(trace->store, pid, kineto->rank,
				    names_text(&trace->store->names, kineto->host));
	return store_process(trace->store, trace->dump.source, process);
}

/* Every rank counts its devices from 0, so the name says whose it is. */
static name_t device_name(struct trace *trace, uint32_t process, const char *label, int64_t index)
{
	const struct kineto *kineto = trace->state;
	struct store *store = trace->store;
	uint32_t model = map_get(&kineto->models, index);

	return names_printf(
		&store->names, "%s%s%s%s%s",
		process == NONE ? "" : store_string(store, store->processes.at[process].name),
		process == NONE ? "" : ": ", label, model == NONE ? "" : " ",
		model == NONE ? "" : store_string(store, model));
}

static struct lane device_lane(struct trace *trace, const struct trace_track *track,
			       uint32_t process)
{
	const struct kineto *kineto = trace->state;
	struct names *names = &trace->store->names;
	name_t pid = trace->groups.at[track->group].pid;
	name_t label = names_printf(names, "%s %s", kineto->has_accelerator ? "device" : "GPU",
				    names_string(names, pid));
	name_t queue =
		trace_number(trace, track->tid) == UNKNOWN
			? track->tid
			: names_printf(names, "%s %s", kineto_is_xpu(kineto) ? "queue" : "stream",
				       names_string(names, track->tid));

	return (struct lane){
		device_name(trace, process, names_string(names, label), trace_number(trace, pid)),
		queue ? queue : label, queue, .process = process, .is_in_order = true
	};
}

/* Overhead and XPU's waits have the pid -1. Any other pid is another process, merged in. */
static struct lane host_lane(struct trace *trace, const struct trace_track *track, uint32_t process)
{
	int64_t pid = trace_number(trace, trace->groups.at[track->group].pid);

	if (pid != UNKNOWN && (process == NONE || pid != trace->store->processes.at[process].pid))
		process = trace_process_of(trace, track->group);
	return trace_thread_lane(track, process);
}

static void add_memory_series(struct trace *trace, uint32_t process)
{
	const struct kineto *kineto = trace->state;
	struct store *store = trace->store;
	struct map by_device = { 0 };
	keyed_vec order = { 0 };

	vec_for_each(allocation, &kineto->allocations)
		keyed_add(&order, allocation->time_ns, allocation - kineto->allocations.at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		const struct allocation *allocation = &kineto->allocations.at[item->index];
		uint32_t *series = map_put(&by_device, allocation->device);

		if (*series == NONE) {
			char *label =
				allocation->device == NONE
					? xstrdup("CPU memory")
					: xasprintf("GPU %" PRIu32 " memory", allocation->device);

			*series = store_add_series(store, trace->dump.source,
						   device_name(trace, process, label, UNKNOWN),
						   "MiB");
			free(label);
		}
		*vec_push(&store->series.at[*series].points) =
			(struct point){ add_saturating(item->key, kineto->base_ns),
					(double)allocation->total_bytes / (1 << 20) };
	}
	map_free(&by_device);
	vec_free(&order);
}

static void prepare(const struct build *build, struct trace *trace)
{
	struct kineto *kineto = trace->state;
	struct dump *dump = &trace->dump;
	struct source *source;
	uint32_t process;

	kineto_index_calls(trace);
	kineto_add_host_waits(trace);
	add_base(trace, kineto->base_ns);
	dump->clock = trace_is_on_epoch(trace) ? CLOCK_KIND_EPOCH : CLOCK_KIND_RAW;
	dump->is_trusted = true;
	source = dump_add_source(build, dump);
	if (kineto->toolkit)
		source->variant =
			names_printf(&trace->store->names, "PyTorch, %s", kineto->toolkit);
	source->capabilities.may_be_no_gpu = kineto->has_accelerator;
	if (!extent_is_empty(kineto->recorded))
		source->recorded =
			(struct extent){ add_saturating(kineto->recorded.start_ns, kineto->base_ns),
					 add_saturating(kineto->recorded.end_ns, kineto->base_ns) };
	process = add_process(trace);
	vec_for_each(track, &trace->tracks)
		*vec_push(&dump->lanes) = track->is_device ? device_lane(trace, track, process)
							   : host_lane(trace, track, process);
	add_memory_series(trace, process);
	kineto_link_launches(trace);
}

/* NCCL's kernels are known by name, and the others that c10d launches only pack their data. */
static void link(struct trace *trace)
{
	kineto_link_syncs(trace);
	if (kineto_is_xpu(trace->state))
		infer_communication(trace->store, &trace->dump);
	infer_order(trace->store, &trace->dump);
	infer_waits(trace->store, &trace->dump);
}

static void release(void *state)
{
	struct kineto *kineto = state;

	map_free(&kineto->models);
	map_free(&kineto->keys.by_hash);
	vec_free(&kineto->keys.keys);
	vec_free(&kineto->api_calls);
	vec_free(&kineto->syncs);
	vec_free(&kineto->allocations);
}

const struct dialect kineto_dialect = {
	"pytorch-json", "PyTorch", false, kineto_take, prepare, link, .release = release,
};
