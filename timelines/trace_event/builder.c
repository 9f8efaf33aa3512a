/* Finds out which tool wrote a trace-event file, and has its dialect build it. */
#include "timelines/trace_event/trace.h"

static const struct dialect *(*const recognisers[])(const struct trace_record *) = {
	recognise_export,
	recognise_unitrace,
	recognise_kineto,
	recognise_queues,
};

static void state_findings(const struct build *build, const struct trace *trace, bool has_slices)
{
	struct store *store = build->store;
	const int64_t *counts = trace->counts;

	finding_state(store, FINDING_CUT_INPUT, counts[RECORD_CUT], NONE,
		      "%s ends in the middle of a record.", build->path);
	if (!trace->dialect->leaves_array_open)
		finding_state(store, FINDING_CUT_INPUT, counts[RECORD_UNCLOSED], NONE,
			      "%s ends before its closing bracket.", build->path);
	finding_state(
		store, FINDING_UNREAD_TRACE, counts[RECORD_UNREAD] && !has_slices, NONE,
		"%s has a JSON trace below more than 64 KiB of other text, which was not read.",
		build->path);
	finding_count(store, FINDING_UNREADABLE_RECORDS, counts[RECORD_DAMAGED]);
	finding_count(store, FINDING_IRREGULAR_JSON,
		      counts[RECORD_STRAY_COMMA] + trace->irregular_names);
	finding_count(store, FINDING_SKIPPED_EVENTS,
		      counts[RECORD_OTHER] + counts[RECORD_SUBMIT_FLOW] + counts[RECORD_WAIT_FLOW]);
	finding_count(store, FINDING_UNPAIRED_RECORDS, trace->unpaired);
}

static bool has_slices(const struct trace *trace)
{
	return trace->dump.calls.count || trace->dump.commands.count;
}

static int finish(struct build *build, void *state)
{
	struct trace *trace = state;
	const struct dialect *dialect = trace->dialect;

	state_findings(build, trace, has_slices(trace));
	trace->dump.format = dialect->format;
	trace->dump.variant = dialect->variant;
	if (dialect->build)
		return dialect->build(build, trace);
	if (!has_slices(trace))
		return 0;
	dialect->prepare(build, trace);
	dump_commit(build, &trace->dump);
	if (dialect->link)
		dialect->link(trace);
	finding_count(build->store, FINDING_SKIPPED_EVENTS, trace_link_flows(trace));
	return 0;
}

static void release(void *state)
{
	struct trace *trace = state;

	if (trace->state)
		trace->dialect->release(trace->state);
	free(trace->state);
	dump_free(&trace->dump);
	vec_free(&trace->groups);
	vec_free(&trace->tracks);
	vec_free(&trace->flows);
	vec_free(&trace->openings);
	map_free(&trace->group_by_pid);
	map_free(&trace->track_by_hash);
	map_free(&trace->call_by_id);
}

static void begin(const struct build *build, struct trace *trace)
{
	*trace = (struct trace){ build->store, build, .dialect = &generic_dialect };
	dump_init(&trace->dump, "", CLOCK_KIND_NONE);
}

/* Files that were joined with cat are read as they would be apart. */
static int begin_document(struct build *build, struct trace *trace)
{
	int status = finish(build, trace);

	release(trace);
	begin(build, trace);
	return status;
}

static void recognise(struct trace *trace, const struct trace_record *record)
{
	const struct dialect *dialect = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(recognisers) && !dialect; i++)
		dialect = recognisers[i](record);
	if (dialect)
		trace->dialect = dialect;
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	const struct trace_record *records = events;
	struct trace *trace = state;

	if (!trace->dialect)
		begin(build, trace);
	for (const struct trace_record *record = records; record < records + count; record++) {
		if (records + count - record > FETCH_AHEAD)
			map_prefetch(&build->store->names.by_hash, record[FETCH_AHEAD].name.hash);
		if (record->kind == RECORD_DOCUMENT && begin_document(build, trace))
			return -1;
		if (record->kind >= RECORD_DOCUMENT) {
			trace->counts[record->kind]++;
			continue;
		}
		trace->irregular_names += !!(record->flags & RECORD_NAME_IRREGULAR);
		if (trace->dialect == &generic_dialect)
			recognise(trace, record);
		if (!trace->dialect->take || !trace->dialect->take(trace, record))
			trace_take(trace, record);
	}
	return 0;
}

const struct builder trace_builder = { sizeof(struct trace_record), sizeof(struct trace), add,
				       finish, release };
