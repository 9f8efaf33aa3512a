/*
 * Tables are nearly all of a summary. They are scanned straight into cells, since jansson takes ten
 * times as long over them, and a dozen times their size in memory.
 */
#include "src/saved.h"

#include "parsers/trace_event/scan.h"
#include "reports/json.h"
#include "src/decoder.h"
#include "src/load.h"

#define BLOCK_BYTES ((size_t)64 << 10)

static bool skip_token(struct text *text, struct text token)
{
	while (text->length && (unsigned char)*text->at <= ' ')
		*text = text_between(text->at + 1, text_end(*text));
	return text_skip(text, token);
}

bool saved_recognise(struct text head)
{
	head.length = min_size(head.length, BLOCK_BYTES);
	if (!skip_token(&head, TEXT("{")))
		return false;
	/* The schema comes first, unless a tool has reordered the keys. */
	return skip_token(&head, TEXT("\"schema\"")) || skip_token(&head, TEXT("\"batch\"")) ||
	       ((text_find(head, TEXT("\"busy_ns\"")) || text_find(head, TEXT("\"total_ns\""))) &&
		!text_find(head, TEXT("\"traceEvents\"")));
}

struct summary_scan {
	struct scan scan;
	struct summary_data *summary;
	struct table *table;	  /* whose last row is being read */
	VEC(struct text) keys;	  /* of its columns */
	VEC(union cell) unknowns; /* a row of them */
	size_t next_column;	  /* the likeliest for the next key */
};

/* Reads the value at @at, and returns its end. In an array, @key is empty. */
typedef const char *value_fn(struct summary_scan *reader, struct text key, const char *at);

/* Has @take read each value of the object or array that opens at @at. */
static ALWAYS_INLINE const char *scan_each(struct summary_scan *reader, const char *at,
					   value_fn *take)
{
	struct scan *scan = &reader->scan;
	char closer = *at == '{' ? '}' : ']';
	struct text key = TEXT("");

	at = json_skip_space(at + 1, scan->end);
	while (*at != closer) {
		if (closer == '}' &&
		    (!(at = scan_token(scan, at, &key)) || !(at = scan_colon(scan, at))))
			return NULL;
		if (!(at = take(reader, key, at)))
			return NULL;
		if (*(at = json_skip_space(at, scan->end)) == ',')
			at = json_skip_space(at + 1, scan->end);
		else if (*at != closer)
			return scan_fail(scan, at);
	}
	return at + 1;
}

/* @quoted is a JSON string. The trace-event decoder would make its no-break spaces plain. */
static name_t decoded_name(struct names *names, struct text quoted)
{
	json_t *string = json_loadb(quoted.at, quoted.length, JSON_DECODE_ANY, NULL);
	name_t name = names_add(names, text_of(json_string_value(string) ?: ""));

	json_decref(string);
	return name;
}

static void read_number(union cell *cell, enum column_type type, struct text digits)
{
	union cell number;
	char *end;

	if (column_is_real(type))
		number.real = strtod(digits.at, &end);
	else
		number.integer = strtoll(digits.at, &end, 10);
	if (end == text_end(digits))
		*cell = number;
}

/* NONE if the table has no such column. */
static uint32_t find_column(struct summary_scan *reader, struct text key)
{
	for (size_t tried = 0; tried < reader->keys.count; tried++) {
		if (reader->next_column == reader->keys.count)
			reader->next_column = 0;
		if (text_equal(key, reader->keys.at[reader->next_column++]))
			return reader->next_column - 1;
	}
	return NONE;
}

static const char *scan_cell(struct summary_scan *reader, struct text key, const char *at)
{
	uint32_t column = find_column(reader, key);
	struct table *table = reader->table;
	struct names *names = reader->summary->names;
	bool is_encoded = false;
	enum column_type type;
	struct text value;
	union cell *cell;
	const char *end;

	if (column == NONE || *at == '{' || *at == '[')
		return scan_past_value(&reader->scan, at);
	end = scan_scalar(&reader->scan, at, &value, &is_encoded);
	type = table->kind->columns[column].type;
	cell = table->cells.at + table->cells.count - reader->keys.count + column;
	if (end && type == COLUMN_TEXT && *at == '"')
		cell->name = is_encoded ? decoded_name(names, text_between(at, end))
					: names_add(names, value);
	else if (end && type != COLUMN_TEXT && (is_digit(*at) || *at == '-'))
		read_number(cell, type, value);
	return end;
}

static const char *scan_row(struct summary_scan *reader, struct text key, const char *at)
{
	(void)key;
	table_add_cells(reader->table, reader->unknowns.at, reader->unknowns.count);
	return *at == '{' ? scan_each(reader, at, scan_cell) : scan_past_value(&reader->scan, at);
}

static const char *scan_table(struct summary_scan *reader, const struct table_kind *kind,
			      const char *at)
{
	reader->table = tables_get(&reader->summary->tables, kind);
	reader->keys.count = reader->unknowns.count = reader->next_column = 0;
	for (size_t i = 0; i < kind->column_count; i++) {
		*vec_push(&reader->keys) = text_of(kind->columns[i].key);
		*vec_push(&reader->unknowns) = cell_unknown(kind->columns[i].type);
	}
	return scan_each(reader, at, scan_row);
}

static const char *scan_member(struct summary_scan *reader, struct text key, const char *at)
{
	const struct table_kind *kind = *at == '[' ? table_kind_find(key) : NULL;
	const char *end;
	json_t *value;
	char *name;

	if (kind)
		return scan_table(reader, kind, at);
	end = scan_past_value(&reader->scan, at);
	value = end ? json_loadb(at, (size_t)(end - at), JSON_DECODE_ANY, NULL) : NULL;
	if (!value)
		return end ? scan_fail(&reader->scan, at) : NULL;
	name = text_printable(key);
	json_object_set_new_nocheck(reader->summary->head, name, value);
	free(name);
	return end;
}

/* Returns where @json stops making sense, or NULL if all of it does. */
static const char *scan_summary(struct summary_data *summary, struct text json)
{
	struct summary_scan reader = { { text_end(json) }, summary };
	const char *at = json_skip_space(json.at, text_end(json));

	at = *at == '{' ? scan_each(&reader, at, scan_member) : scan_fail(&reader.scan, at);
	if (at && (at = json_skip_space(at, text_end(json))) < text_end(json))
		scan_fail(&reader.scan, at);
	vec_free(&reader.keys);
	vec_free(&reader.unknowns);
	return reader.scan.failure;
}

static size_t line_number(const char *start, const char *place)
{
	size_t line = 1;

	for (; start < place; start++)
		line += *start == '\n';
	return line;
}

int saved_parse(struct summary_data *summary, struct sink *bytes, struct error *error)
{
	const char *failure;
	struct text json;

	memset(sink_reserve(bytes, CHUNK_PADDING), '\n', CHUNK_PADDING);
	json = sink_contents(bytes);
	*summary = (struct summary_data){ json_object(), xmalloc(sizeof(*summary->names)) };
	names_init(summary->names);
	failure = scan_summary(summary, json);
	if (failure && failure >= text_end(json))
		error_set(error, "is a damaged summary: it is cut short");
	else if (failure)
		error_set(error, "is a damaged summary: line %zu is not valid JSON",
			  line_number(json.at, failure));
	else if (saved_amount(summary->head, "schema") > SUMMARY_SCHEMA)
		error_set(error, "is a summary from a later gtline, which is needed to read it");
	else
		return 0;
	saved_free(summary);
	return -1;
}

void saved_free(struct summary_data *summary)
{
	if (summary->names)
		names_free(summary->names);
	free(summary->names);
	tables_free(&summary->tables);
	json_decref(summary->head);
	*summary = (struct summary_data){ 0 };
}

struct file_reading {
	struct sink *bytes;
	struct error *error;
};

static int read_stream(struct input *input, const char *member, void *data)
{
	struct file_reading *reading = data;
	struct decoder decoder;
	int status;

	if (member)
		return 0;
	status = decoder_open(&decoder, input, reading->error);
	while (!status && !decoder.ended &&
	       (!reading->bytes->bytes.count || saved_recognise(sink_contents(reading->bytes))))
		status = decoder_read(&decoder, reading->bytes, BLOCK_BYTES, reading->error);
	decoder_close(&decoder);
	return status;
}

/* Stops early if the file is no summary. */
static int read_summary(const char *path, struct sink *bytes, struct error *error)
{
	return load_walk(&(struct input_file){ (char *)path }, read_stream,
			 &(struct file_reading){ bytes, error }, error);
}

int saved_load(struct summary_data *summary, const char *path, struct error *error)
{
	struct sink bytes = sink_to(SINK_MEMORY);
	int status = read_summary(path, &bytes, error);

	*summary = (struct summary_data){ 0 };
	if (!status && saved_recognise(sink_contents(&bytes)))
		status = saved_parse(summary, &bytes, error);
	sink_free(&bytes);
	return status;
}

json_t *saved_load_member(const char *path, const char *key)
{
	/* Inside a JSON string, the quotes would be escaped. */
	char *quoted = xasprintf("\"%s\":", key);
	struct sink bytes = sink_to(SINK_MEMORY);
	struct error ignored;
	struct text rest = read_summary(path, &bytes, &ignored) ? TEXT("") : sink_contents(&bytes);
	json_t *member = NULL;

	for (const char *found; !member && (found = text_find(rest, text_of(quoted)));) {
		rest = text_between(found + strlen(quoted), text_end(rest));
		member = json_loadb(rest.at, rest.length, JSON_DISABLE_EOF_CHECK, NULL);
	}
	sink_free(&bytes);
	free(quoted);
	return member;
}
