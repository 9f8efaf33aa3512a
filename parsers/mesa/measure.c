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
	while (at < end && (is_blank(*at) || *at == '"'))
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

/* Takes the first field of @rest as the row's next number, if it is one. */
static bool take_number(struct mesa_event *row, struct text *rest)
{
	const char *end = text_end(*rest), *start = skip_wrapping(rest->at, end), *at;
	uint64_t *number = &row->numbers[row->field_count];
	bool is_hex = start[0] == '0' && start[1] == 'x', has_fraction;

	at = is_hex ? scan_hex(start + 2, number) : scan_decimal(start, number);
	if (at == start || at - start > MOST_DIGITS)
		return false;
	has_fraction = *at == '.';
	at = skip_wrapping(has_fraction ? scan_thousandths(at + 1, number) : at, end);
	if (at < end && *at != ',')
		return false;
	row->hex_count += is_hex;
	row->fractional |= (uint32_t)has_fraction << row->field_count;
	*rest = text_between(at + (at < end), end);
	return true;
}

/* A row is numbers, but for the one field that has the event's type. */
static bool read_row(struct mesa_event *row, struct text line)
{
	while (line.length && text_end(line)[-1] == ',')
		line.length--;
	for (; line.length; row->field_count++) {
		if (row->field_count == MESA_MOST_FIELDS)
			return false;
		if (take_number(row, &line))
			continue;
		if (row->text.at)
			return false;
		row->text = mesa_take_field(&line);
		row->text_field = row->field_count;
	}
	/* A name and then decimal numbers is a row of one of unitrace's tables. */
	if (!row->text.at || row->field_count < LEAST_FIELDS ||
	    !(row->text_field || row->hex_count))
		return false;
	row->text_hash = text_hash(row->text);
	return true;
}

static bool is_header(struct text line)
{
	while (line.length)
		if (text_equal(mesa_take_field(&line), TEXT("draw_start")))
			return true;
	return false;
}

/* It begins with a timestamp, or has the zeros of the shaders that a draw does not use. */
static bool is_part_of_row(struct text line)
{
	uint64_t number;
	const char *end = scan_decimal(line.at, &number);

	return (end - line.at >= LEAST_TIMESTAMP_DIGITS && *end == ',' && is_digit(end[1])) ||
	       text_find(line, TEXT(",0x0,0x0,"));
}

static bool emit(struct chunk *chunk, enum mesa_line kind, struct text line)
{
	*(struct mesa_event *)chunk_emit(chunk, &mesa_builder) =
		(struct mesa_event){ .text = line, .line = kind };
	return true;
}

static bool parse_fields(struct chunk *chunk, struct text line)
{
	struct mesa_event row = { .line = MESA_LINE_ROW };

	if (read_row(&row, line)) {
		*(struct mesa_event *)chunk_emit(chunk, &mesa_builder) = row;
		return true;
	}
	if (text_find(line, TEXT("draw_start")) && is_header(line))
		return emit(chunk, MESA_LINE_HEADER, line);
	return is_part_of_row(line) && emit(chunk, MESA_LINE_TORN, line);
}

/* Logs and prose put a space after a comma. Mesa does so only to pad numbers. */
static bool may_be_csv(struct text line)
{
	const char *comma = memchr(line.at, ',', min_size(line.length, FIRST_COMMA_WITHIN));

	return comma && (comma[1] != ' ' || is_digit(*line.at) ||
			 text_starts_with(line, TEXT("draw_start")));
}

bool parse_mesa_line(struct chunk *chunk, struct text line)
{
	/* Processes that truncate and write the same file leave runs of NUL in it. */
	while (line.length && !*line.at)
		line = text_between(line.at + 1, text_end(line));
	if (text_starts_with(line, TEXT("WARNING: ")))
		return text_find(line, TEXT("INTEL_MEASURE")) &&
		       emit(chunk, MESA_LINE_WARNING, line);
	return may_be_csv(line) && parse_fields(chunk, line);
}
