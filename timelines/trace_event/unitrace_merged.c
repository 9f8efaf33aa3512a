/* The files of a merged unitrace dump may use the same pids, and are kept apart. */
#include "timelines/trace_event/unitrace.h"

/* Points @index to the last file's own track, if an earlier file's names closed its group. */
static void move_to_last_file(struct trace *trace, uint32_t *index)
{
	struct trace_track track = trace->tracks.at[*index];
	struct track_group *group = &trace->groups.at[track.group];
	uint32_t current = map_get(&trace->track_by_hash, track.hash);
	name_t pid = group->pid;

	if (!group->is_named_last || !group->name || group->file == unitrace_of(trace)->host_count)
		return;
	group->is_superseded = true;
	if (*index >= unitrace_of(trace)->at_previous_host.tracks && !track.name)
		trace->tracks.at[*index].group = trace_group_of(trace, pid);
	else
		*index = current != *index ? current
					   : trace_add_track(trace, track.hash, pid, track.tid);
	trace->tracks.at[*index].is_device |= track.is_device;
	trace->groups.at[trace->tracks.at[*index].group].is_named_last = true;
}

/* Up to 2.1.2 names come last, so a file's records are in before its pids are seen to repeat. */
static void split_last_file(struct trace *trace)
{
	struct unitrace *unitrace = unitrace_of(trace);
	const struct trace_position *from = &unitrace->at_previous_host;
	struct dump *dump = &trace->dump;

	for (size_t i = from->calls; i < dump->calls.count; i++)
		move_to_last_file(trace, &dump->calls.at[i].lane);
	for (size_t i = from->commands; i < dump->commands.count; i++)
		move_to_last_file(trace, &dump->commands.at[i].slice.lane);
	for (size_t i = from->marks; i < dump->marks.count; i++)
		move_to_last_file(trace, &dump->marks.at[i].track);
	for (size_t end = 0; end < LINK_ENDS; end++)
		for (size_t i = from->flows[end]; i < unitrace->flows[end].count; i++)
			move_to_last_file(trace, &unitrace->flows[end].at[i].track);
	unitrace->at_last_host.tracks = trace->tracks.count;
	unitrace->split_file = unitrace->host_count;
}

static void note_host(struct trace *trace)
{
	struct unitrace *unitrace = unitrace_of(trace);
	const struct dump *dump = &trace->dump;

	unitrace->host_count++;
	unitrace->at_previous_host = unitrace->at_last_host;
	unitrace->at_last_host = (struct trace_position){
		trace->tracks.count,
		dump->calls.count,
		dump->commands.count,
		dump->marks.count,
		{ unitrace->flows[LINK_SUBMIT].count, unitrace->flows[LINK_WAIT].count },
	};
}

void unitrace_name_group(struct trace *trace, name_t pid, name_t name, bool is_host, int64_t rank)
{
	struct unitrace *unitrace = unitrace_of(trace);
	uint32_t index = trace_group_of(trace, pid);
	struct track_group *group = &trace->groups.at[index];

	if (is_host)
		note_host(trace);
	if (group->name && (group->name != name || group->file != unitrace->host_count)) {
		group->is_superseded = true;
		unitrace->owners_repeat |= rank == UNKNOWN && unitrace->host_count > 1;
		if (unitrace->host_count > 1 && unitrace->split_file != unitrace->host_count)
			split_last_file(trace);
		index = trace_group_of(trace, pid);
		group = &trace->groups.at[index];
	}
	if (is_host)
		unitrace->last_host = index;
	group->name = name;
	group->file = unitrace->host_count;
	group->host = unitrace->host_count ? unitrace->last_host : NONE;
}
