/* Takes in the records that mean the same whoever wrote them. */
#include "timelines/trace_event/trace.h"

struct text record_text(const struct trace_record *record, struct text key)
{
	for (size_t i = 0; i < record->arguments->count; i++) {
		const struct record_argument *argument = &record->arguments->at[i];

		if (argument->type == ARGUMENT_TEXT && text_equal(argument->key.text, key))
			return argument->text.text;
	}
	return TEXT("");
}

void trace_add_argument(struct store *store, uint32_t *arguments, name_t name,
			const struct record_argument *argument)
{
	union argument_value value;

	if (argument->type == ARGUMENT_TEXT)
		value.name = hashed_name(store, argument->text);
	else if (argument->type == ARGUMENT_REAL)
		value.real = argument->real;
	else
		value.integer = argument->integer;
	store_add_argument(store, arguments, store_argument_key(store, name, argument->type),
			   value);
}

static void add_arguments(struct trace *trace, const struct trace_record *record,
			  enum work_kind kind, size_t index)
{
	for (size_t i = 0; i < record->arguments->count; i++)
		trace_add_argument(trace->store,
				   dump_arguments(trace->store, &trace->dump, kind, index),
				   hashed_name(trace->store, record->arguments->at[i].key),
				   &record->arguments->at[i]);
}

inline struct slice trace_slice(struct trace *trace, const struct trace_record *record,
				uint32_t track)
{
	return (struct slice){ record->time_ns, record->duration_ns,
			       hashed_name(trace->store, record->name), .lane = track,
			       .flags = record->time_flags };
}

struct device_command *trace_add_command(struct trace *trace, const struct trace_record *record,
					 struct slice slice)
{
	struct device_command *command = dump_add_command(&trace->dump, slice);

	trace->tracks.at[slice.lane].is_device = true;
	if (record->arguments->id.length) {
		command->id = names_add(&trace->store->names, record->arguments->id);
		command->id_kind = ID_NAME;
	} else if (record->flags & RECORD_HAS_ID) {
		command->id = record->id;
		command->id_kind = ID_NUMBER;
	}
	add_arguments(trace, record, WORK_COMMAND, trace->dump.commands.count - 1);
	return command;
}

/* The arguments without their spacing, which differs between copies of one trace. */
static name_t detail_of(struct store *store, struct text written)
{
	char *detail = xmalloc(written.length);
	size_t length = 0;
	bool quoted = false;
	name_t name;

	for (const char *at = written.at; at < text_end(written); at++) {
		quoted ^= *at == '"';
		if (quoted || (signed char)*at > ' ')
			detail[length++] = *at;
		if (quoted && *at == '\\')
			detail[length++] = *++at;
	}
	name = names_add(&store->names, (struct text){ detail, length });
	free(detail);
	return name;
}

static void add_call(struct trace *trace, const struct trace_record *record, uint32_t lane)
{
	struct slice slice = trace_slice(trace, record, lane);
	struct trace_track *track = &trace->tracks.at[lane];
	size_t index = trace->dump.calls.count;

	if (record->arguments->count)
		slice.detail = detail_of(trace->store, record->arguments->written);
	if (record->kind == RECORD_BEGIN || !(record->flags & RECORD_HAS_DURATION)) {
		slice.duration_ns = 0;
		slice.flags = (slice.flags & START_UNSIGNED) | SPAN_INSTANT;
		slice.quality = QUALITY_INCOMPLETE;
		trace->unpaired++;
	}
	if (record->kind == RECORD_BEGIN) {
		*vec_push(&trace->openings) = (struct opening){ index, track->open };
		track->open = trace->openings.count - 1;
	}
	if (record->flags & RECORD_HAS_ID && !record->arguments->id.length) {
		uint32_t *call =
			map_put(&trace->call_by_id, map_key(track->group, (uint32_t)record->id));

		*call = min_size(*call, index);
	}
	*vec_push(&trace->dump.calls) = slice;
	add_arguments(trace, record, WORK_CALL, index);
}

static void end_call(struct trace *trace, const struct trace_record *record,
		     struct trace_track *track)
{
	struct opening opening;
	struct slice *call;

	if (track->open == NONE) {
		trace->unpaired++;
		return;
	}
	opening = trace->openings.at[track->open];
	track->open = opening.outer;
	call = &trace->dump.calls.at[opening.call];
	call->duration_ns = sub_saturating(record->time_ns, call->start_ns);
	call->flags &= ~SPAN_INSTANT;
	call->quality = QUALITY_MEASURED;
	trace->unpaired--;
	add_arguments(trace, record, WORK_CALL, opening.call);
}

static void add_metadata(struct trace *trace, const struct trace_record *record)
{
	struct names *names = &trace->store->names;
	bool is_labels = text_equal(record->name.text, TEXT("process_labels"));
	name_t value =
		names_add(names, record_text(record, is_labels ? TEXT("labels") : TEXT("name")));
	uint32_t index;

	if (text_equal(record->name.text, TEXT("thread_name"))) {
		index = trace_track_of(trace, record);
		trace->tracks.at[index].name = value;
	} else if (is_labels || text_equal(record->name.text, TEXT("process_name"))) {
		index = trace_group_of(trace, names_add(names, record->pid));
		*(is_labels ? &trace->groups.at[index].labels : &trace->groups.at[index].name) =
			value;
	}
}

static void add_timed(struct trace *trace, const struct trace_record *record)
{
	uint32_t track = trace_track_of(trace, record);

	if (record->kind == RECORD_END)
		end_call(trace, record, &trace->tracks.at[track]);
	else if (record->kind == RECORD_MARK)
		*vec_push(&trace->dump.marks) =
			(struct mark){ record->time_ns, track,
				       hashed_name(trace->store, record->name) };
	else if (record->kind >= RECORD_FLOW_START)
		*vec_push(&trace->flows) =
			(struct flow){ record->time_ns, record->id, track, record->kind,
				       record->flags & RECORD_BINDS_ENCLOSING };
	else
		add_call(trace, record, track);
}

void trace_take(struct trace *trace, const struct trace_record *record)
{
	if (record->kind == RECORD_METADATA)
		add_metadata(trace, record);
	else if (record->kind > RECORD_FLOW_END)
		trace->counts[record->kind]++;
	else if (record->kind >= RECORD_COUNTER && record->kind <= RECORD_ASYNC_END)
		trace->counts[RECORD_OTHER]++;
	else if (record->flags & RECORD_HAS_TIME)
		add_timed(trace, record);
	else
		trace->counts[RECORD_DAMAGED]++;
}
