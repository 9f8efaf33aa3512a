/* Collects the records of a trace-event file. They come in any order, so little is concluded yet.
 */
#include <jansson.h>

#include "base/units.h"
#include "timelines/trace_event/trace.h"
#include "timelines/unitrace/twins.h"

#define LONGEST_DETAIL 400
/* No machine has been up for this long, and no wall clock is behind it. */
#define EPOCH_THRESHOLD_NS (NS_PER_S * 60 * 60 * 24 * 365 * 20)
/* unitrace passes epoch times through a double. */
#define EPOCH_ROUNDING_NS 250

static const struct {
	const char *format;
	const char *variant;
} dialects[] = {
	[DIALECT_PLAIN] = { "trace-event", "" },
	[DIALECT_UNITRACE] = { FORMAT_UNITRACE_JSON, "unitrace" },
	[DIALECT_ONETRACE] = { "onetrace-json", "onetrace" },
	[DIALECT_CLILOADER] = { "cliloader-json", "cliloader" },
};

static const struct {
	const char *suffix;
	enum phase phase;
} stages[] = {
	{ " (Appended)", PHASE_QUEUED },   { " (Queued)", PHASE_QUEUED },
	{ " (Submitted)", PHASE_READY },   { " (Executed)", PHASE_EXECUTE },
	{ " (Execution)", PHASE_EXECUTE },
};

/* Backslashes that are no JSON escapes are unitrace's own, and stay. */
static name_t unescaped_name(struct store *store, struct trace *trace, struct text text)
{
	char *quoted = xasprintf("\"%.*s\"", (int)text.length, text.at);
	json_t *string = json_loads(quoted, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	name_t name;

	if (string)
		text = (struct text){ json_string_value(string), json_string_length(string) };
	name = names_add(&store->names, text);
	trace->irregular_names += !string;
	json_decref(string);
	free(quoted);
	return name;
}

static name_t name_of(struct store *store, struct trace *trace, const struct trace_record *record)
{
	if (record->flags & RECORD_NAME_ESCAPED)
		return unescaped_name(store, trace, record->name.text);
	trace->irregular_names += !!(record->flags & RECORD_NAME_UNESCAPED);
	return hashed_name(store, record->name);
}

/* The arguments without their spacing, which differs between copies of one trace. */
static name_t detail_of(struct store *store, const struct trace_record *record)
{
	char detail[LONGEST_DETAIL + sizeof("...")];
	size_t length = 0, i = 0;
	bool quoted = false;

	if (record->flags & RECORD_ARGUMENT_IS_ID)
		return 0;
	for (; i < record->argument.length && length < LONGEST_DETAIL; i++) {
		char c = record->argument.at[i];

		quoted ^= c == '"' && record->argument.at[i - 1] != '\\';
		if (quoted || (unsigned char)c > ' ')
			detail[length++] = c;
	}
	for (int dots = 0; i < record->argument.length && dots < 3; dots++)
		detail[length++] = '.';
	return length ? names_add(&store->names, (struct text){ detail, length }) : 0;
}

static uint32_t track_of(struct store *store, struct trace *trace,
			 const struct trace_record *record)
{
	uint32_t track = map_get(&trace->track_by_hash, record->track_hash);

	if (track == NONE || trace->groups.at[trace->tracks.at[track].group].is_superseded) {
		struct track_group *group;

		track = trace_add_track(trace, record->track_hash,
					names_add(&store->names, record->pid),
					names_add(&store->names, record->tid));
		group = &trace->groups.at[trace->tracks.at[track].group];
		group->is_named_last |= !group->name && record->kind != RECORD_METADATA;
	}
	return track;
}

static name_t metadata_name(struct store *store, struct trace *trace, struct text text)
{
	return text.length && memchr(text.at, '\\', text.length)
		       ? unescaped_name(store, trace, text)
		       : names_add(&store->names, text);
}

static void name_group(struct store *store, struct trace *trace, const struct trace_record *record)
{
	name_t name = metadata_name(store, trace, record->argument);
	name_t pid = names_add(&store->names, record->pid);
	struct text rest = names_text(&store->names, name), host;
	int64_t rank;
	bool is_host = trace_parse_group_name(&rest, TEXT("HOST<"), &rank, &host);
	bool is_device = trace_parse_group_name(&rest, TEXT("DEVICE<"), &rank, &host);

	if (!is_host && !is_device) {
		uint32_t group = trace_group_of(trace, pid);

		trace->groups.at[group].name = name;
		return;
	}
	trace_name_group(trace, pid, name, is_host, rank);
	trace->dialect = DIALECT_UNITRACE;
	if (!(record->flags & RECORD_HAS_TIME) || record->time_flags)
		return;
	if (is_host && (trace->dump.start_ns == UNKNOWN || record->time_ns < trace->dump.start_ns))
		trace->dump.start_ns = record->time_ns;
	if (is_device)
		trace->dump.drained_ns = max_i64(trace->dump.drained_ns, record->time_ns);
}

static void add_metadata(struct store *store, struct trace *trace,
			 const struct trace_record *record)
{
	struct text name = record->name.text;

	if (text_equal(name, TEXT("process_name"))) {
		name_group(store, trace, record);
	} else if (text_equal(name, TEXT("thread_name"))) {
		uint32_t track = track_of(store, trace, record);

		trace->tracks.at[track].name = metadata_name(store, trace, record->argument);
		if (trace->dialect == DIALECT_UNITRACE && record->flags & RECORD_HAS_TIME &&
		    !record->time_flags)
			trace->dump.drained_ns = max_i64(trace->dump.drained_ns, record->time_ns);
	} else if (text_equal(name, TEXT("start_time"))) {
		trace->dialect = DIALECT_ONETRACE;
	} else if (text_starts_with(name, TEXT("clintercept_"))) {
		trace->dialect = DIALECT_CLILOADER;
	}
}

static bool is_whole_number(struct text text)
{
	uint64_t ignored;

	return scan_decimal(text.at, &ignored) == text_end(text);
}

/* onetrace and cliloader have no categories: a queue is known by a tid that no thread could have.
 */
static bool is_on_queue(struct trace *trace, const struct trace_record *record)
{
	if (record->category != CATEGORY_NONE || is_whole_number(record->tid))
		return false;
	if (trace->dialect == DIALECT_PLAIN && record->flags & RECORD_HAS_ID &&
	    is_digit(*record->tid.at))
		trace->dialect = text_starts_with(record->tid, TEXT("0x")) ? DIALECT_ONETRACE
									   : DIALECT_CLILOADER;
	return trace->dialect >= DIALECT_ONETRACE;
}

static struct device_command *add_command(struct store *store, struct trace *trace,
					  const struct trace_record *record, struct slice slice)
{
	struct device_command *command = dump_add_command(&trace->dump, slice);

	trace->tracks.at[slice.lane].is_device = true;
	if (record->flags & RECORD_ARGUMENT_IS_ID) {
		command->id = names_add(&store->names, record->argument);
		command->id_kind = ID_NAME;
	} else if (record->flags & RECORD_HAS_ID) {
		command->id = record->id;
		command->id_kind = ID_NUMBER;
	}
	return command;
}

/* A command's stages share its track and id, and the one that executes is written last. */
static void add_queue_slice(struct store *store, struct trace *trace,
			    const struct trace_record *record, struct slice slice)
{
	struct text name = names_text(&store->names, slice.name);
	struct device_command *command, *earlier;
	uint32_t *index;
	size_t i = 0;

	while (i < ARRAY_SIZE(stages) && !text_ends_with(name, text_of(stages[i].suffix)))
		i++;
	if (i == ARRAY_SIZE(stages)) {
		add_command(store, trace, record, slice);
		return;
	}
	index = map_put(&trace->stages_by_id, map_key(slice.lane, (uint32_t)record->id));
	if (*index == NONE) {
		*index = trace->stages.count;
		*vec_push(&trace->stages) =
			(struct device_command){ .queued_ns = UNKNOWN, .submit_ns = UNKNOWN };
	}
	earlier = &trace->stages.at[*index];
	trace->tracks.at[slice.lane].is_device = true;
	if (stages[i].phase != PHASE_EXECUTE) {
		*(stages[i].phase == PHASE_QUEUED ? &earlier->queued_ns : &earlier->submit_ns) =
			slice.flags & START_UNSIGNED ? UNKNOWN : slice.start_ns;
		return;
	}
	name.length -= strlen(stages[i].suffix);
	slice.name = names_add(&store->names, name);
	command = add_command(store, trace, record, slice);
	command->queued_ns = earlier->queued_ns;
	command->submit_ns = earlier->submit_ns;
}

static void add_call(struct store *store, struct trace *trace, const struct trace_record *record,
		     struct slice slice)
{
	struct trace_track *track = &trace->tracks.at[slice.lane];

	if (record->argument.length)
		slice.detail = detail_of(store, record);
	if (record->kind == RECORD_BEGIN || !(record->flags & RECORD_HAS_DURATION)) {
		slice.duration_ns = 0;
		slice.flags = (slice.flags & START_UNSIGNED) | SPAN_INSTANT;
		slice.quality = QUALITY_INCOMPLETE;
		trace->unpaired++;
	}
	if (record->kind == RECORD_BEGIN) {
		*vec_push(&trace->openings) =
			(struct opening){ trace->dump.calls.count, track->open };
		track->open = trace->openings.count - 1;
	}
	if (record->flags & RECORD_HAS_ID && !(record->flags & RECORD_ARGUMENT_IS_ID)) {
		uint32_t *call =
			map_put(&trace->call_by_id, map_key(track->group, (uint32_t)record->id));

		*call = min_size(*call, trace->dump.calls.count);
	}
	*vec_push(&trace->dump.calls) = slice;
}

static void add_slice(struct store *store, struct trace *trace, const struct trace_record *record,
		      uint32_t track)
{
	struct slice slice = { record->time_ns, record->duration_ns, name_of(store, trace, record),
			       .lane = track, .flags = record->time_flags };
	bool is_whole = record->kind == RECORD_SLICE && record->flags & RECORD_HAS_DURATION;

	if (is_whole && record->category == CATEGORY_DEVICE)
		add_command(store, trace, record, slice);
	else if (is_whole && is_on_queue(trace, record))
		add_queue_slice(store, trace, record, slice);
	else
		add_call(store, trace, record, slice);
}

static void end_call(struct trace *trace, const struct trace_record *record,
		     struct trace_track *track)
{
	struct slice *call;

	if (track->open == NONE) {
		trace->unpaired++;
		return;
	}
	call = &trace->dump.calls.at[trace->openings.at[track->open].call];
	track->open = trace->openings.at[track->open].outer;
	call->duration_ns = sub_saturating(record->time_ns, call->start_ns);
	call->flags &= ~SPAN_INSTANT;
	call->quality = QUALITY_MEASURED;
	trace->unpaired--;
}

static void add_timed(struct store *store, struct trace *trace, const struct trace_record *record)
{
	uint32_t track = track_of(store, trace, record);

	if (record->kind == RECORD_SUBMIT_FLOW || record->kind == RECORD_WAIT_FLOW) {
		if (!record->time_flags)
			*vec_push(&trace->flows[record->kind == RECORD_WAIT_FLOW]) =
				(struct flow){ record->time_ns, record->id, record->owner, track };
		return;
	}
	if (record->kind == RECORD_END)
		end_call(trace, record, &trace->tracks.at[track]);
	else if (record->kind == RECORD_MARK)
		*vec_push(&trace->dump.marks) =
			(struct mark){ record->time_ns, track, name_of(store, trace, record) };
	else
		add_slice(store, trace, record, track);
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	const struct trace_record *records = events;
	struct trace *trace = state;

	if (!trace->dump.format)
		dump_init(&trace->dump, "", CLOCK_KIND_NONE);
	for (const struct trace_record *record = records; record < records + count; record++) {
		if (record->kind == RECORD_METADATA)
			add_metadata(build->store, trace, record);
		else if (record->kind >= RECORD_OTHER)
			trace->counts[record->kind]++;
		else if (record->flags & RECORD_HAS_TIME)
			add_timed(build->store, trace, record);
		else
			trace->counts[RECORD_DAMAGED]++;
	}
	return 0;
}

static void link_by_id(struct store *store, struct trace *trace)
{
	vec_for_each(command, &trace->dump.commands) {
		uint32_t group = trace->tracks.at[command->slice.lane].group;
		uint64_t id = command->id;

		if (command->id_kind == ID_NAME)
			scan_decimal(store_string(store, (name_t)command->id), &id);
		if (command->id_kind != ID_NONE)
			command->submitter =
				map_get(&trace->call_by_id, map_key(group, (uint32_t)id));
		if (command->submitter != NONE && command->submit_ns == UNKNOWN &&
		    !trace->dump.calls.at[command->submitter].flags)
			command->submit_ns = trace->dump.calls.at[command->submitter].start_ns;
	}
}

static void state_findings(struct build *build, const struct trace *trace)
{
	struct store *store = build->store;
	const int64_t *counts = trace->counts;

	finding_state(store, FINDING_CUT_INPUT, counts[RECORD_CUT], NONE,
		      "%s ends in the middle of a record.", build->path);
	/* onetrace never closes its array. */
	if (trace->dialect != DIALECT_ONETRACE)
		finding_state(store, FINDING_CUT_INPUT, counts[RECORD_UNCLOSED], NONE,
			      "%s ends before its closing bracket.", build->path);
	finding_count(store, FINDING_UNREADABLE_RECORDS, counts[RECORD_DAMAGED]);
	finding_count(store, FINDING_IRREGULAR_JSON,
		      counts[RECORD_STRAY_COMMA] + trace->irregular_names);
	finding_count(store, FINDING_SKIPPED_EVENTS, counts[RECORD_OTHER]);
	finding_count(store, FINDING_UNPAIRED_RECORDS, trace->unpaired);
}

static int finish(struct build *build, void *state)
{
	struct trace *trace = state;
	struct dump *dump = &trace->dump;
	const struct slice *first = dump->calls.count	   ? dump->calls.at
				    : dump->commands.count ? &dump->commands.at->slice
							   : NULL;

	state_findings(build, trace);
	if (!first)
		return 0;
	if (trace->dialect == DIALECT_PLAIN && dump->commands.count)
		trace->dialect = DIALECT_UNITRACE;
	dump->format = dialects[trace->dialect].format;
	dump->variant = dialects[trace->dialect].variant;
	if ((dump->start_ns != UNKNOWN ? dump->start_ns : first->start_ns) > EPOCH_THRESHOLD_NS) {
		dump->clock = CLOCK_KIND_EPOCH;
		dump->rounding_ns = EPOCH_ROUNDING_NS;
	} else if (trace->host_count) {
		dump->clock = CLOCK_KIND_RAW;
	}
	trace_make_lanes(build->store, trace);
	if (trace->dialect == DIALECT_UNITRACE)
		trace_link_flows(build, trace);
	else
		link_by_id(build->store, trace);
	dump_commit(build, dump);
	return 0;
}

static void release(void *state)
{
	struct trace *trace = state;

	dump_free(&trace->dump);
	vec_free(&trace->groups);
	vec_free(&trace->tracks);
	vec_free(&trace->flows[LINK_SUBMIT]);
	vec_free(&trace->flows[LINK_WAIT]);
	vec_free(&trace->openings);
	vec_free(&trace->stages);
	map_free(&trace->group_by_pid);
	map_free(&trace->track_by_hash);
	map_free(&trace->call_by_id);
	map_free(&trace->stages_by_id);
}

const struct builder trace_builder = { sizeof(struct trace_record), sizeof(struct trace), add,
				       finish, release };
