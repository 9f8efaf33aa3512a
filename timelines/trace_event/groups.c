/* Groups and tracks. The files of a merged dump may use the same pids, and are kept apart. */
#include "timelines/trace_event/trace.h"

uint32_t trace_group_of(struct trace *trace, name_t pid)
{
	uint32_t *group = map_put(&trace->group_by_pid, pid);

	if (*group == NONE || trace->groups.at[*group].is_superseded) {
		*group = trace->groups.count;
		*vec_push(&trace->groups) = (struct track_group){ .pid = pid, .host = NONE };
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

/* Points @index to the last file's own track, if its group was closed by an earlier file's names.
 */
static void move_to_last_file(struct trace *trace, uint32_t *index)
{
	struct trace_track track = trace->tracks.at[*index];
	struct track_group *group = &trace->groups.at[track.group];
	uint32_t current = map_get(&trace->track_by_hash, track.hash);
	name_t pid = group->pid;

	if (!group->is_named_last || !group->name || group->file == trace->host_count)
		return;
	group->is_superseded = true;
	if (*index >= trace->at_previous_host.tracks && !track.name)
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
	const struct trace_position *from = &trace->at_previous_host;
	struct dump *dump = &trace->dump;

	for (size_t i = from->calls; i < dump->calls.count; i++)
		move_to_last_file(trace, &dump->calls.at[i].lane);
	for (size_t i = from->commands; i < dump->commands.count; i++)
		move_to_last_file(trace, &dump->commands.at[i].slice.lane);
	for (size_t i = from->marks; i < dump->marks.count; i++)
		move_to_last_file(trace, &dump->marks.at[i].track);
	for (size_t end = 0; end < LINK_ENDS; end++)
		for (size_t i = from->flows[end]; i < trace->flows[end].count; i++)
			move_to_last_file(trace, &trace->flows[end].at[i].track);
	trace->at_last_host.tracks = trace->tracks.count;
	trace->split_file = trace->host_count;
}

static void note_host(struct trace *trace)
{
	const struct dump *dump = &trace->dump;

	trace->host_count++;
	trace->at_previous_host = trace->at_last_host;
	trace->at_last_host = (struct trace_position){
		trace->tracks.count,
		dump->calls.count,
		dump->commands.count,
		dump->marks.count,
		{ trace->flows[LINK_SUBMIT].count, trace->flows[LINK_WAIT].count },
	};
}

void trace_name_group(struct trace *trace, name_t pid, name_t name, bool is_host, int64_t rank)
{
	uint32_t index = trace_group_of(trace, pid);
	struct track_group *group = &trace->groups.at[index];

	if (is_host)
		note_host(trace);
	if (group->name && (group->name != name || group->file != trace->host_count)) {
		group->is_superseded = true;
		trace->owners_repeat |= rank == UNKNOWN && trace->host_count > 1;
		if (trace->host_count > 1 && trace->split_file != trace->host_count)
			split_last_file(trace);
		index = trace_group_of(trace, pid);
		group = &trace->groups.at[index];
	}
	if (is_host)
		trace->last_host = index;
	group->name = name;
	group->file = trace->host_count;
	group->host = trace->host_count ? trace->last_host : NONE;
}
