/*
 * Which call launched each command of a PyTorch profile, and what each wait was for. Correlation
 * ids count the runtime's calls, so they also say which of two calls came first.
 */
#include "base/search.h"
#include "timelines/trace_event/kineto.h"

static const union argument_value *slice_argument(struct trace *trace, enum work_kind kind,
						  size_t index, uint32_t key)
{
	const struct work holder = { .arguments = *dump_arguments(trace->store, &trace->dump, kind,
								  index) };

	return work_argument(trace->store, &holder, key);
}

/* A driver call has the correlation of the runtime call around it, which is the one to link. */
void kineto_index_calls(struct trace *trace)
{
	struct kineto *kineto = trace->state;
	const struct slice *calls = trace->dump.calls.at;
	size_t count = 0;

	vec_sort_by(&kineto->api_calls, correlation);
	vec_for_each(next, &kineto->api_calls) {
		struct api_call *kept = count ? &kineto->api_calls.at[count - 1] : NULL;

		if (!kept || kept->correlation != next->correlation)
			kineto->api_calls.at[count++] = *next;
		else if (next->is_runtimes &&
			 calls[next->call].duration_ns >= calls[kept->call].duration_ns)
			*kept = *next;
	}
	kineto->api_calls.count = count;
}

/* The call with @correlation, or NONE. Lookups come nearly in order, so a search beats a map. */
static uint32_t find_call(struct kineto *kineto, int64_t correlation)
{
	const struct api_call *calls = kineto->api_calls.at;
	size_t count = kineto->api_calls.count;
	size_t at = search_near(i, count, kineto->last_found, calls[i].correlation < correlation);

	kineto->last_found = at;
	return at < count && calls[at].correlation == correlation ? calls[at].call : NONE;
}

void kineto_add_host_waits(struct trace *trace)
{
	struct kineto *kineto = trace->state;

	vec_for_each(sync, &kineto->syncs) {
		uint32_t call = find_call(kineto, sync->correlation);

		if (sync->kind != SYNC_ON_HOST)
			continue;
		if (call == NONE) {
			call = trace->dump.calls.count;
			*vec_push(&trace->dump.calls) = sync->slice;
		}
		trace->dump.calls.at[call].role = ROLE_SYNC;
	}
}

void kineto_link_launches(struct trace *trace)
{
	struct kineto *kineto = trace->state;
	struct dump *dump = &trace->dump;

	vec_for_each(command, &dump->commands) {
		size_t index = command - dump->commands.at;
		const union argument_value *bytes;

		if (command->id_kind == ID_NUMBER)
			command->submitter = find_call(kineto, (int64_t)command->id);
		if (command->submitter == NONE)
			continue;
		if (command->submit_ns == UNKNOWN)
			command->submit_ns = dump->calls.at[command->submitter].start_ns;
		if (command->slice.role != ROLE_COPY && command->slice.role != ROLE_FILL)
			continue;
		bytes = slice_argument(trace, WORK_CALL, command->submitter, KEY_BYTES);
		if (bytes && !slice_argument(trace, WORK_COMMAND, index, KEY_BYTES))
			store_add_argument(trace->store,
					   dump_arguments(trace->store, dump, WORK_COMMAND, index),
					   KEY_BYTES, *bytes);
	}
}

/* Outside any operator, `External id` repeats the correlation, and may match one by chance. */
static void link_orphans(struct trace *trace)
{
	struct store *store = trace->store;
	const struct dump *dump = &trace->dump;
	uint32_t key =
		store_argument_key(store, store_name(store, "External id"), ARGUMENT_INTEGER);
	struct map operators = { 0 };
	bool is_indexed = false;

	vec_for_each(command, &dump->commands) {
		const union argument_value *id;

		if (command->submitter != NONE ||
		    !(id = work_argument(store, &store->works.at[command->work], key)) ||
		    !id->integer || (uint64_t)id->integer == command->id)
			continue;
		for (size_t i = 0; !is_indexed && i < dump->calls.count; i++) {
			const struct work *call = &store->works.at[dump->first_work + i];
			const union argument_value *own = work_argument(store, call, key);

			if (own && !work_is_api_call(call))
				*map_put(&operators, own->integer) = dump->first_work + i;
		}
		is_indexed = true;
		store_add_edge(store, EDGE_SUBMIT, map_get(&operators, id->integer), command->work,
			       QUALITY_ESTIMATED);
	}
	map_free(&operators);
}

/* The commands of each track in the order of their launches, and those of a graph by start. */
struct streams {
	struct trace *trace;
	keyed_vec *launches;
	struct map by_number; /* tracks, by the device's pid and the stream */
	VEC(uint32_t) tracks;
};

static struct streams index_streams(struct trace *trace)
{
	const struct device_command *commands = trace->dump.commands.at;
	struct streams streams = { trace, xcalloc(trace->dump.lanes.count, sizeof(keyed_vec)) };

	for (size_t i = 0; i < trace->dump.commands.count; i++)
		if (commands[i].id_kind == ID_NUMBER)
			keyed_add(&streams.launches[commands[i].slice.lane],
				  commands[i].slice.start_ns, i);
	vec_for_each(track, &trace->tracks) {
		uint32_t index = track - trace->tracks.at;
		keyed_vec *launches = &streams.launches[index];

		if (!launches->count)
			continue;
		keyed_sort(launches);
		vec_for_each(item, launches)
			item->key = (int64_t)commands[item->index].id;
		keyed_sort(launches);
		*vec_push(&streams.tracks) = index;
		*map_put(&streams.by_number, map_key(trace->groups.at[track->group].pid,
						     (uint32_t)trace_number(trace, track->tid))) =
			index;
	}
	return streams;
}

static uint32_t track_of(const struct streams *streams, name_t device, int64_t stream)
{
	return stream < 0 ? NONE : map_get(&streams->by_number, map_key(device, (uint32_t)stream));
}

/* The command launched on @track last before the call @correlation, or first after it; or NULL. */
static const struct device_command *launched_near(const struct streams *streams, uint32_t track,
						  int64_t correlation, bool after)
{
	const keyed_vec *launches;
	size_t position;

	if (track == NONE || correlation < 0)
		return NULL;
	launches = &streams->launches[track];
	position = keyed_search(launches, correlation) - !after;
	return position < launches->count
		       ? &streams->trace->dump.commands.at[launches->at[position].index]
		       : NULL;
}

/* A poll of an event is recorded as a wait is, even if the work had not ended. */
static void add_wait(const struct streams *streams, const struct device_command *command,
		     uint32_t call, enum quality quality)
{
	const struct dump *dump = &streams->trace->dump;
	struct store *store = streams->trace->store;

	if (command && call != NONE &&
	    (store->works.at[dump->first_work + call].role == ROLE_SYNC ||
	     slice_end_ns(&command->slice) <= slice_end_ns(&dump->calls.at[call])))
		store_add_edge(store, EDGE_WAIT, command->work, dump->first_work + call, quality);
}

/* Of all the streams of a device, the one that ended last is the one that the call waited for. */
static const struct device_command *last_on_device(const struct streams *streams,
						   const struct sync *sync)
{
	const struct trace *trace = streams->trace;
	const struct device_command *last = NULL;

	vec_for_each(track, &streams->tracks) {
		const struct device_command *command =
			launched_near(streams, *track, sync->correlation, false);

		if (command &&
		    trace->groups.at[trace->tracks.at[*track].group].pid == sync->device &&
		    (!last || slice_end_ns(&command->slice) > slice_end_ns(&last->slice)))
			last = command;
	}
	return last;
}

static void link_sync(const struct streams *streams, const struct sync *sync)
{
	uint32_t call = find_call(streams->trace->state, sync->correlation);
	uint32_t own = track_of(streams, sync->device, sync->stream);
	uint32_t awaited = track_of(streams, sync->device, sync->awaited_stream);
	/* Until 2023 the event's own call is not named, and is at most this late. */
	bool is_named = sync->awaited_record != UNKNOWN;
	enum quality quality = is_named ? QUALITY_MEASURED : QUALITY_ESTIMATED;
	const struct device_command *event = launched_near(
		streams, awaited, is_named ? sync->awaited_record : sync->correlation, false);
	const struct device_command *next = launched_near(streams, own, sync->correlation, true);

	if (sync->kind == SYNC_STREAM)
		add_wait(streams, launched_near(streams, own, sync->correlation, false), call,
			 QUALITY_MEASURED);
	else if (sync->kind == SYNC_DEVICE)
		add_wait(streams, last_on_device(streams, sync), call, QUALITY_MEASURED);
	else if (sync->kind == SYNC_EVENT)
		add_wait(streams, event, call, quality);
	else if (sync->kind == SYNC_STREAM_WAITS && event && next && own != awaited &&
		 (is_named || slice_end_ns(&event->slice) <= next->slice.start_ns))
		store_add_edge(streams->trace->store, EDGE_DEPENDENCY, event->work, next->work,
			       quality);
}

void kineto_link_syncs(struct trace *trace)
{
	const struct kineto *kineto = trace->state;
	struct streams streams;

	link_orphans(trace);
	if (!kineto->syncs.count)
		return;
	streams = index_streams(trace);
	vec_for_each(sync, &kineto->syncs)
		link_sync(&streams, sync);
	for (size_t i = 0; i < trace->dump.lanes.count; i++)
		vec_free(&streams.launches[i]);
	free(streams.launches);
	map_free(&streams.by_number);
	vec_free(&streams.tracks);
}
