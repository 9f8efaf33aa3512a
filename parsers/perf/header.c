#include "parsers/perf/header.h"

#define SECTION_BYTES 16
#define FEATURE_WORDS 4
/* "\x17\x08Dtracing" */
#define TRACING_MAGIC_BYTES 10

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_DIRECTORY = 24,
};

struct section {
	uint64_t offset;
	uint64_t size;
};

static struct section take_section(struct cursor *cursor)
{
	uint64_t offset = cursor_number(cursor, 8);

	return (struct section){ offset, cursor_number(cursor, 8) };
}

static bool is_in_file(const struct sequence *sequence, struct section section)
{
	return section.offset <= sequence->source->size &&
	       section.size <= sequence->source->size - section.offset;
}

void perf_read_tracing_data(struct sequence *sequence, struct perf_events *events,
			    struct cursor *cursor)
{
	struct layouts *layouts = &sequence->layouts;

	if (events->are_described)
		return;
	events->are_described = true;
	cursor_skip(cursor, TRACING_MAGIC_BYTES);
	cursor_string(cursor);
	/* The byte order, and the sizes of a long and of a page. */
	cursor_skip(cursor, 1 + 1 + 4);
	layouts_read_headers(layouts, cursor);
	layouts_read_system(layouts, cursor);
	layouts_read_systems(layouts, cursor);
	vec_for_each(event, &events->all)
		if (event->is_tracepoint)
			event->layout = layouts_find(layouts, event->config);
}

static void name_counters(struct sequence *sequence, struct perf_events *events,
			  struct cursor *cursor)
{
	uint64_t count = cursor_number(cursor, 4), attribute_bytes = cursor_number(cursor, 4);

	for (size_t i = 0; i < count && i < events->all.count && !cursor->failed; i++) {
		uint64_t id_count;
		struct text name;

		cursor_skip(cursor, attribute_bytes);
		id_count = cursor_number(cursor, 4);
		name = text_until_nul(cursor_take(cursor, cursor_number(cursor, 4)));
		if (name.length && !events->all.at[i].is_tracepoint)
			events->all.at[i].layout = layouts_add_name(&sequence->layouts, name);
		cursor_skip(cursor, 8 * id_count);
	}
}

int perf_read_feature(struct sequence *sequence, struct perf_events *events, uint64_t feature,
		      struct cursor *cursor, struct error *error)
{
	if (feature == FEATURE_TRACING_DATA)
		perf_read_tracing_data(sequence, events, cursor);
	else if (feature == FEATURE_EVENT_NAMES)
		name_counters(sequence, events, cursor);
	else if (feature == FEATURE_DIRECTORY && cursor_number(cursor, 8))
		return error_set(error,
				 "is one part of what perf record --threads wrote, which gtline "
				 "does not read; pipe perf script --ns -i FOLDER into gtline");
	return 0;
}

/* A table after the records has a section for each bit of @features. */
static int read_features(struct sequence *sequence, struct perf_events *events,
			 const uint64_t *features, uint64_t table_offset, struct error *error)
{
	struct cursor table = cursor_in_file(sequence->source, table_offset,
					     (uint64_t)SECTION_BYTES * 64 * FEATURE_WORDS);
	int status = 0;

	for (unsigned int feature = 0; feature < 64 * FEATURE_WORDS && !status; feature++) {
		struct section section;
		struct cursor cursor;

		if (!(features[feature / 64] >> feature % 64 & 1))
			continue;
		section = take_section(&table);
		sequence->is_cut |= table.failed || !is_in_file(sequence, section);
		cursor = cursor_in_file(sequence->source, section.offset, section.size);
		status = perf_read_feature(sequence, events, feature, &cursor, error);
		cursor_free(&cursor);
	}
	cursor_free(&table);
	return status;
}

/* Each entry is an event's attributes, and then the section that has its ids. */
static int read_events(struct sequence *sequence, struct perf_events *events, struct section list,
		       uint64_t entry_bytes, struct error *error)
{
	struct cursor entries = cursor_in_file(sequence->source, list.offset, list.size);
	int status = 0;

	while (!status && entry_bytes > SECTION_BYTES && cursor_peek(&entries, entry_bytes)) {
		struct text entry = cursor_take(&entries, entry_bytes);
		uint64_t size = load_le64(text_end(entry) - 8);
		struct cursor ids = cursor_in_file(
			sequence->source, load_le64(text_end(entry) - SECTION_BYTES), size);

		entry.length -= SECTION_BYTES;
		status = perf_events_add(events, &sequence->layouts, entry, cursor_take(&ids, size),
					 error);
		cursor_free(&ids);
	}
	cursor_free(&entries);
	return status;
}

static bool lacks_descriptions(const struct sequence *sequence, const struct perf_events *events)
{
	vec_for_each(event, &events->all)
		if (event->is_tracepoint)
			return !sequence->layouts.all.count;
	return !events->all.count;
}

static int read_file_header(struct sequence *sequence, struct perf_events *events,
			    struct cursor *cursor, struct error *error)
{
	uint64_t entry_bytes = cursor_number(cursor, 8), features[FEATURE_WORDS];
	struct section list = take_section(cursor), data = take_section(cursor);

	cursor_skip(cursor, SECTION_BYTES);
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		features[i] = cursor_number(cursor, 8);
	/* perf fills in the size when it ends. */
	sequence->is_cut = cursor->failed || !data.size || !is_in_file(sequence, data);
	if (read_events(sequence, events, list, entry_bytes, error) ||
	    (!sequence->is_cut &&
	     read_features(sequence, events, features, data.offset + data.size, error)))
		return -1;
	if (lacks_descriptions(sequence, events))
		return error_set(
			error,
			sequence->is_cut
				? "is a perf.data that is cut, or whose perf record was killed. "
				  "perf describes the events at the end of the file, "
				  "so none can be read"
				: "is a perf.data whose descriptions of events are damaged");
	cursor_free(cursor);
	*cursor = cursor_in_file(sequence->source, data.offset, data.size ? data.size : UINT64_MAX);
	return 0;
}

int perf_read_header(struct sequence *sequence, struct perf_events *events, struct cursor *records,
		     struct error *error)
{
	struct text magic;

	*records = cursor_in_file(sequence->source, 0, UINT64_MAX);
	magic = cursor_take(records, strlen(PERF_MAGIC));
	if (text_equal(magic, TEXT("PERFFILE")))
		return error_set(error, "is a perf.data of version 1, which gtline does not read; "
					"pipe perf script --ns into gtline");
	if (!text_equal(magic, TEXT(PERF_MAGIC)))
		return error_set(error, "is a perf.data from a big-endian machine, which gtline "
					"does not read; pipe perf script --ns into gtline");
	if (cursor_number(records, 8) == PERF_PIPE_HEADER_BYTES)
		return 0;
	return read_file_header(sequence, events, records, error);
}
