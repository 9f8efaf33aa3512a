/* The pids and tids of a trace-event file, and the processes that they stand for. */
#include "base/units.h"
#include "timelines/trace_event/trace.h"

/* No machine has been up for this long, and no wall clock is behind it. */
#define EPOCH_THRESHOLD_NS (NS_PER_S * 60 * 60 * 24 * 365 * 20)

uint32_t trace_group_of(struct trace *trace, name_t pid)
{
	uint32_t *group = map_put(&trace->group_by_pid, pid);

	if (*group == NONE || trace->groups.at[*group].is_superseded) {
		*group = trace->groups.count;
		*vec_push(&trace->groups) =
			(struct track_group){ .pid = pid, .process = NONE, .host = NONE };
	}
	return *group;
}

uint32_t trace_add_track(struct trace *trace, uint64_t hash, name_t pid, name_t tid)
{
	struct trace_track added = { hash, trace_group_of(trace, pid), tid, .open = NONE };

	*map_put(&trace->track_by_hash, hash) = trace->tracks.count;
	*vec_push(&trace->tracks) = added;
	return trace->tracks.count - 1;
}

uint32_t trace_track_by(struct trace *trace, const struct trace_record *record, uint64_t hash)
{
	uint32_t track = map_get(&trace->track_by_hash, hash);

	if (track == NONE || trace->groups.at[trace->tracks.at[track].group].is_superseded) {
		struct names *names = &trace->store->names;
		struct track_group *group;

		track = trace_add_track(trace, hash, names_add(names, record->pid),
					names_add(names, record->tid));
		group = &trace->groups.at[trace->tracks.at[track].group];
		group->is_named_last |= !group->name && record->kind != RECORD_METADATA;
	}
	return track;
}

int64_t trace_number(const struct trace *trace, name_t name)
{
	uint64_t number;

	return name && !*scan_decimal(store_string(trace->store, name), &number) &&
			       number <= INT64_MAX
		       ? (int64_t)number
		       : UNKNOWN;
}

bool trace_is_on_epoch(const struct trace *trace)
{
	const struct dump *dump = &trace->dump;

	return (dump->start_ns != UNKNOWN ? dump->start_ns
		: dump->calls.count	  ? dump->calls.at->start_ns
					  : dump->commands.at->slice.start_ns) > EPOCH_THRESHOLD_NS;
}

uint32_t trace_process_of(struct trace *trace, uint32_t index)
{
	struct track_group *group = &trace->groups.at[index];
	int64_t pid = trace_number(trace, group->pid);
	struct process process = { group->name ? group->name : group->pid, pid, UNKNOWN };

	if (group->process != NONE)
		return group->process;
	if (!group->name && pid != UNKNOWN)
		process = dump_name_process(trace->store, pid, UNKNOWN, TEXT(""));
	/* Without a host's name, the same pid in another file may be another process. */
	process.is_private = true;
	return group->process = store_process(trace->store, trace->dump.source, process);
}
