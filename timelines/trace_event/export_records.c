/* Collects the records of gtline's own export. reports/chrome.c says what they are. */
#include <math.h>

#include "timelines/trace_event/export.h"

const struct schema *const described_schemas[DESCRIPTION_COUNT] = {
	&header_schema, &source_schema,	    &process_schema, &track_schema,
	&series_schema, &blind_spot_schema, &total_schema,
};

const struct dialect *recognise_export(const struct trace_record *record)
{
	return record->kind == RECORD_METADATA &&
			       text_equal(record->name.text, text_of(header_schema.name))
		       ? &export_dialect
		       : NULL;
}

static bool read_word(const struct schema_member *member, struct text word, int64_t *value)
{
	const char *known;

	for (*value = 0; (known = member->word_for((unsigned int)*value)); ++*value)
		if (text_equal(word, text_of(known)))
			return true;
	return false;
}

/* A value of the wrong type, or a word from a later version, leaves the member as it is. */
static bool read_member(struct store *store, const struct schema *schema,
			const struct record_argument *argument, void *object)
{
	const struct schema_member *member = schema_find(schema, argument->key.text);
	bool is_text = argument->type == ARGUMENT_TEXT;
	int64_t value;

	if (!member)
		return false;
	if (member->type == TYPE_NAME && is_text)
		member_set(member, object, hashed_name(store, argument->text));
	else if (member->type == TYPE_TIME && is_text)
		member_set(member, object, strtoll(argument->text.text.at, NULL, 10));
	else if (member->word_for && is_text && read_word(member, argument->text.text, &value))
		member_set(member, object, value);
	else if (member->type != TYPE_NAME && !member->word_for &&
		 argument->type == ARGUMENT_INTEGER)
		member_set(member, object, argument->integer);
	return true;
}

static void read_object(struct store *store, const struct schema *schema,
			const struct trace_record *record, void *object)
{
	memcpy(object, schema->blank, schema->size);
	for (size_t i = 0; i < record->arguments->count; i++)
		read_member(store, schema, &record->arguments->at[i], object);
}

static void take_description(struct trace *trace, const struct trace_record *record)
{
	struct export_file *export = trace->state;

	for (enum description kind = 0; kind < DESCRIPTION_COUNT; kind++) {
		struct described *described = &export->described[kind];
		size_t words = described_words(kind);

		if (!text_equal(record->name.text, text_of(described_schemas[kind]->name)))
			continue;
		vec_reserve(&described->words, words);
		described->words.count += words;
		read_object(trace->store, described_schemas[kind], record,
			    described_at(export, kind, described->numbers.count));
		*vec_push(&described->numbers) = (uint32_t)record->id;
	}
}

/* The key loses its escape, and what can only have been an address becomes one again. */
static void add_argument(struct store *store, struct work *work, struct record_argument argument)
{
	struct text key = argument.key.text, digits = argument.text.text;
	uint64_t address;

	if (key.length && *key.at == ARGUMENT_ESCAPE)
		key = text_between(key.at + 1, text_end(key));
	if (argument.type == ARGUMENT_TEXT && text_skip(&digits, TEXT("0x")) && digits.length &&
	    digits.length <= 2 * sizeof(address) && (*digits.at != '0' || digits.length == 1) &&
	    strspn(digits.at, "0123456789abcdef") == digits.length) {
		scan_hex(digits.at, &address);
		argument = (struct record_argument){ .integer = (int64_t)address,
						     .type = ARGUMENT_ADDRESS };
	}
	trace_add_argument(store, &work->arguments, names_add(&store->names, key), &argument);
}

static void add_work(struct trace *trace, const struct trace_record *record, uint32_t number,
		     struct work work, const struct bounds *bounds)
{
	struct export_file *export = trace->state;
	bool has_bounds = bounds->earliest_end_ns != UNKNOWN;

	if (record->arguments->id.length) {
		work.id = names_add(&trace->store->names, record->arguments->id);
		work.id_kind = ID_NAME;
	} else if (record->flags & RECORD_HAS_ID) {
		work.id = record->id;
		work.id_kind = ID_NUMBER;
	}
	*map_put(&export->work_by_number, number) = export->works.count;
	*vec_push(&export->works) =
		(struct exported_work){ work, has_bounds ? export->bounds.count : NONE, NONE };
	if (has_bounds)
		*vec_push(&export->bounds) = *bounds;
}

static void take_span(struct trace *trace, const struct trace_record *record)
{
	struct export_file *export = trace->state;
	struct store *store = trace->store;
	struct exported_span exported = *(const struct exported_span *)span_schema.blank;
	struct span *span = &exported.span;
	struct work work = *(const struct work *)work_schema.blank;
	struct bounds bounds = *(const struct bounds *)bounds_schema.blank;
	struct text name =
		record->kind == RECORD_SLICE ? record->name.text : record_text(record, TEXT("of"));
	int64_t order = INT64_MAX;

	for (size_t i = 0; i < record->arguments->count; i++) {
		const struct record_argument *argument = &record->arguments->at[i];

		if (read_member(store, &span_schema, argument, &exported) ||
		    read_member(store, &work_schema, argument, &work) ||
		    read_member(store, &bounds_schema, argument, &bounds))
			continue;
		if (text_equal(argument->key.text, TEXT("span")) &&
		    argument->type == ARGUMENT_INTEGER)
			order = argument->integer;
		else if (text_equal(argument->key.text, TEXT("unnamed")))
			name.length = 0;
		else if (!schema_reserves(argument->key.text))
			add_argument(store, &work, *argument);
	}
	if (span->phase >= PHASE_COUNT || span->quality >= QUALITY_COUNT || record->time_flags) {
		trace->counts[RECORD_DAMAGED]++;
		return;
	}
	if (work.kind <= WORK_OTHER) {
		work.name = names_add(&store->names, name);
		add_work(trace, record, span->work, work, &bounds);
	}
	span->start_ns = record->time_ns;
	span->end_ns = add_saturating(record->time_ns, max_i64(record->duration_ns, 0));
	keyed_add(&export->span_order, order, export->spans.count);
	*vec_push(&export->spans) = exported;
	export->is_async_open = record->kind == RECORD_ASYNC_BEGIN;
}

static void take_point(struct export_file *export, const struct trace_record *record)
{
	const struct record_argument *value =
		record->arguments->count ? record->arguments->at : NULL;
	struct point point = { record->time_ns, NAN };

	if (value && value->type != ARGUMENT_TEXT)
		point.value = value->type == ARGUMENT_REAL ? value->real : (double)value->integer;
	*vec_push(&export->points) =
		(struct exported_point){ point,
					 export->described[DESCRIBED_SERIES].numbers.count - 1 };
}

bool export_take(struct trace *trace, const struct trace_record *record)
{
	struct export_file *export = trace_state(trace, sizeof(*export));
	bool was_async_open = export->is_async_open;

	export->is_async_open = false;
	if (record->kind == RECORD_SLICE || record->kind == RECORD_ASYNC_BEGIN) {
		take_span(trace, record);
	} else if (record->kind == RECORD_ASYNC_END && was_async_open) {
		struct span *span = &vec_last(&export->spans)->span;

		span->end_ns = max_i64(span->start_ns, record->time_ns);
	} else if (record->kind == RECORD_FLOW_START) {
		read_object(trace->store, &edge_schema, record, vec_push(&export->edges));
	} else if (record->kind == RECORD_MARK) {
		read_object(trace->store, &mark_schema, record, vec_push(&export->marks));
		vec_last(&export->marks)->time_ns = record->time_ns;
		vec_last(&export->marks)->label = hashed_name(trace->store, record->name);
	} else if (record->kind == RECORD_COUNTER ||
		   text_equal(record->name.text, TEXT(GAP_RECORD))) {
		take_point(export, record);
	} else if (record->kind == RECORD_METADATA) {
		take_description(trace, record);
	} else if (record->kind != RECORD_FLOW_END) {
		trace->counts[RECORD_OTHER]++;
	}
	return true;
}
