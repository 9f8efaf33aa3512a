/* unitrace. Devices, engines and owners exist only inside the names of its tracks. */
#include "timelines/trace_event/unitrace.h"
#include "timelines/unitrace/inferred.h"
#include "timelines/unitrace/twins.h"

/* Device pids count down from 2^32 - 1, in a block of this size for each rank or pid. */
#define PIDS_PER_OWNER 32
/* Epoch times are passed through a double. */
#define EPOCH_ROUNDING_NS 250

struct naming {
	struct store *store;
	struct trace *trace;
	struct map processes;	  /* by name */
	struct map host_by_owner; /* the groups of HOST records */
	struct map host_by_tid;
	uint32_t only_host; /* the one group with a HOST record or host threads, or NONE */
};

/* Reads `[RANK n ]<kind>hostname>`, leaving the rest in @name. @rank is UNKNOWN if absent. */
static bool parse_group_name(struct text *name, struct text kind, int64_t *rank, struct text *host)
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

const struct dialect *recognise_unitrace(const struct trace_record *record)
{
	struct text name =
		record->kind == RECORD_METADATA ? record_text(record, TEXT("name")) : TEXT("");
	struct text host;
	int64_t rank;

	return record->category == CATEGORY_GPU_OP || record->kind == RECORD_SUBMIT_FLOW ||
			       record->kind == RECORD_WAIT_FLOW ||
			       parse_group_name(&name, TEXT("HOST<"), &rank, &host) ||
			       parse_group_name(&name, TEXT("DEVICE<"), &rank, &host)
		       ? &unitrace_dialect
		       : NULL;
}

/* The time of a HOST record is the tool's start. Tracks are named when its buffer is drained. */
static bool take_name(struct trace *trace, const struct trace_record *record)
{
	struct names *names = &trace->store->names;
	struct dump *dump = &trace->dump;
	struct text name = record_text(record, TEXT("name")), rest = name, host;
	bool is_process = text_equal(record->name.text, TEXT("process_name"));
	int64_t rank;
	bool is_host = is_process && parse_group_name(&rest, TEXT("HOST<"), &rank, &host);
	bool is_device = is_process && parse_group_name(&rest, TEXT("DEVICE<"), &rank, &host);

	if (record->flags & RECORD_HAS_TIME && !record->time_flags) {
		if (is_host && (dump->start_ns == UNKNOWN || record->time_ns < dump->start_ns))
			dump->start_ns = record->time_ns;
		if (is_device || text_equal(record->name.text, TEXT("thread_name")))
			dump->drained_ns = max_i64(dump->drained_ns, record->time_ns);
	}
	if (is_host || is_device)
		unitrace_name_group(trace, names_add(names, record->pid), names_add(names, name),
				    is_host, rank);
	return is_host || is_device;
}

static bool take(struct trace *trace, const struct trace_record *record)
{
	struct unitrace *unitrace = trace_state(trace, sizeof(*unitrace));

	if (record->kind == RECORD_SUBMIT_FLOW || record->kind == RECORD_WAIT_FLOW) {
		struct host_end end = { record->time_ns, record->id, record->owner,
					trace_track_of(trace, record) };

		if (!(record->flags & RECORD_HAS_TIME))
			trace->counts[RECORD_DAMAGED]++;
		else if (!record->time_flags)
			*vec_push(&unitrace->flows[record->kind == RECORD_WAIT_FLOW]) = end;
		return true;
	}
	if (record->category == CATEGORY_GPU_OP && record_is_whole_slice(record))
		return trace_add_command(trace, record,
					 trace_slice(trace, record, trace_track_of(trace, record)));
	return record->kind == RECORD_METADATA && take_name(trace, record);
}

/* A device whose HOST record is missing may know a rank but no pid, and is the same process. */
static uint32_t named_process(struct naming *naming, int64_t pid, int64_t rank, struct text host)
{
	struct process named;
	uint32_t *process;

	if (pid == UNKNOWN && rank == UNKNOWN)
		return NONE;
	named = dump_name_process(naming->store, pid, rank, host);
	process = map_put(&naming->processes, named.name);
	if (*process == NONE)
		*process = store_process(naming->store, naming->trace->dump.source, named);
	return *process;
}

static uint32_t process_of(struct naming *naming, uint32_t index)
{
	const struct track_group *group = &naming->trace->groups.at[index];
	struct text name = names_text(&naming->store->names, group->name), host;
	int64_t rank;

	if (!parse_group_name(&name, TEXT("HOST<"), &rank, &host))
		return trace_process_of(naming->trace, index);
	return named_process(naming, trace_number(naming->trace, group->pid), rank, host);
}

static void index_hosts(struct naming *naming)
{
	const struct trace *trace = naming->trace;
	struct map hosts = { 0 };

	vec_for_each(group, &trace->groups) {
		struct text name = names_text(&naming->store->names, group->name), host;
		int64_t rank;

		if (!parse_group_name(&name, TEXT("HOST<"), &rank, &host))
			continue;
		naming->only_host = group - trace->groups.at;
		map_put(&hosts, naming->only_host);
		*map_put(&naming->host_by_owner,
			 (uint64_t)(rank != UNKNOWN ? rank : trace_number(trace, group->pid))) =
			naming->only_host;
	}
	vec_for_each(track, &trace->tracks) {
		if (track->is_device || track->name)
			continue;
		*map_put(&naming->host_by_tid, track->tid) = track->group;
		if (!unitrace_of(trace)->host_count) {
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

static struct lane device_lane(struct naming *naming, struct trace_track *track)
{
	struct store *store = naming->store;
	const struct track_group *group = &naming->trace->groups.at[track->group];
	struct text device = names_text(&store->names, group->name), host = TEXT("");
	struct text engine = names_text(&store->names, track->name);
	name_t thread = take_thread(store, &engine);
	int64_t rank = UNKNOWN;
	struct lane lane = { .is_physical =
				     parse_group_name(&device, TEXT("DEVICE<"), &rank, &host) };
	uint32_t owner = naming->only_host;

	track->owner = rank != UNKNOWN ? (uint32_t)rank
				       : ~(uint32_t)trace_number(naming->trace, group->pid) /
						 PIDS_PER_OWNER;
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
	if (unitrace_of(naming->trace)->owners_repeat)
		owner = track->owner = group->host;
	if (owner == NONE)
		owner = map_get(&naming->host_by_owner, track->owner);
	if (owner == NONE)
		owner = map_get(&naming->host_by_tid, thread);
	lane.process = owner != NONE ? process_of(naming, owner)
				     : named_process(naming, UNKNOWN, rank, host);
	finding_count(store, FINDING_MISSING_NAMES, !track->name || !group->name);
	return lane;
}

static void prepare(const struct build *build, struct trace *trace)
{
	struct naming naming = { trace->store, trace, .only_host = NONE };
	struct dump *dump = &trace->dump;

	if (trace_is_on_epoch(trace)) {
		dump->clock = CLOCK_KIND_EPOCH;
		dump->rounding_ns = EPOCH_ROUNDING_NS;
	} else if (unitrace_of(trace)->host_count) {
		dump->clock = CLOCK_KIND_RAW;
	}
	dump_add_source(build, dump);
	index_hosts(&naming);
	vec_for_each(track, &trace->tracks)
		*vec_push(&dump->lanes) =
			track->is_device
				? device_lane(&naming, track)
				: trace_thread_lane(track, process_of(&naming, track->group));
	map_free(&naming.processes);
	map_free(&naming.host_by_owner);
	map_free(&naming.host_by_tid);
	unitrace_link_flows(build, trace);
}

static void link(struct trace *trace)
{
	infer_communication(trace->store, &trace->dump);
	infer_waits(trace->store, &trace->dump);
}

static void release(void *state)
{
	struct unitrace *unitrace = state;

	vec_free(&unitrace->flows[LINK_SUBMIT]);
	vec_free(&unitrace->flows[LINK_WAIT]);
}

const struct dialect unitrace_dialect = {
	FORMAT_UNITRACE_JSON, "unitrace", false, take, prepare, link, .release = release,
};
