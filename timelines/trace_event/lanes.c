/* Devices, engines and owners exist only inside the names of a trace-event file's tracks. */
#include "timelines/trace_event/trace.h"

/* Device pids count down from 2^32 - 1, in a block of this size for each rank or pid. */
#define PIDS_PER_OWNER 32

struct naming {
	struct store *store;
	struct trace *trace;
	struct map processes; /* for dump_process() */
	struct map process_by_group;
	struct map host_by_owner; /* the groups of HOST records */
	struct map host_by_tid;
	uint32_t only_host; /* the one group with a HOST record or host threads, or NONE */
};

bool trace_parse_group_name(struct text *name, struct text kind, int64_t *rank, struct text *host)
{
	struct text rest = *name;
	uint64_t number = 0;
	bool ranked = text_skip(&rest, TEXT("RANK "));
	const char *close;

	if (ranked)
		rest = text_trim(text_between(scan_decimal(rest.at, &number), text_end(rest)));
	if (!text_skip(&rest, kind) || !(close = memchr(rest.at, '>', rest.length)))
		return false;
	*rank = ranked ? (int64_t)(uint32_t)number : UNKNOWN;
	*host = text_between(rest.at, close);
	*name = text_between(close + 1, text_end(rest));
	return true;
}

static int64_t number_of(const struct store *store, name_t name)
{
	uint64_t number;

	return name && !*scan_decimal(store_string(store, name), &number) && number <= INT64_MAX
		       ? (int64_t)number
		       : UNKNOWN;
}

static uint32_t process_of(struct naming *naming, uint32_t index)
{
	struct store *store = naming->store;
	const struct track_group *group = &naming->trace->groups.at[index];
	struct text name = names_text(&store->names, group->name), host = TEXT("");
	int64_t pid = number_of(store, group->pid), rank = UNKNOWN;
	uint32_t *process = map_put(&naming->process_by_group, index);

	if (*process != NONE)
		return *process;
	if (trace_parse_group_name(&name, TEXT("HOST<"), &rank, &host) ||
	    (!group->name && pid != UNKNOWN))
		*process = dump_process(store, &naming->processes, pid, rank, host);
	else
		*process = store_add_process(
			store,
			(struct process){ group->name ? group->name : group->pid, pid, UNKNOWN });
	return *process;
}

static void index_hosts(struct naming *naming)
{
	const struct trace *trace = naming->trace;
	struct map hosts = { 0 };

	vec_for_each(group, &trace->groups) {
		struct text name = names_text(&naming->store->names, group->name), host;
		int64_t rank;

		if (!trace_parse_group_name(&name, TEXT("HOST<"), &rank, &host))
			continue;
		naming->only_host = group - trace->groups.at;
		map_put(&hosts, naming->only_host);
		*map_put(
			&naming->host_by_owner,
			(uint64_t)(rank != UNKNOWN ? rank : number_of(naming->store, group->pid))) =
			naming->only_host;
	}
	vec_for_each(track, &trace->tracks) {
		if (track->is_device || track->name)
			continue;
		*map_put(&naming->host_by_tid, track->tid) = track->group;
		if (!trace->host_count) {
			naming->only_host = track->group;
			map_put(&hosts, track->group);
		}
	}
	if (hosts.count != 1)
		naming->only_host = NONE;
	map_free(&hosts);
}

/* Takes "Thread 5000 " off a track's name, and returns the number. */
static name_t take_thread(struct store *store, struct text *name)
{
	struct text tid;

	if (!text_skip(name, TEXT("Thread ")))
		return 0;
	tid = (struct text){ name->at, strcspn(name->at, " ") };
	*name = text_trim(text_between(text_end(tid), text_end(*name)));
	return names_add(&store->names, tid);
}

/* `[model] 0:0:2:0 #0` becomes `model 0:0:2:0 #0 on host`. */
static name_t device_name(struct store *store, struct text rest, struct text host, int64_t rank)
{
	const char *close = *rest.at == '[' ? memrchr(rest.at, ']', rest.length) : NULL;
	struct text product = close ? text_between(rest.at + 1, close) : TEXT("");
	name_t name = names_printf(&store->names, "%.*s%s on %.*s", (int)product.length, product.at,
				   close ? close + 1 : rest.at, (int)host.length, host.at);

	/* An affinity mask renumbers tiles, so equal names in two ranks need not be one tile. */
	if (rank != UNKNOWN)
		name = names_printf(&store->names, "rank %u: %s", (unsigned int)rank,
				    store_string(store, name));
	return name;
}

static struct lane unitrace_lane(struct naming *naming, struct trace_track *track)
{
	struct store *store = naming->store;
	const struct track_group *group = &naming->trace->groups.at[track->group];
	struct text device = names_text(&store->names, group->name), host = TEXT("");
	struct text engine = names_text(&store->names, track->name);
	name_t thread = take_thread(store, &engine);
	int64_t rank = UNKNOWN;
	struct lane lane = { .is_physical = trace_parse_group_name(&device, TEXT("DEVICE<"), &rank,
								   &host) };
	uint32_t owner = naming->only_host;

	track->owner = rank != UNKNOWN ? (uint32_t)rank
				       : ~(uint32_t)number_of(store, group->pid) / PIDS_PER_OWNER;
	if (lane.is_physical)
		lane.device = device_name(store, device, host, rank);
	else
		lane.device = group->name ? group->name
					  : names_printf(&store->names, "device %s",
							 store_string(store, group->pid));
	lane.engine = engine.length ? names_add(&store->names, engine)
				    : names_printf(&store->names, "track %s",
						   store_string(store, track->tid));
	/* An OpenCL track's thread is the one that saw the completion; its queue is the owner. */
	lane.context = text_skip(&engine, TEXT("CL Queue<"))
			       ? names_add(&store->names,
					   (struct text){ engine.at, strcspn(engine.at, ">") })
		       : thread ? thread
				: store_name(store, "all");
	if (lane.context == thread)
		lane.label = names_printf(&store->names, "Commands of thread %s",
					  store_string(store, thread));
	if (naming->trace->owners_repeat)
		owner = track->owner = group->host;
	if (owner == NONE)
		owner = map_get(&naming->host_by_owner, track->owner);
	if (owner == NONE)
		owner = map_get(&naming->host_by_tid, thread);
	lane.process = owner != NONE ? process_of(naming, owner)
				     : dump_process(store, &naming->processes, UNKNOWN, rank, host);
	finding_count(store, FINDING_MISSING_NAMES, !track->name || !group->name);
	return lane;
}

/* In staged mode a tid is `id.queue`, and onetrace's id may have a dot of its own. */
static struct lane queue_lane(struct naming *naming, const struct trace_track *track)
{
	struct store *store = naming->store;
	const char *tid = store_string(store, track->tid), *queue = NULL;
	struct lane lane = { store_name(store, "GPU"), .context = track->tid,
			     .process = process_of(naming, track->group) };

	if (naming->trace->stages.count && is_digit(*tid))
		queue = strstr(tid, ".0x") ? strstr(tid, ".0x") : strrchr(tid, '.');
	if (queue)
		lane.context = store_name(store, queue + 1);
	if (!is_digit(*tid))
		lane.context = store_name(store, "all");
	if (track->name)
		lane.engine = track->name;
	else
		lane.engine = is_digit(*tid) ? names_printf(&store->names, "queue %s",
							    store_string(store, lane.context))
					     : lane.context;
	return lane;
}

static struct lane thread_lane(struct naming *naming, const struct trace_track *track)
{
	return (struct lane){ .context = track->tid,
			      .label = track->name,
			      .process = process_of(naming, track->group) };
}

void trace_make_lanes(struct store *store, struct trace *trace)
{
	struct naming naming = { store, trace, .only_host = NONE };

	index_hosts(&naming);
	vec_for_each(track, &trace->tracks)
		*vec_push(&trace->dump.lanes) = !track->is_device ? thread_lane(&naming, track)
						: trace->dialect == DIALECT_UNITRACE
							? unitrace_lane(&naming, track)
							: queue_lane(&naming, track);
	map_free(&naming.processes);
	map_free(&naming.process_by_group);
	map_free(&naming.host_by_owner);
	map_free(&naming.host_by_tid);
}
