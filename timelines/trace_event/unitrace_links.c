/*
 * Joins unitrace's flows to commands by id, and to calls by thread and start. Each join is a merge
 * of two sorted lists, since a dump has them nearly in order already.
 */
#include "base/parallel.h"
#include "base/sort.h"
#include "timelines/trace_event/unitrace.h"

/* Ids are counted from 1 in each process, and never reach this. */
#define ID_BITS 36

static int64_t id_key(bool is_merged, uint32_t owner, uint64_t id)
{
	return (int64_t)((is_merged ? (uint64_t)owner << ID_BITS : 0) ^ id);
}

static uint32_t owner_of(const struct trace *trace, const struct host_end *flow)
{
	return unitrace_of(trace)->owners_repeat ? trace->tracks.at[flow->track].group
						 : flow->owner;
}

static bool has_many_owners(const struct trace *trace)
{
	for (size_t end = 0; end < LINK_ENDS; end++)
		vec_for_each(flow, &unitrace_of(trace)->flows[end])
			if (flow->owner != unitrace_of(trace)->flows[end].at->owner)
				return true;
	return unitrace_of(trace)->host_count > 1;
}

/* Rounding gives nested and neighbouring calls one start. The driver's longest is the safe one. */
static bool is_better(const struct store *store, const struct slice *call,
		      const struct slice *other)
{
	const char *name = store_string(store, call->name);
	const char *other_name = store_string(store, other->name);
	bool is_driver = !strncmp(name, "ze", 2) || !strncmp(name, "cl", 2);
	bool other_is_driver = !strncmp(other_name, "ze", 2) || !strncmp(other_name, "cl", 2);

	return is_driver != other_is_driver ? is_driver : call->duration_ns > other->duration_ns;
}

/* For each flow of one kind, the call that starts with it on its track, or NONE. */
static uint32_t *find_calls(const struct store *store, const struct trace *trace, size_t end,
			    const keyed_vec *by_start)
{
	const struct slice *calls = trace->dump.calls.at;
	const struct host_end *flows = unitrace_of(trace)->flows[end].at;
	uint32_t *found = xcalloc(unitrace_of(trace)->flows[end].count, sizeof(*found));
	uint32_t *latest = xcalloc(trace->tracks.count, sizeof(*latest)); /* a call, plus one */
	keyed_vec order = { 0 };
	size_t next = 0;

	vec_reserve(&order, unitrace_of(trace)->flows[end].count);
	for (size_t i = 0; i < unitrace_of(trace)->flows[end].count; i++)
		keyed_add(&order, flows[i].time_ns, i);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		uint32_t call;

		for (; next < by_start->count && by_start->at[next].key <= item->key; next++) {
			const struct slice *slice = &calls[by_start->at[next].index];
			uint32_t *best = &latest[slice->lane];

			if (!*best || calls[*best - 1].start_ns != slice->start_ns ||
			    is_better(store, slice, &calls[*best - 1]))
				*best = by_start->at[next].index + 1;
		}
		call = latest[flows[item->index].track] - 1;
		found[item->index] =
			call != NONE && calls[call].start_ns == item->key ? call : NONE;
	}
	vec_free(&order);
	free(latest);
	return found;
}

static void link_end(struct trace *trace, size_t end, const keyed_vec *commands,
		     const uint32_t *calls, bool is_merged)
{
	const struct host_end *flows = unitrace_of(trace)->flows[end].at;
	keyed_vec order = { 0 };
	size_t next = 0;

	vec_reserve(&order, unitrace_of(trace)->flows[end].count);
	for (size_t i = 0; i < unitrace_of(trace)->flows[end].count; i++)
		keyed_add(&order, id_key(is_merged, owner_of(trace, &flows[i]), flows[i].id), i);
	keyed_sort(&order);
	vec_for_each(item, commands) {
		struct device_command *command = &trace->dump.commands.at[item->index];

		while (next < order.count && order.at[next].key < item->key)
			next++;
		/* Merged files whose ids collide give no evidence, rather than another's. */
		if (next == order.count || order.at[next].key != item->key ||
		    (next + 1 < order.count && order.at[next + 1].key == item->key))
			continue;
		if (end == LINK_WAIT) {
			command->waiter = calls[order.at[next].index];
		} else {
			command->submitter = calls[order.at[next].index];
			command->submit_ns = flows[order.at[next].index].time_ns;
		}
	}
	vec_free(&order);
}

struct linking {
	const struct store *store;
	struct trace *trace;
	bool is_merged;
	keyed_vec calls_by_start;
	keyed_vec commands_by_id;
};

/* The two ends set different members of each command. */
static void link_one_end(size_t end, void *data)
{
	const struct linking *linking = data;
	uint32_t *calls = find_calls(linking->store, linking->trace, end, &linking->calls_by_start);

	link_end(linking->trace, end, &linking->commands_by_id, calls, linking->is_merged);
	free(calls);
	vec_free(&unitrace_of(linking->trace)->flows[end]);
}

static void sort_calls(void *data)
{
	struct linking *linking = data;
	const struct dump *dump = &linking->trace->dump;

	vec_reserve(&linking->calls_by_start, dump->calls.count);
	vec_for_each(call, &dump->calls)
		keyed_add(&linking->calls_by_start, call->start_ns, call - dump->calls.at);
	keyed_sort(&linking->calls_by_start);
}

static void sort_commands(void *data)
{
	struct linking *linking = data;
	const struct trace *trace = linking->trace;

	linking->is_merged = has_many_owners(trace);
	vec_reserve(&linking->commands_by_id, trace->dump.commands.count);
	vec_for_each(command, &trace->dump.commands)
		if (command->id_kind == ID_NUMBER)
			keyed_add(&linking->commands_by_id,
				  id_key(linking->is_merged,
					 trace->tracks.at[command->slice.lane].owner, command->id),
				  command - trace->dump.commands.at);
	keyed_sort(&linking->commands_by_id);
}

void unitrace_link_flows(const struct build *build, struct trace *trace)
{
	struct linking linking = { build->store, trace };

	parallel_tasks(TASKS(sort_commands, sort_calls), build->threads, &linking);
	parallel_for(LINK_ENDS, build->threads, link_one_end, &linking);
	vec_free(&linking.calls_by_start);
	vec_free(&linking.commands_by_id);
}
