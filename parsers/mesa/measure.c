/* The CSV that Mesa's Intel drivers write under INTEL_MEASURE. */
#include "parsers/parser.h"
#include "timelines/mesa/events.h"

/* No first field is longer, whichever column it is. */
#define FIRST_COMMA_WITHIN 32
/* The narrowest header has 7. */
#define LEAST_FIELDS 7
#define MOST_DIGITS 19
/* A clock has passed this many digits within a second of starting. */
#define LEAST_TIMESTAMP_DIGITS 7

line_parser_fn parse_mesa_line;

/* Spreadsheets put quotes around fields, and Mesa pads some numbers. */
static const char *skip_wrapping(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '"'))
		at++;
	return at;
}

/* Appends three decimal places to @number, from the digits at @at. Returns the end of those. */
static const char *scan_thousandths(const char *at, uint64_t *number)
{
	for (int place = 0; place < 3; place++)
		*number = *number * 10 + (uint64_t)(is_digit(*at) ? *at++ - '0' : 0);
	while (is_digit(*at))
		at++;
	return at;
}

/* Only the hashes of shaders and the like are hexadecimal, and nothing needs their values. */
static const char *skip_hex_digits(const char *at)
{
	static const bool is_hex[256] = { ['0' ... '9'] = true,
					  ['a' ... 'f'] = true,
					  ['A' ... 'F'] = true };

	while (is_hex[(unsigned char)*at])
		at++;
	return at;
}

/* Reads field number @field of @row from @at. Returns where it ends, or NULL if it is no number. */
static const char *scan_number(struct mesa_event *row, size_t field, const char *at,
			       const char *end)
{
	const char *start = is_digit(*at) ? at : skip_wrapping(at, end);
	bool is_hex = !memcmp(start, "0x", 2), has_fraction = false;
	uint64_t *number = &row->numbers[field];

	at = is_hex ? skip_hex_digits(start + 2) : scan_decimal(start, number);
	if (at == start || at - start > MOST_DIGITS)
		return NULL;
	if (*at != row->separator) {
		has_fraction = *at == '.' || *at == ',';
		at = skip_wrapping(has_fraction ? scan_thousandths(at + 1, number) : at, end);
		if (at < end && *at != row->separator)
			return NULL;
	}
	if (is_hex)
		row->hex_fields |= (uint32_t)1 << field;
	if (has_fraction)
		row->fractional |= (uint32_t)1 << field;
	return at;
}

/* A row is numbers, but for the field that has the event's type, and any that a user added. */
static bool read_row(struct mesa_event *row, struct text line)
{
	const char *at = line.at, *end = text_end(line);
	size_t field = 0;

	while (end > at && end[-1] == row->separator)
		end--;
	for (; at < end; field++) {
		const char *stop;

		if (field == MESA_MOST_FIELDS)
			return false;
		if ((stop = scan_number(row, field, at, end))) {
			at = stop + 1;
		} else {
			struct text rest = text_between(at, end);

			row->text = mesa_take_field(&rest, row->separator);
			row->text_fields |= (uint32_t)1 << field;
			at = rest.at;
		}
	}
	row->field_count = field;
	/* A name and then decimal numbers is a row of one of unitrace's tables. */
	if (!row->text_fields || (row->text_fields & 1 && !row->hex_fields) ||
	    row->field_count - __builtin_popcount(row->text_fields) < LEAST_FIELDS - 1)
		return false;
	if (!mesa_has_one_text(row))
		row->text = line;
	row->text_hash = text_hash(row->text);
	return true;
}

static bool is_header(struct text line, char separator)
{
	while (line.length)
		if (text_equal(mesa_take_field(&line, separator), TEXT("draw_start")))
			return true;
	return false;
}

/* It begins with a timestamp, or has the zeros of the shaders that a draw does not use. */
static bool is_part_of_row(struct text line, char separator)
{
	uint64_t number;
	const char *end = scan_decimal(line.at, &number);

	return (end - line.at >= LEAST_TIMESTAMP_DIGITS && *end == separator && is_digit(end[1])) ||
	       text_find(line, TEXT(",0x0,0x0,"));
}

static bool emit(struct chunk *chunk, enum mesa_line kind, struct text line, char separator)
{
	*(struct mesa_event *)chunk_emit(chunk, &mesa_builder) =
		(struct mesa_event){ .text = line, .line = kind, .separator = separator };
	return true;
}

static bool parse_fields(struct chunk *chunk, struct text line, char separator)
{
	struct mesa_event row = { .line = MESA_LINE_ROW, .separator = separator };

	if (read_row(&row, line)) {
		*(struct mesa_event *)chunk_emit(chunk, &mesa_builder) = row;
		return true;
	}
	if (text_find(line, TEXT("draw_start")) && is_header(line, separator))
		return emit(chunk, MESA_LINE_HEADER, line, separator);
	return is_part_of_row(line, separator) && emit(chunk, MESA_LINE_TORN, line, separator);
}

/* Logs and prose put a space after a comma. Mesa does so only to pad numbers. */
static bool may_be_csv(struct text line)
{
	const char *comma = memchr(line.at, ',', min_size(line.length, FIRST_COMMA_WITHIN));

	return comma && (comma[1] != ' ' || is_digit(*line.at) ||
			 text_starts_with(line, TEXT("draw_start")));
}

/* A spreadsheet may save with semicolons or tabs. Returns 0 if @line is no list of fields. */
static char separator_of(struct text line)
{
	const char *at = line.at + (*line.at == '"');
	uint64_t number;

	if (is_digit(*at))
		at = scan_decimal(at, &number);
	else if (text_starts_with(text_between(at, text_end(line)), TEXT("draw_start")))
		at += strlen("draw_start");
	at += *at == '"';
	if (at > line.at && at < text_end(line) && (*at == ';' || *at == '\t'))
		return *at;
	return may_be_csv(line) ? ',' : 0;
}

bool parse_mesa_line(struct chunk *chunk, struct text line)
{
	char separator;

	/* Processes that truncate and write the same file leave runs of NUL in it. */
	while (line.length && !*line.at)
		line = text_between(line.at + 1, text_end(line));
	if (text_starts_with(line, TEXT("WARNING: ")))
		return text_find(line, TEXT("INTEL_MEASURE")) &&
		       emit(chunk, MESA_LINE_WARNING, line, ',');
	separator = separator_of(line);
	return separator && parse_fields(chunk, line, separator);
}
